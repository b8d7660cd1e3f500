#ifndef LEGIBLE_ODE_PROPOSALS_H
#define LEGIBLE_ODE_PROPOSALS_H

#include <vector>

#include "ode/description.h"
#include "ode/linearisation.h"
#include "support/workers.h"

namespace legible::ode {

// For each hole, the terms on offer.
using Libraries = std::vector<std::vector<Tree>>;

struct Proposal {
  System system;
  double error = 0.0;  // What it should reach once fitted, or 0 if nothing is known.
};

// Systems in which a regression has chosen the terms of a hole anew. Terms with numbers that differ
// by series stay.
std::vector<Proposal> propose_terms(const Context& at, const Fit& fit, const Pieces& pieces,
                                    About about, const Description& description,
                                    const Libraries& libraries, InstructionSet instruction_set,
                                    Workers& workers, double& work);

}  // namespace legible::ode

#endif
