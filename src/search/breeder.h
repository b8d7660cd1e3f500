#ifndef LEGIBLE_SEARCH_BREEDER_H
#define LEGIBLE_SEARCH_BREEDER_H

#include <cstddef>
#include <cstdint>

#include "admit/rules.h"
#include "search/cache.h"
#include "search/individual.h"
#include "search/population.h"
#include "support/random.h"

namespace legible {

struct Tally {
  double evaluations = 0.0;
  double nodes = 0.0;
};

// Makes and scores individuals. Each worker owns one, and a result depends only on the arguments.
class Breeder {
 public:
  // What the cache should learn from the work, if anything.
  using CacheEntry = FitnessCache::Entry;

  Breeder() = default;
  Breeder(const Breeder&) = delete;
  Breeder& operator=(const Breeder&) = delete;
  virtual ~Breeder() = default;

  // The `index`-th member of a first generation.
  virtual CacheEntry create(Individual& out, std::size_t index, Random& random) = 0;
  virtual CacheEntry breed(Individual& out, const Population& parents, Random& random) = 0;

  // A breeder may put off scoring until a batch of children has been made. This ends the batch.
  virtual void finish(Individual* /*children*/, CacheEntry* /*entries*/, std::size_t /*count*/) {}

  // Scores the formula already in `given`, which came from the user or from a stored fit.
  virtual Objection adopt(Individual& given, Random& random) = 0;

  // Enough to hide the overhead of a task, and few enough that it is over in a moment.
  virtual std::size_t batch_size() const = 0;

  const Tally& tally() const { return tally_; }

 protected:
  void count_evaluation(std::size_t nodes) {
    tally_.evaluations += 1;
    tally_.nodes += static_cast<double>(nodes);
  }

 private:
  Tally tally_;
};

}  // namespace legible

#endif
