#include "search/evolution.h"

#include <algorithm>
#include <utility>

namespace legible {

Evolution::Evolution(const Settings& settings, std::uint64_t seed, const Survival& survival,
                     Workers& workers, Cancellation& cancellation)
    : seed_(seed),
      workers_(workers),
      cancellation_(cancellation),
      cache_(settings.cache ? settings.population * (settings.generations + 2) / 2 : 0),
      population_(settings.population, survival) {}

void Evolution::set_breeders(const MakeBreeder& make, std::uint64_t target, Observer observer) {
  earlier_ = tally();
  breeders_.clear();
  while (breeders_.size() < workers_.size()) breeders_.push_back(make(cache_));
  cache_.set_target(target);
  observer_ = std::move(observer);
}

// Each child has its own random stream and its own slot, so threads cannot affect the result.
template <typename Make>
void Evolution::make_offspring(std::size_t count, const Make& make) {
  ++stage_;
  offspring_.resize(count);
  entries_.assign(count, {});
  for (Individual& child : offspring_) {
    for (TermSum& hole : child.model.holes) hole.clear();
    child.error = kUnfit;
  }
  const std::size_t per_task = breeders_.front()->batch_size();
  const auto make_batch = [&](std::size_t task, std::size_t worker) {
    const std::size_t first = task * per_task;
    const std::size_t end = std::min(count, first + per_task);
    for (std::size_t index = first; index < end; ++index) {
      Random random(seed_, stage_, index);
      entries_[index] = make(*breeders_[worker], index, random);
    }
    breeders_[worker]->finish(&offspring_[first], &entries_[first], end - first);
  };
  workers_.for_each((count + per_task - 1) / per_task, cancellation_, make_batch);
  for (const Breeder::CacheEntry& entry : entries_) cache_.store(entry);
  if (observer_) observer_(offspring_);
  population_.absorb(offspring_);
}

std::vector<Objection> Evolution::adopt(std::vector<Filling>& models) {
  std::vector<Objection> objections(models.size(), Objection::kNone);
  make_offspring(models.size(), [&](Breeder& breeder, std::size_t index, Random& random) {
    Individual& given = offspring_[index];
    given.model = models[index];
    objections[index] = breeder.adopt(given, random);
    if (objections[index] != Objection::kNone) given.model = {};
    models[index] = given.model;
    return Breeder::CacheEntry{};
  });
  return objections;
}

void Evolution::adopt(const std::vector<TermSum>& formulas) {
  std::vector<Filling> models;
  models.reserve(formulas.size());
  for (const TermSum& formula : formulas) models.push_back({{formula}});
  adopt(models);
}

void Evolution::fill() {
  make_offspring(population_.places() - population_.members().size(),
                 [&](Breeder& breeder, std::size_t index, Random& random) {
                   return breeder.create(offspring_[index], index, random);
                 });
}

void Evolution::breed() {
  if (population_.members().empty()) return fill();
  make_offspring(population_.places(), [&](Breeder& breeder, std::size_t index, Random& random) {
    return breeder.breed(offspring_[index], population_, random);
  });
}

Tally Evolution::tally() const {
  Tally total = earlier_;
  for (const auto& breeder : breeders_) {
    total.evaluations += breeder->tally().evaluations;
    total.nodes += breeder->tally().nodes;
  }
  return total;
}

}  // namespace legible
