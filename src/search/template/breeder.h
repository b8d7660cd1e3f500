#ifndef LEGIBLE_SEARCH_TEMPLATE_BREEDER_H
#define LEGIBLE_SEARCH_TEMPLATE_BREEDER_H

#include <memory>
#include <optional>
#include <vector>

#include "admit/gate.h"
#include "fit/group_fit.h"
#include "fit/problem.h"
#include "search/breeder.h"
#include "search/tuned/mutator.h"

namespace legible {

// The rows that the search of a template sees.
struct TemplateRows {
  explicit TemplateRows(const Problem& problem);

  Dataset<float> rough;        // The sample, on the search scale.
  SegmentedRows some;          // A few groups, or a few rows.
  Dataset<float> first_group;  // On the search scale. A filling holds this group's values.
  std::optional<DimensionGroups> pure_groups;  // If the problem has units.
};

// Changes one hole or named constant at a time, and fits the whole. Each group is fitted alone, and
// the first decides whether the others are worth fitting.
class TemplateBreeder final : public Breeder {
 public:
  TemplateBreeder(const Problem& problem, const TemplateRows& rows, const FitnessCache& cache);

  CacheEntry create(Individual& out, std::size_t index, Random& random) override;
  CacheEntry breed(Individual& out, const Population& parents, Random& random) override;
  // The model of `given` is a packed filling, on the raw scale.
  Objection adopt(Individual& given) override;
  std::size_t batch_size() const override { return 4; }

 private:
  double draw_value(std::size_t named, Random& random) const;
  bool is_within(std::size_t hole, const TermSum& sum) const;
  Objection mend(Individual& one, Random& random);
  Objection prepare(Individual& one);
  Objection score(Individual& one, double limit, double first_limit, int retries, Random& random);

  const Problem& problem_;
  const Template& pattern_;
  const TemplateRows& rows_;
  const FitnessCache& cache_;
  std::vector<std::size_t> columns_;
  Rules hole_rules_;
  Gate hole_gate_;
  Gate gate_;
  std::vector<std::unique_ptr<Mutator>> mutators_;
  std::optional<DimensionRepair> repair_;
  EquationFitter fitter_;
  Filling raw_;
  Equation equation_;
  std::uint64_t hash_ = 0;
  TermSum draft_;
};

// The same filling with its holes on the raw scale.
Filling on_raw_scale(const Problem& problem, const Filling& filling);

}  // namespace legible

#endif
