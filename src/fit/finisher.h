#ifndef LEGIBLE_FIT_FINISHER_H
#define LEGIBLE_FIT_FINISHER_H

#include <vector>

#include "fit/report.h"
#include "support/workers.h"

namespace legible {

struct Finalist {
  TermSum sum;
  std::size_t start = 0;  // Which of the user's starts it is, from 1. Those are always reported.
};

// Polishes formulas that are on the search scale, like `rows`. Returns, fitted to every row, those
// that are the most accurate for their size or their complexity, and those with the shortest
// descriptions. The constant formula comes first.
std::vector<Candidate> finish_formulas(const Problem& problem, const Dataset<float>& rows,
                                       const Table& validation, const std::vector<Finalist>& found,
                                       Workers& workers, Cancellation& deadline);

}  // namespace legible

#endif
