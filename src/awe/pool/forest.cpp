#include "awe/pool/forest.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/pool/builder.h"

namespace legible::awe {

namespace {

// Few rows need many varied rules to steady their average, and can afford them. Nor can they spare
// a quarter of their number, so they get as many trees again that see them all.
std::size_t count_trees(const PoolSettings& settings, Forest& forest) {
  constexpr double kFewRows = 1000.0;
  const auto rows = static_cast<double>(forest.drawn_from);
  const double usual = std::clamp(6400 / std::sqrt(rows), 40.0, kMostTrees / 2.0);
  forest.bagged = static_cast<std::size_t>(settings.effort * usual);
  return rows < kFewRows ? 2 * forest.bagged : forest.bagged;
}

TreeSettings plan_trees(const Sample& sample, const PoolSettings& settings, const Forest& forest) {
  constexpr std::size_t kManyRows = 12000;
  double rows = 0.0;
  for (std::size_t row = 0; row < forest.drawn_from; ++row) rows += sample.weight(row);
  TreeSettings plan;
  plan.conditions = settings.conditions;
  plan.feature_share = settings.feature_share;
  plan.runners_up = forest.drawn_from > kManyRows ? 1 : 2;
  plan.min_rows = std::max(0.6 * settings.min_rows, 0.0007 * rows);
  return plan;
}

bool has_random_cuts(const Forest& forest, std::size_t tree) {
  return tree % 2 == 0 || tree >= forest.bagged;
}

// Nearly random cuts smooth a noisy outcome, and optimised ones follow a sharp one. Half of each
// kind keep to short rules. Which kinds to trust is learnt later.
TreeSettings vary(TreeSettings plan, const Forest& forest, std::size_t tree) {
  constexpr std::size_t kShort = 4;
  plan.cut_tries = has_random_cuts(forest, tree) ? 0.1 : 0.5;
  plan.feature_share *= has_random_cuts(forest, tree) ? 0.5 : 1.5;
  if (tree / 2 % 2 == 1) plan.conditions = std::min(plan.conditions, kShort);
  return plan;
}

void check_memory(const Pool& pool, double max_bytes) {
  constexpr double kBytesBesideStats = 96.0;
  const auto width = static_cast<double>(pool.outcome.width() * sizeof(double));
  if (static_cast<double>(pool.size()) * (width + kBytesBesideStats) > max_bytes) throw TooLarge();
}

// `rules` holds the baseline and then the rule of each branch.
void note_finder(std::size_t tree, const std::vector<Branch>& branches,
                 const std::vector<int>& rules, Forest& forest) {
  for (std::size_t at = 0; at < rules.size(); ++at) {
    if (forest.finders[rules[at]][tree]) continue;
    forest.finders[rules[at]].set(tree);
    Provenance& provenance = forest.provenances[rules[at]];
    if (at > 0 && branches[at - 1].runner_up) provenance[kRunnerUp - kCountedTraits] += 1.0;
    if (has_random_cuts(forest, tree)) provenance[kRandomCuts - kCountedTraits] += 1.0;
  }
}

void finish_provenances(Forest& forest) {
  std::vector<int> listed;
  for (std::size_t rule = 0; rule < forest.pool.size(); ++rule) {
    Provenance& provenance = forest.provenances[rule];
    for (double& sum : provenance) sum /= static_cast<double>(forest.finders[rule].count());
    list_conditions(forest.pool, static_cast<int>(rule), listed);
    provenance[kLength - kCountedTraits] = std::log1p(listed.size());
  }
}

}  // namespace

Forest grow_forest(const Sample& sample, const PoolSettings& settings, Job& job) {
  constexpr std::size_t kMostRows = 60000;
  Forest forest;
  forest.drawn_from = std::min(sample.rows(), kMostRows);
  std::vector<std::vector<Branch>> trees(count_trees(settings, forest));
  const TreeSettings plan = plan_trees(sample, settings, forest);
  job.set_stage(0.0, 0.5);
  job.for_each(trees.size(), [&](std::size_t tree, std::size_t) {
    const double share = tree < forest.bagged ? kBagShare : 1.0;
    trees[tree] = grow_tree(sample, draw_rows(sample, forest.drawn_from, tree, share),
                            vary(plan, forest, tree), tree, job);
  });
  PoolBuilder builder(sample.outcome());
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    job.stop_if_asked();
    const std::vector<int> rules = builder.add(trees[tree]);
    check_memory(builder.pool(), settings.max_bytes);
    forest.finders.resize(builder.pool().size());
    forest.provenances.resize(builder.pool().size());
    note_finder(tree, trees[tree], rules, forest);
  }
  forest.pool = std::move(builder.pool());
  finish_provenances(forest);
  count_sample(forest.pool, sample, forest.drawn_from, job);
  return forest;
}

}  // namespace legible::awe
