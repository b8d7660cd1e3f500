#ifndef LEGIBLE_FIT_FINISHER_H
#define LEGIBLE_FIT_FINISHER_H

#include <vector>

#include "fit/report.h"
#include "support/workers.h"

namespace legible {

// Polishes formulas that are on the search scale, fits them to every row, and scores them. The
// constant formula comes first.
std::vector<Candidate> finish_formulas(const Problem& problem, const Table& validation,
                                       const std::vector<TermSum>& found, Workers& workers,
                                       Cancellation& hurry);

}  // namespace legible

#endif
