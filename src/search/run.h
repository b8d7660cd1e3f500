#ifndef LEGIBLE_SEARCH_RUN_H
#define LEGIBLE_SEARCH_RUN_H

#include <memory>
#include <vector>

#include "search/strategy.h"

namespace legible {

struct Request {
  Specification spec;
  Settings settings;
  std::unique_ptr<Strategy> (*make_strategy)(const SearchContext&) = nullptr;
  Table training;
  Table validation;
  std::vector<Tree> starts;  // The user's formulas, on the raw scale.
  SearchState state;
  std::size_t threads = 1;
  double max_seconds = 0.0;
  Cancellation::Host host;
};

struct Outcome {
  // One for each start. If any is an objection, nothing was run.
  std::vector<Objection> objections;
  std::vector<Candidate> candidates;
  SearchState state;
  std::vector<Snapshot> history;
  Ending ending = Ending::kTrivial;
  double outcome_variance = 0.0;
  double outcome_scale = 1.0;  // Of the search's view.
  double null_loss = 0.0;      // In the outcome's units.
  Tally tally;
};

// One whole run, from the caller's columns to scored formulas.
Outcome run_nsgp(Request request);

}  // namespace legible

#endif
