#ifndef LEGIBLE_ODE_STARTS_H
#define LEGIBLE_ODE_STARTS_H

#include <vector>

#include "ode/shooting.h"
#include "support/workers.h"

namespace legible::ode {

// A global search for a template's constants, which all series share here. A hole within a template
// is one constant, and any other is empty. `known` are earlier optima. Returns the distinct optima,
// best first: of those that fit equally well, the one nearest the starts, with positive constants,
// and with the least in the unmeasured states.
std::vector<Fit> fit_template(const Context& at, const Pieces& pieces, std::vector<Fit> known,
                              std::uint64_t seed, Workers& workers);

// Which named constants have other values in an optimum that fits as well as the first.
std::vector<bool> ambiguous_constants(const Data& data, const std::vector<Fit>& optima);

}  // namespace legible::ode

#endif
