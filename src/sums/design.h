#ifndef LEGIBLE_SUMS_DESIGN_H
#define LEGIBLE_SUMS_DESIGN_H

#include <cstdint>
#include <vector>

#include "fit/score.h"
#include "sums/clusters.h"
#include "sums/factor.h"
#include "support/workers.h"

namespace legible::sums {

// A factor on offer, as a straight line within each bin of its predictor.
struct Offer {
  Factor factor;
  double price = 0.0;
  bool needs_parent = false;  // Beside an intercept, another offer is the same term.
  bool has_number = false;
  // Each bin's level, and then each one's slope for a unit of the predictor's `offsets`.
  AlignedBuffer<double> lines;
};

// A predictor whose rows are sorted into a few bins, so that one pass screens all its offers.
struct Predictor {
  std::vector<std::size_t> columns;  // For a factor, bin k is the level of columns[k].
  bool is_factor = false;
  bool is_ordered = false;
  std::size_t n_bins = 0;
  std::vector<std::uint16_t> bins;
  // From the bin's mean, in units of `sd`. Empty if each bin has one value.
  std::vector<double> offsets;
  std::vector<double> distinct;  // Sorted.
  double sd = 0.0;
  double origin = 0.0;  // A round number near the values, if they are far from zero.
  std::vector<Offer> offers;

  // How many of an offer's `lines` count.
  std::size_t n_lines() const { return offsets.empty() ? n_bins : 2 * n_bins; }
};

// The sample, and the factors that terms may be made of. Workers share it.
class Design {
 public:
  Design(const Problem& problem, Workers& workers);

  const Problem& problem() const { return problem_; }
  const Score& score() const { return score_; }
  const Dataset<double>& data() const { return data_; }
  const Kernels<double>& kernels() const { return kernels_of(data_); }
  std::size_t rows() const { return padded(data_.rows); }
  const std::vector<Predictor>& predictors() const { return predictors_; }
  const Clusters& clusters() const { return clusters_; }

  // Gives the term its values. Returns false if they are not finite, or if a condition or a hinge
  // leaves too few rows.
  bool evaluate(Term& term) const;
  // The factor with another constant.
  Factor with_constant(const Factor& factor, double constant) const;
  bool uses(const Term& term, std::size_t predictor) const;
  int occurrences(const Term& term) const;

  double dot(const double* first, const double* second) const {
    double sum = 0.0;
    kernels().dots(&sum, first, &second, 1, rows());
    return sum;
  }

 private:
  void multiply(const Factor& factor, double* values) const;

  const Problem& problem_;
  Score score_;
  Dataset<double> data_;  // On the core scale, without the indicators.
  std::vector<Predictor> predictors_;
  Clusters clusters_;
};

}  // namespace legible::sums

#endif
