#ifndef LEGIBLE_FIT_SHORTCUTS_H
#define LEGIBLE_FIT_SHORTCUTS_H

#include <vector>

#include "data/domain.h"
#include "fit/sensitivity.h"

namespace legible {

struct Shortcut {
  TermSum sum;
  bool keeps_coefficients;  // Otherwise they have to be solved anew.
};

// Formulas one step simpler than a fitted one, which the data may support as well. `evidence` turns
// a rise in the error into nats; steps that would plainly lose too many are left out. For a hole,
// `offers_ones` also tries coefficients of 1.
std::vector<Shortcut> shortcuts(const TermSum& sum, const Sensitivity& sensitivity, double evidence,
                                const Domain& domain, bool offers_ones);

}  // namespace legible

#endif
