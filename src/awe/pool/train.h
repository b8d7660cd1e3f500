#ifndef LEGIBLE_AWE_POOL_TRAIN_H
#define LEGIBLE_AWE_POOL_TRAIN_H

#include <cstddef>
#include <vector>

#include "awe/pool/assess.h"
#include "awe/pool/teacher.h"

namespace legible::awe {

struct Trained {
  Pool pool;  // On bins.
  std::vector<double> votes;
  std::vector<MonotonePartition> partitions;  // Their weights are votes for their roots.
  double late_votes = 0.0;  // For the rule of a level that arrives after training.
  Weighting weighting;
  Assessment assessment;
};

// Grows trees, learns how to weigh their rules, and keeps those that count.
Trained train_pool(const Sample& sample, const PoolSettings& settings, Job& job);

// A teacher from a quicker pool. `effort` scales the number of trees.
Teacher train_teacher(const Sample& sample, double effort, Job& job);

}  // namespace legible::awe

#endif
