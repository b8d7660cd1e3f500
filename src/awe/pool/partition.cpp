#include "awe/pool/partition.h"

#include <algorithm>
#include <cmath>

#include "awe/errors.h"

namespace legible::awe {

bool has_any(const Directions& directions) {
  return std::any_of(directions.begin(), directions.end(), [](int sign) { return sign != 0; });
}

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

OutcomeRange outcome_range(const Sample& sample) {
  if (!sample.outcome().regression()) return {};
  OutcomeRange range{kInfinity, -kInfinity};
  for (std::size_t row = 0; row < sample.rows(); ++row)
    range = {std::min(range.least, sample.value(row)), std::max(range.most, sample.value(row))};
  return range;
}

double leaf_factor(double mean, OutcomeRange range, Emphasis emphasis) {
  // Widens the range, so that no factor is infinite.
  constexpr double kMargin = 0.02;
  const double width = range.most - range.least;
  const double place = width > 0.0 ? (mean - range.least) / width : 0.5;
  return (emphasis == Emphasis::kHigh ? 1.0 : 0.5 / (place + kMargin)) *
         (emphasis == Emphasis::kLow ? 1.0 : 0.5 / (1.0 - place + kMargin));
}

OutcomeRange widened(OutcomeRange range, const Pool& pool, std::size_t dimension) {
  for (std::size_t rule = 0; rule < pool.size(); ++rule) {
    const double count = pool.outcome.count(pool.stats_of(rule));
    if (!(count > 0.0)) continue;
    const double mean = pool.outcome.mean(pool.stats_of(rule), count, dimension);
    range = {std::min(range.least, mean), std::max(range.most, mean)};
  }
  return range;
}

std::vector<std::pair<int, double>> monotone_leaves(const MonotonePartition& partition,
                                                    const Pool& pool, std::size_t dimension,
                                                    double min_rows, OutcomeRange range) {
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
  std::vector<std::pair<int, double>> rules;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const int rule = nodes[node];
    if (!leaves.is_leaf(node) || !(count(rule) > 0.0)) continue;
    rules.emplace_back(rule, leaf_factor(mean(rule), range, partition.emphasis));
  }
  return rules;
}

std::vector<double> leaf_weights(const std::vector<MonotonePartition>& partitions, const Pool& pool,
                                 std::size_t dimension, double min_rows, OutcomeRange range) {
  range = widened(range, pool, dimension);
  std::vector<double> weights(pool.size(), 0.0);
  for (const MonotonePartition& partition : partitions) {
    for (const auto& [rule, factor] : monotone_leaves(partition, pool, dimension, min_rows, range))
      weights[rule] += partition.weight * factor;
  }
  return weights;
}

}  // namespace legible::awe
