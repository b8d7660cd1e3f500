#ifndef LEGIBLE_FORMULA_BOUNDS_H
#define LEGIBLE_FORMULA_BOUNDS_H

#include <optional>
#include <vector>

#include "data/domain.h"
#include "formula/algebra.h"

namespace legible {

// Bounds on a form over the domain, or nothing if it may be undefined, unbounded or oscillate too
// fast there. The normal form knows x * x for a square, which a tree would not.
std::optional<Interval> bounds_of(const Algebra& algebra, Algebra::Id form, const Domain& domain);

}  // namespace legible

#endif
