#ifndef LEGIBLE_AWE_POOL_FOREST_H
#define LEGIBLE_AWE_POOL_FOREST_H

#include <bitset>
#include <cstddef>
#include <vector>

#include "awe/job.h"
#include "awe/pool/partition.h"
#include "awe/pool/sample.h"
#include "awe/pool/weighting.h"

namespace legible::awe {

struct PoolSettings {
  std::size_t conditions = 8;
  double feature_share = 0.3;
  double min_rows = 5.0;
  double max_bytes = kInfinity;
  Directions directions;
  double effort = 1.0;  // Up to 1. Scales the number of trees.
};

constexpr std::size_t kMostTrees = 256;
using Trees = std::bitset<kMostTrees>;

// The share of the rows that a bagged tree draws.
constexpr double kBagShare = 0.75;
// Every tree holds the baseline, which tells nothing about a row.
constexpr double kBaselineVote = 0.1;
// A rule counts if it differs from its parent by this much, where chance gives 1.
constexpr double kLeastEvidence = 1.5;

// The rules of all trees, on bins, with the statistics of the rows that they drew from.
struct Forest {
  Pool pool;
  std::vector<Trees> finders;  // The trees that found each rule.
  std::vector<Provenance> provenances;
  std::size_t bagged = 0;      // This many trees leave rows out. Any further ones see all.
  std::size_t drawn_from = 0;  // How many of the sample's first rows the trees could draw.
};

Forest grow_forest(const Sample& sample, const PoolSettings& settings, Job& job);

}  // namespace legible::awe

#endif
