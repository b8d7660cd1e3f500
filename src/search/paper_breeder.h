#ifndef LEGIBLE_SEARCH_PAPER_BREEDER_H
#define LEGIBLE_SEARCH_PAPER_BREEDER_H

#include <vector>

#include "formula/linear_scaling.h"
#include "search/breeder.h"
#include "search/operators.h"

namespace legible {

// Virgolin and others (2020): ramped half-and-half, subtree crossover, one-point mutation and
// linear scaling. A formula is a single term and is never simplified.
class PaperBreeder final : public Breeder {
 public:
  PaperBreeder(const Settings& settings, const Dataset<float>& data, const FitnessCache& cache);

  Lesson create(Individual& out, std::size_t index, Random& random) override;
  Lesson breed(Individual& out, const Population& parents, Random& random) override;
  void finish(Individual* children, Lesson* lessons, std::size_t count) override;
  Objection adopt(Individual& given) override;

 private:
  Node random_terminal(Random& random) const;
  void grow(Tree& tree, std::size_t depth, bool full, Random& random) const;
  void mutate_points(Tree& tree, Random& random) const;
  bool measure(Individual& one);
  Lesson look_up(Individual& one);

  const Settings& settings_;
  const Dataset<float>& data_;
  const FitnessCache& cache_;
  OperatorLists operators_;
  Evaluator<float> evaluator_;
  std::vector<LinearScaling> scalings_;
  FeatureCounter counter_;
};

}  // namespace legible

#endif
