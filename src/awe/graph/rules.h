#ifndef LEGIBLE_AWE_GRAPH_RULES_H
#define LEGIBLE_AWE_GRAPH_RULES_H

#include <cstddef>
#include <vector>

#include "awe/graph/weigher.h"
#include "awe/key_index.h"
#include "awe/rule_finder.h"

namespace legible::awe {

// The distinct rules that one row meets in all graphs, with their final weights. The baseline,
// which has no condition, is first.
class alignas(64) RuleList : public RuleFinder {
 public:
  RuleList(const GraphModel& model, const Priors& priors, const Table& table)
      : model_(model), weigher_(model, priors, table) {}

  const std::vector<Rule>& find(std::size_t row, int target) override;
  const std::vector<Link>& links() override;

  void gather(std::size_t row);

  // The rules with one channel's weights, after merging and after any limit on their number.
  // Those that lost their weight stay, with none.
  const std::vector<Rule>& weighted(std::size_t channel);

 private:
  void add_trace(const Member& member);
  void merge_redundant();
  bool same_mean(const Rule& a, const Rule& b) const;

  const GraphModel& model_;
  Weigher weigher_;
  KeyIndex index_;
  std::vector<Rule> rules_;
  std::vector<double> weights_;  // Each rule's, for every channel.
  std::vector<int> rule_of_step_;
  std::vector<int> order_;
  std::vector<int> group_heads_;
  std::vector<int> next_in_group_;
  std::vector<Link> links_;
};

Finders graph_finders(const GraphModel& model, const Priors& priors, const Table& table,
                      std::size_t workers);

}  // namespace legible::awe

#endif
