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

// The distinct training rows as bins, in an order that is random but follows from their contents.
// So neither the order of the rows matters, nor whether a row is repeated or has weight, and the
// first rows are a fair sample of all.
class Sample {
 public:
  Sample(const Table& table, const Cuts& cuts, const Target& target);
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
  // Responses are held in standard deviations from their mean.
  double scale() const { return scale_; }

  // A row with weight stands for several copies, which are drawn and left out one at a time.
  double copies(std::size_t row) const;
  double copy_weight(std::size_t row) const { return weight(row) / copies(row); }

  struct Draw {
    double weight;
    bool has_first_copy;
  };

  // What a draw of this share of all copies takes of a row. Each `stream` is another draw.
  Draw draw(std::size_t row, std::size_t stream, double share) const;

 private:
  Outcome outcome_;
  std::vector<int> bins_;
  std::vector<bool> numeric_;
  std::vector<Bin> codes_;
  std::vector<int> places_;
  std::vector<double> values_;
  std::vector<double> weights_;
  double total_ = 0.0;
  double scale_ = 1.0;
};

}  // namespace legible::awe

#endif
