#ifndef LEGIBLE_SEARCH_REPORT_H
#define LEGIBLE_SEARCH_REPORT_H

#include <vector>

#include "formula/complexity.h"
#include "search/problem.h"
#include "support/workers.h"

namespace legible {

// A finished formula, scored in double precision exactly as it is written.
struct Candidate {
  Tree formula;  // In raw units.
  Tree core;
  Features features;
  double training_error = 0.0;
  double validation_error = 0.0;
  int digits = 17;  // The fewest that keep its accuracy.
};

// Turns the finalists of a search into candidates. An empty TermSum is the constant formula.
// Once `hurry` asks for it, the remaining formulas skip every step that can be skipped.
std::vector<Candidate> report(const Problem& problem, const Table& validation,
                              std::vector<TermSum> finalists, Workers& workers,
                              Cancellation& hurry);

}  // namespace legible

#endif
