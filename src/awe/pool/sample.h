#ifndef LEGIBLE_AWE_POOL_SAMPLE_H
#define LEGIBLE_AWE_POOL_SAMPLE_H

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/binned.h"
#include "awe/pool/pool.h"

namespace legible::awe {

// Whether a bin meets a condition that is on the numbers of bins.
inline bool meets_bin(const Condition& condition, Bin bin) {
  if (condition.test == Test::kMissing) return bin == kMissing;
  if (condition.test == Test::kAmong) {
    return std::binary_search(condition.values.begin(), condition.values.end(), bin);
  }
  return (static_cast<int>(bin > std::max(condition.lower, 0.0)) &
          static_cast<int>(bin <= condition.upper)) != 0;
}

// How far rows are independent. `observations` holds the number of separate observations in each
// row, which is a fraction for one of several copies. `clusters` is empty, or numbers them from 1.
struct Dependence {
  Span<double> observations;
  Span<int> clusters;
};

// The distinct training rows as bins, in an order that is random but follows from their contents.
// So neither the order of the rows matters, nor whether a row is repeated or has weight, and the
// first rows are a fair sample of all.
class Sample {
 public:
  Sample(const Table& table, const Cuts& cuts, const Target& target, const Dependence& dependence);
  // Some of another sample's rows, with new weights. Rows whose weight is 0 are left out.
  Sample(const Sample& whole, Span<double> weights);

  std::size_t rows() const { return weights_.size(); }
  std::size_t features() const { return bins_.size(); }
  int bins(std::size_t feature) const { return bins_[feature]; }
  bool numeric(std::size_t feature) const { return numeric_[feature]; }
  Span<Bin> row(std::size_t index) const {
    return {codes_.data() + index * features(), features()};
  }

  Outcome outcome() const { return outcome_; }
  double total() const { return total_; }
  double weight(std::size_t row) const { return weights_[row]; }
  // The outcome as a vector has `value()` at `place()`, and zeros elsewhere.
  int place(std::size_t row) const { return places_[row]; }
  double value(std::size_t row) const { return values_[row]; }
  double target(std::size_t row, std::size_t k) const {
    return static_cast<std::size_t>(places_[row]) == k ? values_[row] : 0.0;
  }
  // Responses are held in standard deviations from their mean.
  double scale() const { return scale_; }

  // A row can stand for several observations, which are drawn and left out one at a time.
  double copies(std::size_t row) const { return copies_[row]; }
  double copy_weight(std::size_t row) const { return weight(row) / copies(row); }

  // The rows of a cluster are drawn and left out together. Clusters count from 0.
  bool clustered() const { return !clusters_.empty(); }
  int cluster(std::size_t row) const { return clusters_[row]; }
  std::size_t cluster_count() const { return cluster_count_; }

  // The weight of a row that one of several folds holds out, and the fold of its first copy.
  double held_weight(std::size_t row, std::size_t fold, std::size_t folds) const;
  std::size_t first_fold(std::size_t row, std::size_t folds) const { return unit(row) % folds; }

  struct Draw {
    double weight;
    bool has_first_copy;
  };

  // What a draw of this share of all copies takes of a row. Each `stream` is another draw.
  Draw draw(std::size_t row, std::size_t stream, double share) const;

 private:
  std::size_t unit(std::size_t row) const { return clustered() ? clusters_[row] : row; }

  Outcome outcome_;
  std::vector<int> bins_;
  std::vector<bool> numeric_;
  std::vector<Bin> codes_;
  std::vector<int> places_;
  std::vector<double> values_;
  std::vector<double> weights_;
  std::vector<double> copies_;
  std::vector<int> clusters_;
  std::size_t cluster_count_ = 0;
  double total_ = 0.0;
  double scale_ = 1.0;
};

// The weight of the sample's first `rows` in each bin of a feature, with half a row more in each.
std::vector<double> count_in_bins(const Sample& sample, std::size_t feature, std::size_t rows);

// Roughly the normal score of each bin of a number, from those counts. That of the missing is 0.
std::vector<double> normal_scores(const std::vector<double>& counts);

}  // namespace legible::awe

#endif
