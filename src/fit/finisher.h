#ifndef LEGIBLE_FIT_FINISHER_H
#define LEGIBLE_FIT_FINISHER_H

#include <vector>

#include "fit/report.h"
#include "support/workers.h"

namespace legible {

// Polishes formulas that are on the search scale, like `rows`. Returns, fitted to every row, those
// that are the most accurate for their size or their complexity, and those with the shortest
// descriptions. The constant formula comes first.
std::vector<Candidate> finish_formulas(const Problem& problem, const Dataset<float>& rows,
                                       const Table& validation, const std::vector<TermSum>& found,
                                       Workers& workers, Cancellation& hurry);

}  // namespace legible

#endif
