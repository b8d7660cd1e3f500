// Checks of the C++ core that need no R, for systems on which only the core can be run.
#ifndef LEGIBLE_TOOLS_PORTABILITY_CHECK_H
#define LEGIBLE_TOOLS_PORTABILITY_CHECK_H

#include <string>

#include "support/instruction_set.h"

namespace legible::portability {

void expect(bool holds, const std::string& claim);

void check_kernels(InstructionSet instruction_set);
void check_search(InstructionSet instruction_set);
void check_threads();

}  // namespace legible::portability

#endif
