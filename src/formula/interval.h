#ifndef LEGIBLE_FORMULA_INTERVAL_H
#define LEGIBLE_FORMULA_INTERVAL_H

#include <optional>
#include <vector>

#include "formula/algebra.h"

namespace legible {

struct Interval {
  double low;
  double high;
};

// Bounds on a form while each variable stays in its range, or nothing if the form may be undefined
// or unbounded there. The normal form knows x * x for a square, which a tree would not.
std::optional<Interval> bounds_of(const Algebra& algebra, Algebra::Id form,
                                  const std::vector<Interval>& ranges);

}  // namespace legible

#endif
