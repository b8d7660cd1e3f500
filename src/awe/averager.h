#ifndef LEGIBLE_AWE_AVERAGER_H
#define LEGIBLE_AWE_AVERAGER_H

#include <algorithm>
#include <cstddef>
#include <vector>

#include "awe/data.h"

namespace legible::awe {

// Adds weighted rules to a row's sums. Responses are offsets from `centre`, to keep precision.
struct Averager {
  Outcome outcome;
  bool per_class;
  double centre;

  void add(const double* stats, double count, double weight, std::size_t channel,
           double* sums) const {
    if (outcome.regression()) {
      const double offset = stats[kMean] - centre;
      sums[0] += weight * offset;
      sums[1] += weight * (stats[kSquares] / count + offset * offset);
    } else if (per_class) {
      sums[channel] += weight * stats[channel] / count;
    } else {
      const double share = weight / count;
      for (std::size_t k = 0; k < outcome.classes; ++k) sums[k] += share * stats[k];
    }
  }

  // Turns every row's sums into its prediction and, in regression, its variance.
  void finish(std::vector<double>& sums) const {
    for (std::size_t at = 0; outcome.regression() && at < sums.size(); at += 2) {
      sums[at + 1] = std::max(0.0, sums[at + 1] - sums[at] * sums[at]);
      sums[at] += centre;
    }
  }

  std::size_t width() const { return outcome.regression() ? 2 : outcome.classes; }
};

}  // namespace legible::awe

#endif
