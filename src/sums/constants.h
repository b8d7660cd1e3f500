#ifndef LEGIBLE_SUMS_CONSTANTS_H
#define LEGIBLE_SUMS_CONSTANTS_H

#include <optional>

#include "sums/solver.h"

namespace legible::sums {

// What a rounder knot may cost.
constexpr double kNatsForRounding = 1.2;

// The sum, yet to be fitted, with another factor in every term that has the old one. It is nothing
// if such a term is unusable.
std::optional<Sum> replaced(const Design& design, Sum sum, const Factor& old, const Factor& other);

// Moves the constant of a factor, in every term that has it, to the roundest value that is about as
// good as the best. `solver` has fitted `sum`. The result has yet to be fitted, and is nothing if
// the constant stays. A whole power or a root becomes a tuned power.
std::optional<Sum> retuned(const Design& design, const Solver& solver, const Sum& sum,
                           const Factor& factor);

}  // namespace legible::sums

#endif
