#ifndef LEGIBLE_AWE_CUTS_H
#define LEGIBLE_AWE_CUTS_H

#include <cstddef>
#include <vector>

#include "awe/data.h"

namespace legible::awe {

struct CutSettings {
  std::size_t bins = 4;
  bool supervised = true;
  bool isolate = false;  // Whether quantile cuts give each frequent value a bin of its own.
};

// A cut falls between these two adjacent training values.
struct Gap {
  double below;
  double above;
};

// The cuts of one numeric feature, in ascending order.
std::vector<Gap> find_cuts(Span<double> values, const Target& target, const CutSettings& settings);

}  // namespace legible::awe

#endif
