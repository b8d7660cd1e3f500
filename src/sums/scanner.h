#ifndef LEGIBLE_SUMS_SCANNER_H
#define LEGIBLE_SUMS_SCANNER_H

#include <unordered_set>
#include <vector>

#include "sums/solver.h"

namespace legible::sums {

// A term that may improve a sum, and by roughly how many nats.
struct Suggestion {
  Term term;
  double worth = -kUnfit;
};

// A row's place in the basis is padded to a multiple of this.
constexpr std::size_t kScanLanes = 4;

// Which terms are suggested, beside sets of levels. The last two include all those before them.
enum class Scope : std::uint8_t { kLines, kSteps, kCurves, kProducts };

// A fitted sum as the scanners see it.
struct ScanState {
  const Sum& sum;
  const Solver& solver;
  // For each row, its place in the basis and then its residual, padded to `width`.
  const double* by_row;
  std::size_t width;
  const std::unordered_set<std::uint64_t>& excluded;  // Hashes of terms.
  Scope scope;
};

// Finds the best products of a parent term and one factor of a predictor. It adds up the basis over
// each bin of the predictor, from which each offer's projection follows. Each worker owns one.
class Scanner {
 public:
  explicit Scanner(const Design& design) : design_(design) {}

  // The best few, best first. Without a predictor it judges the parent itself.
  std::vector<Suggestion> scan(const ScanState& state, const Term& parent, std::size_t predictor);

 private:
  // Sums of the squared weights times 1, the offset and its square.
  struct Moments {
    double count = 0.0;
    double first = 0.0;
    double second = 0.0;
  };

  double* totals(std::size_t bin) { return totals_.data() + bin * state_->width; }
  void add_up(const Term& parent, const Predictor& predictor);
  void add_up_clusters(const Term& parent, const Predictor& predictor);
  void find_replaceable(const Term& parent, std::size_t predictor);
  double worth(const double* products, double square, double price) const;
  void transpose_totals(const Predictor& predictor);
  double worth_of_offer(const Offer& offer, const Predictor& predictor);
  void scan_offers(const Term& parent, std::size_t predictor, std::vector<Suggestion>& out);
  std::vector<std::size_t> order_of_levels(const Predictor& predictor);
  void scan_levels(const Term& parent, std::size_t predictor, std::vector<Suggestion>& out);

  const Design& design_;
  const ScanState* state_ = nullptr;
  AlignedBuffer<double> totals_;  // For each bin, and then for each bin times the offsets.
  AlignedBuffer<double> by_bin_;  // The same, with a column for each vector of the basis.
  std::vector<const double*> columns_;
  AlignedBuffer<double> products_;
  AlignedBuffer<double> weighted_;
  std::vector<Moments> moments_;
  // What whitening takes from the product of each two lines. Empty without clusters.
  std::vector<double> absorbed_;
  double base_price_ = 0.0;
  double term_price_ = 0.0;
  double number_price_ = 0.0;
  // The terms that the product might replace, and their prices.
  std::vector<std::pair<std::size_t, double>> replaceable_;
};

}  // namespace legible::sums

#endif
