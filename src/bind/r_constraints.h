#ifndef LEGIBLE_BIND_R_CONSTRAINTS_H
#define LEGIBLE_BIND_R_CONSTRAINTS_H

#include "bind/r_problem.h"

namespace legible {

// Adds to the specification what settle_constraints() in R has sent, which is NULL for nothing.
void read_constraints(SEXP constraints, std::size_t columns, Specification& spec);

}  // namespace legible

#endif
