#ifndef LEGIBLE_SEARCH_TUNED_RESTARTS_H
#define LEGIBLE_SEARCH_TUNED_RESTARTS_H

#include <optional>
#include <vector>

#include "search/tuned/dimension_repair.h"
#include "search/tuned/stopping.h"
#include "search/tuned/transform.h"

namespace legible {

// How one population searches.
struct Regime {
  std::size_t transform = 0;      // Of the outcome; 0 is the outcome itself.
  Penalty penalty;                // What it trades against error.
  bool is_dimensionless = false;  // Whether all its constants must be pure numbers.
  bool allows_poles = false;      // On the way to a law that has one.

  // Whether its formulas count as they are. Otherwise they are judged again when it ends.
  bool is_direct() const { return transform == 0 && !allows_poles; }
};

// When a population has converged, and how the next one differs.
class Restarts {
 public:
  explicit Restarts(const SearchContext& at);

  const std::vector<Transform>& transforms() const { return transforms_; }
  // How many populations have been started anew, in this run and earlier ones.
  std::size_t count() const { return count_; }
  void resume(std::size_t count) { count_ = count; }
  Regime next();
  // Whether the variables alone can make the outcome's dimension.
  bool allows_dimensionless() const;
  // Nothing for a problem without units.
  std::optional<DimensionRepair> repair_for(const Regime& regime) const;
  Penalty first_penalty() const { return penalties_.front(); }
  // Call this once after each generation.
  bool has_converged(const Population& population);

 private:
  const Problem& problem_;
  bool ends_soon_;
  bool may_allow_poles_;
  std::vector<Transform> transforms_;
  std::vector<Penalty> penalties_;
  std::optional<DimensionGroups> groups_;
  std::size_t count_ = 0;
  std::size_t turns_ = 0;  // Of this run's populations, new or merged.
  std::size_t age_ = 0;    // In generations.
  StallCounter convergence_;
};

}  // namespace legible

#endif
