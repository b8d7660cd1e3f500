#ifndef LEGIBLE_SUMS_SEARCH_H
#define LEGIBLE_SUMS_SEARCH_H

#include <vector>

#include "sums/writing.h"

namespace legible::sums {

struct Findings {
  // Their variables are the problem's columns, and then the conditions.
  std::vector<Candidate> candidates;
  std::vector<Condition> conditions;
  // Whether each candidate's coefficients are those under the prior, rather than the likeliest.
  std::vector<bool> are_shrunk;
  // The cores that need no conditions, from which the evolution may start.
  std::vector<Tree> seeds;
};

// The plain terms of formulas on the core scale, without their coefficients and conditions.
std::vector<Term> short_terms(const Design& design, const std::vector<Tree>& formulas);

// Searches for sums of plain terms, and returns the best of several lengths, fitted to every row.
// The short terms of the `evolved` formulas, which are on the core scale, are among those it tries.
Findings find_sums(const Problem& problem, const Table& validation,
                   const std::vector<Tree>& evolved, Workers& workers, Cancellation& cancellation);

}  // namespace legible::sums

#endif
