#ifndef LEGIBLE_FIT_SHORTCUTS_H
#define LEGIBLE_FIT_SHORTCUTS_H

#include <vector>

#include "data/domain.h"
#include "fit/sensitivity.h"

namespace legible {

// Formulas one step simpler than a fitted one, which the data may support as well. `evidence` turns
// a rise in the error into nats; steps that would plainly lose too many are left out.
std::vector<TermSum> shortcuts(const TermSum& sum, const Sensitivity& sensitivity, double evidence);

// Formulas that lack one power or summand, or a variable that hardly varies, or that have a
// logarithm for a small power, or a sigmoid turned round. Their coefficients have to be solved
// again.
std::vector<TermSum> plainer_forms(const TermSum& sum, const Domain& domain);

// Formulas with one more exponent, that agree with this one to first order. On a narrow range they
// look alike, and only a nearly exact fit can tell 1 + x / 2 or exp(x / 2) from 1 / sqrt(1 - x).
std::vector<TermSum> freer_forms(const TermSum& sum);

}  // namespace legible

#endif
