#include "awe/pool/directed.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "awe/pool/builder.h"
#include "awe/pool/rows_of_rules.h"

namespace legible::awe {

namespace {

// The rules that differ only in their bounds on directed features.
struct RuleGroup {
  double share = 0.0;     // Of the weight behind an average prediction.
  double mass = 0.0;      // The sum of weight times rows.
  double fineness = 0.0;  // The sum of share times the logarithm of the rows.
};

// Each rule's share of the weight behind an average example.
std::vector<double> mean_shares(const Pool& pool, const Examples& examples) {
  std::vector<double> shares(pool.size(), 0.0);
  for (const std::vector<int>& met : examples.met) {
    double total = 0.0;
    for (const int rule : met) total += pool.weight[rule] * static_cast<double>(examples.size());
    for (const int rule : met) shares[rule] += pool.weight[rule] / total;
  }
  return shares;
}

// Grows a randomised monotone tree, level by level, and adds its rules to a pool.
class PartitionGrower {
 public:
  PartitionGrower(const Sample& sample, std::size_t rows, const Directions& directions,
                  PoolBuilder& builder)
      : sample_(sample), directions_(directions), builder_(builder), columns_(directions.size()) {
    for (std::size_t row = 0; row < rows; ++row) {
      row_sums_.push_back({sample.weight(row), sample.weight(row) * sample.target(row, 0)});
      for (std::size_t j = 0; j < directions.size(); ++j) {
        if (directions[j] != 0) columns_[j].push_back(sample.row(row)[j]);
      }
    }
  }

  MonotonePartition grow(int root, Span<int> rows, double min_rows, Random& random) {
    rows_.assign(rows.begin(), rows.end());
    min_rows_ = min_rows;
    Sums all;
    for (const int row : rows) add_row(row, all);
    nodes_.assign(1, {root, 0, rows_.size(), all});
    MonotoneLeaves leaves(all.mean());
    MonotonePartition partition{root, 0.0, {}};
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (!has_enough(nodes_[node].sums.count, 2.0 * min_rows_)) continue;
      Choice best;
      list_conditions(builder_.pool(), nodes_[node].rule, listed_);
      for (const int number : listed_)
        try_feature(node, builder_.pool().conditions[number], leaves, random, best);
      if (best.cut > 0) partition.divisions.push_back(divide(node, best, leaves));
    }
    return partition;
  }

 private:
  struct Sums {
    double count = 0.0;
    double sum = 0.0;
    double mean() const { return sum / count; }
  };
  struct Node {
    int rule;
    std::size_t first;  // Of its rows.
    std::size_t last;
    Sums sums;
  };
  struct Choice {
    double gain = 1e-9;
    int cut = 0;
    Condition range;
    std::array<Sums, 2> sides{};  // Up to the cut, and above it.
  };

  void add_row(int row, Sums& sums) const {
    sums.count += row_sums_[row].count;
    sums.sum += row_sums_[row].sum;
  }

  MonotonePartition::Division division_at(std::size_t node, int feature, int cut) const {
    return {static_cast<int>(node), feature, static_cast<double>(cut * directions_[feature]), 0, 0};
  }

  void try_feature(std::size_t node, const Condition& range, MonotoneLeaves& leaves, Random& random,
                   Choice& best) {
    const int feature = range.feature;
    if (directions_[feature] == 0 || range.test != Test::kRange) return;
    bins_.assign(sample_.bins(feature) + 1, {});
    for (std::size_t at = nodes_[node].first; at < nodes_[node].last; ++at)
      add_row(rows_[at], bins_[columns_[feature][rows_[at]]]);
    const Sums all = nodes_[node].sums;
    std::vector<std::pair<int, Sums>> cuts;
    Sums below;
    for (int cut = 1; cut < sample_.bins(feature); ++cut) {
      below = {below.count + bins_[cut].count, below.sum + bins_[cut].sum};
      const bool has_rows = has_enough(std::min(below.count, all.count - below.count), min_rows_);
      if (bins_[cut].count > 0.0 && has_rows) cuts.emplace_back(cut, below);
    }
    constexpr int kTries = 2;
    const std::size_t low = directions_[feature] > 0 ? 0 : 1;
    for (int attempt = 0; attempt < kTries && !cuts.empty(); ++attempt) {
      const auto [cut, first] = random.pick(cuts);
      const std::array<Sums, 2> sides = {first, Sums{all.count - first.count, all.sum - first.sum}};
      const double rise = sides[1 - low].mean() - sides[low].mean();
      const double gain = rise * rise * sides[0].count * sides[1].count / all.count;
      if (gain > best.gain * (1.0 + 1e-9) &&
          leaves.allows(division_at(node, feature, cut), sides[low].mean(),
                        sides[1 - low].mean())) {
        best = {gain, cut, range, sides};
      }
    }
  }

  MonotonePartition::Division divide(std::size_t node, const Choice& choice,
                                     MonotoneLeaves& leaves) {
    const Node parent = nodes_[node];
    const int feature = choice.range.feature;
    const auto is_below = [&](int row) { return columns_[feature][row] <= choice.cut; };
    const auto middle = static_cast<std::size_t>(
        std::partition(rows_.data() + parent.first, rows_.data() + parent.last, is_below) -
        rows_.data());
    Condition below = choice.range;
    Condition above = choice.range;
    below.upper = above.lower = choice.cut;
    Node low{builder_.add(parent.rule, below), parent.first, middle, choice.sides[0]};
    Node high{builder_.add(parent.rule, above), middle, parent.last, choice.sides[1]};
    if (directions_[feature] < 0) std::swap(low, high);
    MonotonePartition::Division division = division_at(node, feature, choice.cut);
    division.low = low.rule;
    division.high = high.rule;
    leaves.add(division, low.sums.mean(), high.sums.mean(), true);
    nodes_.insert(nodes_.end(), {low, high});
    return division;
  }

  const Sample& sample_;
  const Directions& directions_;
  PoolBuilder& builder_;
  std::vector<std::vector<Bin>> columns_;  // Of the directed features.
  std::vector<Sums> row_sums_;
  double min_rows_ = 0.0;
  std::vector<int> rows_;
  std::vector<Node> nodes_;
  std::vector<Sums> bins_;
  std::vector<int> listed_;
};

// Adds to a rule an unbounded range on each directed feature that it has room for.
int with_all_directed(int rule, const PoolSettings& settings, PoolBuilder& builder) {
  std::vector<int> listed;
  for (int feature = 0; feature < static_cast<int>(settings.directions.size()); ++feature) {
    if (settings.directions[feature] == 0) continue;
    list_conditions(builder.pool(), rule, listed);
    const auto is_same = [&](int condition) {
      return builder.pool().conditions[condition].feature == feature;
    };
    if (listed.size() < settings.conditions &&
        std::none_of(listed.begin(), listed.end(), is_same)) {
      rule = builder.add(rule, {feature, Test::kRange, -kInfinity, kInfinity, {}});
    }
  }
  return rule;
}

// Adds each rule of `free` to the builder without its bounds on directed features. Those that had
// none give their weight to `weights`, and the others to their group.
std::map<int, RuleGroup> group_rules(const Pool& free, const std::vector<double>& shares,
                                     const PoolSettings& settings, PoolBuilder& builder,
                                     std::vector<double>& weights) {
  std::map<int, RuleGroup> groups;
  std::vector<int> unbounded(free.size(), 0);
  std::vector<char> was_bounded(free.size(), 0);
  weights.assign(free.size(), 0.0);
  weights[0] = free.weight[0];
  for (std::size_t rule = 1; rule < free.size(); ++rule) {
    Condition condition = free.conditions[free.condition[rule]];
    const bool bounds = bounds_directed(condition, settings.directions);
    if (bounds) condition = {condition.feature, Test::kRange, -kInfinity, kInfinity, {}};
    was_bounded[rule] = static_cast<char>(bounds || was_bounded[free.parent[rule]] != 0);
    unbounded[rule] = builder.add(unbounded[free.parent[rule]], condition);
    if (was_bounded[rule] == 0) {
      weights.resize(std::max(weights.size(), builder.pool().size()));
      weights[unbounded[rule]] += free.weight[rule];
    } else if (shares[rule] > 0.0) {
      const double count = free.outcome.count(free.stats_of(rule));
      // Partitions on all directed features fit best. Half stay on fewer, for rows that lack one.
      const int root =
          rule % 2 == 0 ? unbounded[rule] : with_all_directed(unbounded[rule], settings, builder);
      RuleGroup& group = groups[root];
      group.share += shares[rule];
      group.mass += free.weight[rule] * count;
      group.fineness += shares[rule] * std::log(count);
    }
  }
  return groups;
}

// How one group becomes partitions.
struct GroupPlan {
  int partitions = 0;
  double min_rows = 0.0;
  double weight = 0.0;
};

// The groups with the largest shares go first, while there is room for their rules. The pool's
// counts are `scale` times too small.
std::vector<GroupPlan> plan_groups(const std::map<int, RuleGroup>& groups, const Pool& pool,
                                   double scale, double min_rows) {
  constexpr double kMostLeaves = 9000;
  constexpr double kPartitionsInAll = 300;
  std::vector<std::pair<double, int>> ranked;
  ranked.reserve(groups.size());
  for (const auto& [root, group] : groups)
    ranked.emplace_back(-std::round(1e6 * std::log(group.share)), root);
  std::sort(ranked.begin(), ranked.end());
  std::vector<GroupPlan> plans(pool.size());
  double leaves = 0.0;
  for (auto next = ranked.begin(); next != ranked.end() && leaves < kMostLeaves; ++next) {
    const RuleGroup& group = groups.at(next->second);
    const double count = scale * pool.outcome.count(pool.stats_of(next->second));
    if (!has_enough(count, min_rows)) continue;
    const double partitions = std::ceil(kPartitionsInAll * group.share);
    const double usual_rows = std::exp(group.fineness / group.share);
    const double least = std::max({min_rows, 0.4 * usual_rows, count / 200.0});
    plans[next->second] = {static_cast<int>(partitions), least, group.mass / (count * partitions)};
    leaves += partitions * std::max(1.0, 0.3 * count / least);
  }
  return plans;
}

}  // namespace

DirectedPool impose_directions(const Pool& free, const Examples& examples, const Sample& sample,
                               std::size_t rows, const PoolSettings& settings, Job& job) {
  PoolBuilder unbounded(free.outcome);
  std::vector<double> weights;
  const auto groups = group_rules(free, mean_shares(free, examples), settings, unbounded, weights);
  Pool& all = unbounded.pool();
  // A plan needs only rough counts.
  constexpr std::size_t kEnoughRows = 10000;
  count_sample(all, sample, std::min(rows, kEnoughRows), job);
  const double scale = free.outcome.count(free.stats_of(0)) / all.outcome.count(all.stats_of(0));
  const std::vector<GroupPlan> plans = plan_groups(groups, all, scale, settings.min_rows);
  weights.resize(all.size(), 0.0);
  for (std::size_t rule = 0; rule < all.size(); ++rule)
    all.weight.push_back(weights[rule] + plans[rule].partitions);
  std::vector<int> places;
  const Pool roots = without_unused(all, places);
  PoolBuilder builder(free.outcome);
  for (std::size_t rule = 1; rule < roots.size(); ++rule)
    builder.add(roots.parent[rule], roots.conditions[roots.condition[rule]]);
  DirectedPool directed;
  PartitionGrower grower(sample, rows, settings.directions, builder);
  visit_rows_of_rules(roots, sample, rows, job, [&](int root, Span<int> meeting) {
    const GroupPlan& plan = plans[places[root]];
    Random random(root, 4);
    for (int made = 0; made < plan.partitions; ++made) {
      MonotonePartition partition = grower.grow(root, meeting, plan.min_rows, random);
      partition.weight = plan.weight;
      if (!partition.divisions.empty()) directed.partitions.push_back(std::move(partition));
    }
  });
  directed.pool = std::move(builder.pool());
  for (const int place : places) directed.pool.weight.push_back(weights[place]);
  directed.pool.weight.resize(directed.pool.size(), 0.0);
  count_sample(directed.pool, sample, rows, job);
  return directed;
}

}  // namespace legible::awe
