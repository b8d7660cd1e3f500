#ifndef LEGIBLE_BIND_R_CANDIDATES_H
#define LEGIBLE_BIND_R_CANDIDATES_H

#include <string>
#include <vector>

#include "bind/r_formula.h"
#include "fit/report.h"

namespace legible {

// The columns from which R makes its table of formulas. `names` are R code for the variables.
Rcpp::List write_candidates(const std::vector<Candidate>& candidates,
                            const std::vector<std::string>& names,
                            const std::vector<std::string>& core_names);

}  // namespace legible

#endif
