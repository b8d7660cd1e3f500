#ifndef LEGIBLE_AWE_MOMENTS_H
#define LEGIBLE_AWE_MOMENTS_H

#include <algorithm>
#include <vector>

#include "awe/data.h"

namespace legible::awe {

inline void add_moments(double* stats, const double* added) {
  const double count = stats[kCount] + added[kCount];
  if (count == 0.0) return;
  const double shift = added[kMean] - stats[kMean];
  const double share = added[kCount] / count;
  stats[kSquares] += added[kSquares] + shift * shift * stats[kCount] * share;
  stats[kMean] += shift * share;
  stats[kCount] = count;
}

// Responses are summed as offsets from one of them, which avoids cancellation and leaves rows
// that agree with exactly their own mean and no spread.
inline void add_offset(double* sums, double offset, double weight) {
  sums[kCount] += weight;
  sums[kMean] += weight * offset;
  sums[kSquares] += weight * offset * offset;
}

inline void offsets_to_moments(double* sums, double shift) {
  const double mean = sums[kMean] / sums[kCount];
  sums[kSquares] = std::max(0.0, sums[kSquares] - mean * sums[kMean]);
  sums[kMean] = shift + mean;
}

// The statistics of all rows.
std::vector<double> total_stats(const Target& target);

// Throws Damaged unless the statistics are safe to compute with.
void validate_stats(Span<double> stats, Outcome outcome);

// Adds statistics to those of a rule, or takes them away.
class StatsChange {
 public:
  // `root` holds the statistics of all rows before any change.
  StatsChange(Outcome outcome, const double* root, bool remove);

  // Removal throws NeverLearnt if what would remain cannot describe any rows.
  void apply(double* stats, const double* by) const;

 private:
  Outcome outcome_;
  bool remove_;
  double slack_ = 0.0;
};

}  // namespace legible::awe

#endif
