#ifndef LEGIBLE_AWE_POOL_TRAIN_H
#define LEGIBLE_AWE_POOL_TRAIN_H

#include <cstddef>
#include <vector>

#include "awe/pool/assess.h"

namespace legible::awe {

struct Trained {
  Pool pool;  // On bins.
  std::vector<double> votes;
  Weighting weighting;
  Assessment assessment;
};

// Grows trees, learns how to weigh their rules, and keeps those that count.
Trained train_pool(const Sample& sample, const PoolSettings& settings, Job& job);

// A quicker pool, for predictions alone. `effort` scales the number of trees.
Pool train_teacher(const Sample& sample, double effort, Job& job);

}  // namespace legible::awe

#endif
