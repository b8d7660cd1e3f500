#ifndef LEGIBLE_SEARCH_TUNED_BREEDER_H
#define LEGIBLE_SEARCH_TUNED_BREEDER_H

#include <cstddef>
#include <optional>
#include <vector>

#include "admit/gate.h"
#include "fit/fitter.h"
#include "fit/problem.h"
#include "search/breeder.h"
#include "search/tuned/mutator.h"

namespace legible {

// The default search: each child is simplified, then raced on ever more rows. Its constants are
// tuned only for as long as it promises to earn a place in the population.
class TunedBreeder final : public Breeder {
 public:
  // `repair` is given if the problem has units.
  TunedBreeder(const Problem& problem, const Dataset<float>& data, const Target& target,
               const Penalty& penalty, const FitnessCache& cache,
               std::optional<DimensionRepair> repair);

  CacheEntry create(Individual& out, std::size_t index, Random& random) override;
  CacheEntry breed(Individual& out, const Population& parents, Random& random) override;
  Objection adopt(Individual& given) override;
  std::size_t batch_size() const override;

 private:
  Objection mend(Individual& out, Random& random);
  void add_unused(Random& random);
  Objection tidy(Individual& out);
  void measure(Individual& one) const;
  bool has_rows_enough(const TermSum& model) const;
  double race(Individual& one, const Individual* parent, double limit, int steps);
  Objection confirm(Individual& one);

  const Problem& problem_;
  Penalty penalty_;
  const Dataset<float>& data_;
  const FitnessCache& cache_;
  std::vector<std::size_t> screen_rows_;
  std::optional<DimensionRepair> repair_;
  Mutator mutator_;
  Fitter<float> fitter_;
  Gate gate_;
  TermSum draft_;
  Objection verdict_ = Objection::kNone;  // On the formula last raced.
};

}  // namespace legible

#endif
