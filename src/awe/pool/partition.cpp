#include "awe/pool/partition.h"

#include <algorithm>
#include <cmath>

#include "awe/errors.h"

namespace legible::awe {

bool bounds_directed(const Condition& condition, const Directions& directions) {
  return directions[condition.feature] != 0 &&
         (std::isfinite(condition.lower) || std::isfinite(condition.upper));
}

std::array<MonotoneLeaves::Node, 2> MonotoneLeaves::children(
    const MonotonePartition::Division& division, double low, double high) {
  const auto slot = static_cast<std::size_t>(
      std::find(features_.begin(), features_.end(), division.feature) - features_.begin());
  require(slot < kMostDepth, "a rule is too long");
  if (slot == features_.size()) features_.push_back(division.feature);
  const Node& parent = nodes_[division.node];
  std::array<Node, 2> parts = {Node{parent.box, low, true}, Node{parent.box, high, true}};
  parts[0].box[slot].upper = parts[1].box[slot].lower = division.position;
  return parts;
}

// False only if `a` has the higher mean, and some point of it lies at or below one of `b`.
bool MonotoneLeaves::is_in_order(const Node& a, const Node& b) const {
  if (a.mean <= b.mean) return true;
  for (std::size_t slot = 0; slot < features_.size(); ++slot) {
    if (a.box[slot].lower >= b.box[slot].upper) return true;
  }
  return false;
}

bool MonotoneLeaves::allows(const MonotonePartition::Division& division, double low, double high) {
  if (!is_leaf(division.node) || !(low <= high)) return false;
  for (const Node& part : children(division, low, high)) {
    for (const Node& other : nodes_) {
      if (!other.is_leaf || &other == &nodes_[division.node]) continue;
      if (!is_in_order(part, other) || !is_in_order(other, part)) return false;
    }
  }
  return true;
}

void MonotoneLeaves::add(const MonotonePartition::Division& division, double low, double high,
                         bool made) {
  for (Node part : children(division, low, high)) {
    part.is_leaf = made;
    nodes_.push_back(part);
  }
  if (made) nodes_[division.node].is_leaf = false;
}

std::vector<int> monotone_leaves(const MonotonePartition& partition, const Pool& pool,
                                 std::size_t dimension, double min_rows) {
  const auto count = [&](int rule) { return pool.outcome.count(pool.stats_of(rule)); };
  const auto mean = [&](int rule) {
    return pool.outcome.mean(pool.stats_of(rule), count(rule), dimension);
  };
  MonotoneLeaves leaves(mean(partition.rule));
  std::vector<int> nodes = {partition.rule};
  for (const MonotonePartition::Division& division : partition.divisions) {
    const double low = mean(division.low);
    const double high = mean(division.high);
    const bool has_rows = has_enough(std::min(count(division.low), count(division.high)), min_rows);
    leaves.add(division, low, high, has_rows && leaves.allows(division, low, high));
    nodes.insert(nodes.end(), {division.low, division.high});
  }
  std::vector<int> rules;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (leaves.is_leaf(node)) rules.push_back(nodes[node]);
  }
  return rules;
}

}  // namespace legible::awe
