#ifndef LEGIBLE_AWE_MOMENTS_H
#define LEGIBLE_AWE_MOMENTS_H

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
