#ifndef LEGIBLE_SEARCH_STRATEGY_H
#define LEGIBLE_SEARCH_STRATEGY_H

#include <optional>
#include <vector>

#include "fit/report.h"
#include "search/evolution.h"

namespace legible {

enum class Ending : std::uint8_t {
  kBudget,
  kExactFit,
  kStall,
  kTimeLimit,
  kInterrupt,
  kTrivial,
  kSettled
};

struct Snapshot {
  double evaluations;
  double best_error;  // A share of the null model's, on the search's rows.
  std::size_t front_size;
};

// All that a later run needs to go on from this one. It is plain data, which a fit stores.
struct SearchState {
  std::vector<Tree> survivors;   // As to_stored() writes them.
  std::size_t explorations = 0;  // The populations that have been started anew.
  std::size_t n_best = 0;        // How many of the first survivors are the best found so far.
};

// What a run hands to its strategy.
struct SearchContext {
  const Problem& problem;
  const Settings& settings;
  Workers& workers;
  Cancellation& cancellation;
};

// A way to search: its breeder, rule of survival, schedule and finishing.
class Strategy {
 public:
  Strategy() = default;
  Strategy(const Strategy&) = delete;
  Strategy& operator=(const Strategy&) = delete;
  virtual ~Strategy() = default;

  // Takes in the user's formulas, on the raw scale, and says which it refuses.
  virtual std::vector<Objection> resume(const SearchState& state,
                                        const std::vector<Tree>& starts) = 0;
  virtual void begin() = 0;
  // One generation. Returns a reason to stop, if there is one.
  virtual std::optional<Ending> step() = 0;
  // Ends the search.
  virtual SearchState suspend() = 0;

  virtual Snapshot snapshot() const = 0;
  virtual Tally tally() const = 0;
  // Once `deadline` has passed, the remaining formulas skip every step that can be skipped.
  virtual std::vector<Candidate> finish(const Table& validation, Cancellation& deadline) = 0;

 protected:
  // A fit stores a plain formula as its core, and any other as a packed filling. Models are on the
  // search scale. Nothing comes of a tree that is neither.
  static std::optional<Filling> from_stored(const Problem& problem, const Tree& stored);
  static Tree to_stored(const Problem& problem, const Filling& model);
};

}  // namespace legible

#endif
