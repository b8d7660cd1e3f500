#ifndef LEGIBLE_FIT_FINISHER_H
#define LEGIBLE_FIT_FINISHER_H

#include <vector>

#include "fit/model_fitter.h"
#include "support/workers.h"

namespace legible {

struct Finalist {
  Filling model;          // On the search scale.
  std::size_t start = 0;  // Which of the user's starts it is, from 1. Those are always reported.
};

// Polishes what a search found. Returns, fitted to every row, the formulas that are the most
// accurate for their size or their complexity, and those with the shortest descriptions.
std::vector<Candidate> finish_formulas(const FinishingContext& at, const Table& validation,
                                       const std::vector<Finalist>& found, Workers& workers);

}  // namespace legible

#endif
