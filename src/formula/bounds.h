#ifndef LEGIBLE_FORMULA_BOUNDS_H
#define LEGIBLE_FORMULA_BOUNDS_H

#include <optional>
#include <vector>

#include "data/domain.h"
#include "formula/algebra.h"

namespace legible {

// Whether a form is sure to be defined and bounded over the domain. Where the bounds are too wide
// to tell, the domain is halved, up to `splits` times over. One that `trusts_roots` need not show
// that a square root is defined.
bool stays_bounded(const Algebra& algebra, Algebra::Id form, const Domain& domain, int splits,
                   bool trusts_roots);

// Bounds on a form over the domain, or nothing if it may be undefined or unbounded there. The
// normal form knows x * x for a square, which a tree would not.
std::optional<Interval> bounds_of(const Algebra& algebra, Algebra::Id form, const Domain& domain);

}  // namespace legible

#endif
