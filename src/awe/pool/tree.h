#ifndef LEGIBLE_AWE_POOL_TREE_H
#define LEGIBLE_AWE_POOL_TREE_H

#include <cstddef>
#include <vector>

#include "awe/job.h"
#include "awe/pool/splitter.h"

namespace legible::awe {

struct TreeSettings {
  std::size_t conditions = 4;  // The most features in a rule.
  int steps = 24;              // The most divisions on the way to it.
  double min_rows = 5.0;
  double feature_share = 0.5;
  std::size_t runners_up = 2;  // Further splits of a node that give rules.
  double cut_tries = 0.5;      // For each feature, times the root of the number of rows.
};

// A tree's rules after the baseline, which is number 0. Conditions are on the numbers of bins.
struct Branch {
  int parent;
  Condition condition;
  bool runner_up;  // Whether it comes from a split that was not the best, and so ends here.
};

// A randomised regression tree. `stream` fixes its choices.
std::vector<Branch> grow_tree(const Sample& sample, std::vector<DrawnRow> rows,
                              const TreeSettings& settings, std::size_t stream, Job& job);

}  // namespace legible::awe

#endif
