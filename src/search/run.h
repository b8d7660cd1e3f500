#ifndef LEGIBLE_SEARCH_RUN_H
#define LEGIBLE_SEARCH_RUN_H

#include <cstddef>
#include <vector>

#include "search/report.h"
#include "search/search.h"

namespace legible {

struct Request {
  Settings settings;
  Table training;
  Table validation;
  std::vector<Tree> starts;     // The user's formulas, in raw units.
  std::vector<Tree> survivors;  // Cores from an earlier run.
  std::size_t threads = 1;
  double max_seconds = 0.0;
  Cancellation::Host host;
};

struct Outcome {
  // One for each start. If any is an objection, nothing was run.
  std::vector<Objection> objections;
  std::vector<Candidate> candidates;
  std::vector<Tree> survivors;
  std::vector<Snapshot> history;  // With errors in the outcome's units.
  Ending ending = Ending::kTrivial;
  double outcome_variance = 0.0;
  Tally tally;
};

// One whole run, from the caller's columns to scored formulas.
Outcome run_nsgp(Request request);

}  // namespace legible

#endif
