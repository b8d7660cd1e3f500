#ifndef LEGIBLE_SEARCH_EVOLUTION_H
#define LEGIBLE_SEARCH_EVOLUTION_H

#include <functional>
#include <memory>
#include <vector>

#include "search/breeder.h"
#include "search/settings.h"
#include "support/workers.h"

namespace legible {

// NSGA-II, one generation at a time. Its breeders and its rule of survival come from a strategy.
class Evolution {
 public:
  using MakeBreeder = std::function<std::unique_ptr<Breeder>(const FitnessCache&)>;
  // Sees each batch of offspring before it competes.
  using Observer = std::function<void(const std::vector<Individual>&)>;

  Evolution(const Settings& settings, std::uint64_t seed, const Survival& survival,
            Workers& workers, Cancellation& cancellation);

  // Errors found under one target mean nothing under another.
  void set_breeders(const MakeBreeder& make, std::uint64_t target, Observer observer = nullptr);

  // Scores formulas on the search scale, lets them compete, and says which could not.
  // Each is left as it was fitted.
  std::vector<Objection> adopt(std::vector<Filling>& models);
  void adopt(const std::vector<TermSum>& formulas);
  // Fills the empty places with new formulas.
  void fill();
  void breed();

  Population& population() { return population_; }
  const Population& population() const { return population_; }
  Tally tally() const;

 private:
  template <typename Make>
  void make_offspring(std::size_t count, const Make& make);

  std::uint64_t seed_;
  Workers& workers_;
  Cancellation& cancellation_;
  FitnessCache cache_;
  Population population_;
  std::vector<std::unique_ptr<Breeder>> breeders_;
  Observer observer_;
  std::vector<Individual> offspring_;
  std::vector<Breeder::CacheEntry> entries_;
  std::uint64_t stage_ = 0;
  Tally earlier_;  // Of the breeders that were replaced.
};

}  // namespace legible

#endif
