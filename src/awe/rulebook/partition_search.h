#ifndef LEGIBLE_AWE_RULEBOOK_PARTITION_SEARCH_H
#define LEGIBLE_AWE_RULEBOOK_PARTITION_SEARCH_H

#include <cstddef>
#include <optional>
#include <vector>

#include "awe/rulebook/candidate_search.h"

namespace legible::awe {

// Finds monotone partitions for a book. A partition's context is its conditions on the features
// that it does not divide.
class PartitionSearch {
 public:
  PartitionSearch(const Rulebook& book, const SignificanceTest& test, CandidateSearch& search,
                  const RulebookSettings& settings);

  // About what two leaves would gain, each, in a context with these `rows`.
  struct Start {
    double gain = -kInfinity;
    double weight = 1.0;
    Emphasis emphasis = Emphasis::kBoth;
  };
  Start score(const Conditions& context, Span<int> rows, int feature);

  // With its best further division on a directed feature. A new feature divides every leaf. The
  // result is empty if the means cannot stay in order.
  Addition divide(PartitionPlan plan, int feature, double weight);

 private:
  struct Choice {
    double gain = -kInfinity;
    MonotonePartition::Division division{};
    double low = 0.0;
    double high = 0.0;
  };

  std::optional<MonotoneLeaves> ordered_leaves(const PartitionPlan& plan) const;
  bool add_divisions(PartitionPlan& plan, int feature, double weight);
  Addition weigh(PartitionPlan plan, double weight) const;

  const Rulebook& book_;
  const SignificanceTest& test_;
  CandidateSearch& search_;
  const RulebookSettings& settings_;
  OutcomeRange range_;
};

}  // namespace legible::awe

#endif
