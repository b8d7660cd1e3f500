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

// Where a formula has to behave.
struct Domain {
  std::vector<Interval> ranges;  // Of each variable.
  double widest_angle;           // The most that the argument of a sine or cosine may vary.
};

// Bounds on a form over the domain, or nothing if it may be undefined, unbounded or oscillate too
// fast there. The normal form knows x * x for a square, which a tree would not.
std::optional<Interval> bounds_of(const Algebra& algebra, Algebra::Id form, const Domain& domain);

}  // namespace legible

#endif
