#ifndef LEGIBLE_ODE_EVOLVED_H
#define LEGIBLE_ODE_EVOLVED_H

#include <vector>

#include "fit/problem.h"
#include "ode/shooting.h"
#include "search/settings.h"

namespace legible::ode {

// Terms from a short run of the search for formulas. Its outcome is the value that a hole would
// need in order to follow a fit's paths plus their smoothed residuals.
std::vector<Tree> evolved_terms(const Context& at, const Fit& fit, const Pieces& pieces,
                                std::size_t hole, const Specification& spec, Settings settings);

}  // namespace legible::ode

#endif
