#ifndef LEGIBLE_AWE_CUTS_H
#define LEGIBLE_AWE_CUTS_H

#include <cstddef>
#include <vector>

#include "awe/data.h"

namespace legible::awe {

struct CutSettings {
  std::size_t bins = 4;
  bool supervised = true;
  std::size_t graphs = 1;
};

// A cut falls between these two adjacent training values.
struct Gap {
  double below;
  double above;
};

// The cuts of one numeric feature for each graph. A lone graph gets the best cuts; several get
// varied ones, so that their average is smooth.
std::vector<std::vector<Gap>> find_cuts(Span<double> values, std::size_t feature,
                                        const Target& target, const CutSettings& settings);

}  // namespace legible::awe

#endif
