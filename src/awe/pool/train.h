#ifndef LEGIBLE_AWE_POOL_TRAIN_H
#define LEGIBLE_AWE_POOL_TRAIN_H

#include <cstddef>
#include <vector>

#include "awe/pool/assess.h"

namespace legible::awe {

struct PoolSettings {
  std::size_t conditions = 8;
  double feature_share = 0.25;
  double min_rows = 5.0;
  double max_bytes = kInfinity;
};

struct Trained {
  Pool pool;  // On bins.
  std::vector<double> votes;
  std::vector<double> runner_up_shares;
  Strength strength;
  Assessment assessment;
};

// Grows trees, learns how to weigh their rules, and keeps those that count.
Trained train_pool(const Sample& sample, const PoolSettings& settings, Job& job);

}  // namespace legible::awe

#endif
