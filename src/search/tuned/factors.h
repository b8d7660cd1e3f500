#ifndef LEGIBLE_SEARCH_TUNED_FACTORS_H
#define LEGIBLE_SEARCH_TUNED_FACTORS_H

#include "fit/problem.h"
#include "fit/report.h"

namespace legible {

// A factor of the outcome, on the search scale, and the columns that play no other part.
struct KnownFactor {
  Tree tree;
  ColumnSet columns;
};

// What a formula that only mimics a law most likely has right. It has no columns if the formula
// does not split, or if nothing would be left to search.
KnownFactor known_factor_of(const Problem& problem, const TermSum& formula);

}  // namespace legible

#endif
