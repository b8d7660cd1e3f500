#ifndef LEGIBLE_SEARCH_SEARCH_H
#define LEGIBLE_SEARCH_SEARCH_H

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "search/archive.h"
#include "search/breeder.h"
#include "search/exactness.h"
#include "search/link.h"
#include "search/problem.h"
#include "support/workers.h"

namespace legible {

enum class Ending : std::uint8_t { kBudget, kExactFit, kStall, kTimeLimit, kInterrupt, kTrivial };

struct Snapshot {
  double evaluations;
  double best_error;  // A share of the variance, on the search's rows.
  std::size_t front_size;
};

// The run loop of NSGA-II. The default search also restarts a population that has converged, and
// then breeds what the new one found with the best of all earlier ones.
class Search {
 public:
  Search(const Problem& problem, Workers& workers, Cancellation& cancellation);

  // Puts formulas in search units into the first generation, and says which could not join.
  std::vector<Objection> adopt(const std::vector<TermSum>& formulas);

  Ending run();

  // The formulas to report, and those from which a later run can go on.
  std::vector<TermSum> finalists(std::size_t most) const;
  std::vector<TermSum> survivors() const;

  const std::vector<Snapshot>& history() const { return history_; }
  Tally tally() const;

 private:
  template <typename Make>
  void make_offspring(std::size_t count, const Make& make);
  void start_population();
  void breed_generation();
  bool has_converged();
  void renew_population();
  void rejoin_elders();
  void aim_at(std::size_t link);
  void take_snapshot();

  const Settings& settings_;
  Workers& workers_;
  Cancellation& cancellation_;
  Dataset<float> data_;
  ExactnessCheck exactness_;
  std::optional<double> exact_complexity_;  // Of the simplest exact fit.
  FitnessCache cache_;
  std::vector<std::unique_ptr<Breeder>> breeders_;
  Population population_;
  Archive archive_;
  std::vector<Individual> offspring_;
  std::vector<Breeder::Lesson> lessons_;
  std::vector<Individual> elders_;  // The best of earlier populations, while a new one explores.
  std::vector<Link> links_;
  std::size_t link_ = 0;  // What the population is fitting; 0 is the outcome itself.
  std::size_t explorations_ = 0;
  std::size_t age_ = 0;  // Generations since the population was last renewed.
  StallWatch convergence_;
  std::uint64_t stage_ = 0;
  std::vector<Snapshot> history_;
};

}  // namespace legible

#endif
