#ifndef LEGIBLE_ODE_EDITS_H
#define LEGIBLE_ODE_EDITS_H

#include <optional>
#include <vector>

#include "ode/proposals.h"

namespace legible::ode {

// Makes one term of those that are nearly the same, and ties coefficients that are nearly the same
// size. With a `structure`, only for terms that have it.
void tie_similar(System& system, std::optional<std::uint64_t> structure);

// The changes that no regression proposes: to tie or untie a term, to let a number differ by series
// or not, and to drop or reshape a term that is shared or differs.
std::vector<Proposal> propose_edits(const Context& at, const Fit& fit, const Libraries& libraries);

}  // namespace legible::ode

#endif
