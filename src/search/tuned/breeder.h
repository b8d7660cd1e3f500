#ifndef LEGIBLE_SEARCH_TUNED_BREEDER_H
#define LEGIBLE_SEARCH_TUNED_BREEDER_H

#include <memory>
#include <optional>
#include <vector>

#include "search/breeder.h"
#include "search/tuned/mutator.h"
#include "search/tuned/start_values.h"

namespace legible {

// What the breeders of one population share.
struct BreedingContext {
  const Problem& problem;
  const SearchRows& rows;
  const StartValues& start_values;
  const Score& score;
  const Target& target;
  Penalty penalty;
  bool allows_poles;
  std::optional<DimensionRepair> repair;  // If the problem has units.
};

// The default search. A child differs from its parent in one hole, or in some named constants. It
// is simplified, and then raced.
class TunedBreeder final : public Breeder {
 public:
  TunedBreeder(const BreedingContext& at, const FitnessCache& cache);

  CacheEntry create(Individual& out, std::size_t index, Random& random) override;
  CacheEntry breed(Individual& out, const Population& parents, Random& random) override;
  Objection adopt(Individual& given, Random& random) override;
  std::size_t batch_size() const override;

 private:
  std::size_t vary(const Filling& donor, Random& random);
  void add_unused(Random& random);
  bool keeps_to_its_columns(std::size_t hole, const TermSum& sum) const;
  Objection simplify_draft(Individual& out);
  Objection repair_draft(Individual& out, Random& random);
  bool is_worth_fitting() const { return !pattern_.is_open() || gate_.is_worth_fitting(); }
  Race::Result race(Individual& child, Race::Origin origin, const Individual* parent, double limit,
                    Random& random);

  BreedingContext at_;
  const Template& pattern_;
  const FitnessCache& cache_;
  bool merges_near_repeats_;
  Rules hole_rules_;
  Gate gate_;  // For the holes.
  Features pattern_features_;
  std::vector<std::unique_ptr<Mutator>> mutators_;  // One for each hole.
  std::unique_ptr<Race> race_;
  Filling draft_;
  std::uint64_t hash_ = 0;  // Of the draft last simplified.
};

}  // namespace legible

#endif
