#ifndef LEGIBLE_AWE_POOL_PARTITION_H
#define LEGIBLE_AWE_POOL_PARTITION_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "awe/pool/pool.h"
#include "awe/pool/sample.h"

namespace legible::awe {

// For each feature, 1 if the outcome's first dimension may only rise with it, -1 if it may only
// fall, and otherwise 0.
using Directions = std::vector<int>;

bool has_any(const Directions& directions);

// Whether a condition bounds a feature that has a direction.
bool bounds_directed(const Condition& condition, const Directions& directions);

// Which leaves of a partition count for more. Their weights go with 1 / (mean - least), with
// 1 / (most - mean), or with the product of the two.
enum class Emphasis : std::int8_t { kLow = -1, kBoth = 0, kHigh = 1 };

// Rules that divide the rows of one rule along directed features. Moving along such a feature swaps
// one of them for another and changes no other rule. They share one weight, times the factor of
// their emphasis. As a mean rises, weight * (mean - least) then never falls and
// weight * (most - mean) never rises. So any average within that range is monotone if their means
// are in order.
//
// They are the leaves of a tree. Its root is node 0, and division d makes nodes 2d + 1 and 2d + 2.
struct MonotonePartition {
  struct Division {
    int node;
    int feature;
    double position;  // The cut times the feature's direction.
    int low;          // The rule whose mean should be the lower.
    int high;
  };

  int rule = 0;
  double weight = 0.0;
  std::vector<Division> divisions;
  Emphasis emphasis = Emphasis::kBoth;
};

// The leaves of a partition as it grows, with their means.
class MonotoneLeaves {
 public:
  explicit MonotoneLeaves(double mean) : nodes_(1, Node{{}, mean, true}) {}

  bool is_leaf(std::size_t node) const { return nodes_[node].is_leaf; }
  // Whether all means would stay in order if a leaf were divided into parts with these means.
  bool allows(const MonotonePartition::Division& division, double low, double high);
  // A division that is not `made` only uses up its two nodes.
  void add(const MonotonePartition::Division& division, double low, double high, bool made);

 private:
  struct Range {
    double lower = -kInfinity;
    double upper = kInfinity;
  };
  struct Node {
    std::array<Range, kMostDepth> box;
    double mean;
    bool is_leaf;
  };

  std::array<Node, 2> children(const MonotonePartition::Division& division, double low,
                               double high);
  bool is_in_order(const Node& a, const Node& b) const;

  std::vector<int> features_;  // Those of a box's ranges.
  std::vector<Node> nodes_;
};

// The least and the greatest outcome.
struct OutcomeRange {
  double least = 0.0;
  double most = 1.0;
};
OutcomeRange outcome_range(const Sample& sample);

// What a leaf with this mean multiplies its partition's weight by.
double leaf_factor(double mean, OutcomeRange range, Emphasis emphasis);
// A range that also holds the means of all the pool's rules.
OutcomeRange widened(OutcomeRange range, const Pool& pool, std::size_t dimension);

// The rules that hold a partition's weight under the pool's present statistics, and their factors.
// A division is left unmade if it has too few rows, or would put the means of `dimension` out of
// order. The range has been widened.
std::vector<std::pair<int, double>> monotone_leaves(const MonotonePartition& partition,
                                                    const Pool& pool, std::size_t dimension,
                                                    double min_rows, OutcomeRange range);

// The weight that each rule has from these partitions.
std::vector<double> leaf_weights(const std::vector<MonotonePartition>& partitions, const Pool& pool,
                                 std::size_t dimension, double min_rows, OutcomeRange range);

}  // namespace legible::awe

#endif
