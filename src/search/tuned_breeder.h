#ifndef LEGIBLE_SEARCH_TUNED_BREEDER_H
#define LEGIBLE_SEARCH_TUNED_BREEDER_H

#include <cstddef>
#include <vector>

#include "formula/simplifier.h"
#include "search/breeder.h"
#include "search/mutator.h"
#include "search/problem.h"
#include "search/tuner.h"

namespace legible {

// The default search: each child is simplified, then raced on ever more rows. Its constants are
// tuned only for as long as it promises to earn a place in the population.
class TunedBreeder final : public Breeder {
 public:
  TunedBreeder(const Problem& problem, const Dataset<float>& data, const FitnessCache& cache);

  Lesson create(Individual& out, std::size_t index, Random& random) override;
  Lesson breed(Individual& out, const Population& parents, Random& random) override;
  Objection adopt(Individual& given) override;

 private:
  Objection tidy(const TermSum& draft, Individual& out);
  bool is_bounded() const;
  bool has_rows_enough(const TermSum& model) const;
  double race(Individual& one, const Individual* parent, double limit, int steps);
  void confirm(Individual& one);

  const Problem& problem_;
  const Dataset<float>& data_;
  const FitnessCache& cache_;
  OperatorLists operators_;
  std::vector<std::size_t> screen_rows_;
  Mutator mutator_;
  Tuner<float> tuner_;
  Simplifier simplifier_;
  Simplifier converter_;
  FeatureCounter counter_;
  TermSum draft_;
  TermSum converted_;
  Tree core_;
};

}  // namespace legible

#endif
