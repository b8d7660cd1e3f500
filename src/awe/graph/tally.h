#ifndef LEGIBLE_AWE_GRAPH_TALLY_H
#define LEGIBLE_AWE_GRAPH_TALLY_H

#include <cstddef>
#include <vector>

#include "awe/binned.h"

namespace legible::awe {

// Makes splits: the statistics of some rows in each non-empty bin of a feature. One worker fills
// it, and the splits stay until they are gathered in the graph's order.
class alignas(64) Tally {
 public:
  Tally(const Binned& data, const Target& target);

  // Adds a split for each feature, in one pass over the rows.
  void add_splits(Rows rows, Span<int> features);

  std::size_t splits() const { return features_.size(); }
  std::size_t cells() const { return bins_.size(); }
  int feature(std::size_t split) const { return features_[split]; }
  Span<int> bins(std::size_t split) const {
    return {bins_.data() + starts_[split], starts_[split + 1] - starts_[split]};
  }
  Span<double> stats(std::size_t split) const {
    return {stats_.data() + starts_[split] * width_, bins(split).size() * width_};
  }

 private:
  void make_slots(Span<int> features);
  void sum_rows(Rows rows, Span<int> features);
  void take_slot(std::size_t slot, int bin);

  const Binned& data_;
  const Target& target_;
  std::size_t width_;
  std::vector<std::size_t> first_slot_;  // Of each feature being summed: missing, then its bins.
  std::vector<double> sums_;             // Zero between calls.
  std::vector<double> shifts_;           // The first response in each bin.
  std::vector<char> seen_;
  std::vector<std::size_t> touched_;

  std::vector<int> features_;
  std::vector<std::size_t> starts_ = {0};
  std::vector<int> bins_;
  std::vector<double> stats_;
};

// Where the splits of a node are.
struct TallyPlace {
  std::size_t worker = 0;
  std::size_t first = 0;
  std::size_t last = 0;
};

}  // namespace legible::awe

#endif
