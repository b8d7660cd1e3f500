#ifndef LEGIBLE_SEARCH_PAPER_BREEDER_H
#define LEGIBLE_SEARCH_PAPER_BREEDER_H

#include <vector>

#include "admit/gate.h"
#include "fit/linear_scaling.h"
#include "fit/problem.h"
#include "search/breeder.h"

namespace legible {

// Virgolin and others (2020): ramped half-and-half, subtree crossover, one-point mutation and
// linear scaling. A formula is a single term and is never simplified.
class PaperBreeder final : public Breeder {
 public:
  PaperBreeder(const Problem& problem, const Dataset<float>& data, const FitnessCache& cache);

  CacheEntry create(Individual& out, std::size_t index, Random& random) override;
  CacheEntry breed(Individual& out, const Population& parents, Random& random) override;
  void finish(Individual* children, CacheEntry* entries, std::size_t count) override;
  Objection adopt(Individual& given, Random& random) override;
  std::size_t batch_size() const override;

 private:
  Node random_terminal(Random& random) const;
  void grow(Tree& tree, std::size_t depth, bool full, Random& random) const;
  void mutate_points(Tree& tree, Random& random) const;
  Objection measure(Individual& one);
  CacheEntry defer(Individual& one) const;

  Penalty penalty_;
  const Dataset<float>& data_;
  const FitnessCache& cache_;
  OperatorLists operators_;
  Evaluator<float> evaluator_;
  std::vector<LinearScaling> scalings_;
  Gate gate_;
};

}  // namespace legible

#endif
