#ifndef LEGIBLE_BIND_R_TUNING_H
#define LEGIBLE_BIND_R_TUNING_H

#include "bind/r_problem.h"

namespace legible {

// Applies `settings$tuning`, in which a benchmark may give other `prices`, and the names of
// proposers to switch `off`.
void read_tuning(const Rcpp::List& settings, Specification& spec);

}  // namespace legible

#endif
