#include "awe/pool/train.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/pool/learn_strength.h"
#include "awe/pool/thin.h"

namespace legible::awe {

namespace {

// Few rows need many varied rules to steady their average, and can afford them.
TreeSettings plan_trees(const Sample& sample, const PoolSettings& settings, Forest& forest) {
  constexpr std::size_t kMostRows = 60000;
  forest.drawn_from = std::min(sample.rows(), kMostRows);
  forest.share = 0.7;
  forest.min_evidence = 2.0;
  double rows = 0.0;
  for (std::size_t row = 0; row < forest.drawn_from; ++row) rows += sample.weight(row);
  const auto distinct = static_cast<double>(forest.drawn_from);
  forest.trees = static_cast<std::size_t>(std::clamp(4000.0 / std::sqrt(distinct), 40.0, 128.0));
  TreeSettings tree;
  tree.conditions = settings.conditions;
  tree.feature_share = settings.feature_share;
  tree.runners_up = distinct > 12000 ? 1 : 4;
  tree.cut_tries = 0.5;
  tree.min_rows = std::max(0.6 * settings.min_rows, 0.0007 * rows);
  return tree;
}

void check_memory(const Pool& pool, double max_bytes) {
  constexpr double kBytesBesideStats = 64.0;
  const auto width = static_cast<double>(pool.outcome.width() * sizeof(double));
  if (static_cast<double>(pool.size()) * (width + kBytesBesideStats) > max_bytes) throw TooLarge();
}

Forest grow_forest(const Sample& sample, const PoolSettings& settings, Job& job) {
  Forest forest;
  const TreeSettings plan = plan_trees(sample, settings, forest);
  std::vector<std::vector<Branch>> trees(forest.trees);
  job.set_stage(0.0, 0.5);
  job.for_each(trees.size(), [&](std::size_t tree, std::size_t) {
    trees[tree] = grow_tree(sample, draw_rows(sample, forest.drawn_from, tree, forest.share), plan,
                            tree, job);
  });
  Harvest harvest(sample.outcome());
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    const std::vector<int> rules = harvest.add(trees[tree]);
    check_memory(harvest.pool(), settings.max_bytes);
    forest.finders.resize(harvest.pool().size());
    forest.runner_up_shares.resize(harvest.pool().size());
    for (std::size_t at = 0; at < rules.size(); ++at) {
      if (forest.finders[rules[at]][tree]) continue;
      forest.finders[rules[at]].set(tree);
      if (at > 0 && trees[tree][at - 1].runner_up) forest.runner_up_shares[rules[at]] += 1.0;
    }
  }
  for (std::size_t rule = 0; rule < forest.finders.size(); ++rule) {
    forest.runner_up_shares[rule] /= static_cast<double>(forest.finders[rule].count());
  }
  forest.pool = std::move(harvest.pool());
  count_sample(forest.pool, sample, forest.drawn_from, job);
  return forest;
}

// A rule that differs from its parent no more than chance would has none.
std::vector<double> count_votes(const Forest& forest, const TraitReader& reader) {
  const Pool& pool = forest.pool;
  std::vector<double> votes = {kBaselineVote * static_cast<double>(forest.trees)};
  for (std::size_t rule = 1; rule < pool.size(); ++rule) {
    const double evidence = reader.evidence(pool.stats_of(rule), pool.stats_of(pool.parent[rule]));
    const bool differs = has_enough(evidence, forest.min_evidence);
    votes.push_back(differs ? static_cast<double>(forest.finders[rule].count()) : 0.0);
  }
  return votes;
}

}  // namespace

Trained train_pool(const Sample& sample, const PoolSettings& settings, Job& job) {
  constexpr std::size_t kMostRules = 8000;
  Forest forest = grow_forest(sample, settings, job);
  Pool& pool = forest.pool;
  const TraitReader reader(pool.outcome, pool.stats_of(0));
  Trained trained;
  Strength& strength = trained.strength;
  strength.min_rows = settings.min_rows;
  job.set_stage(0.6, 0.8);
  HeldOut held = hold_out(forest, sample, strength, job);
  strength.powers = learn_powers(held, sample, job);

  const std::vector<double> votes = count_votes(forest, reader);
  const std::vector<double> own = weigh_rules(pool, votes, forest.runner_up_shares, strength);
  pool.weight = own;
  const std::vector<char> kept = thin_rules(pool, sample, kMostRules, job);
  held.keep_only(kept);
  strength.tilts = learn_tilts(held, sample, reader, strength.powers);
  trained.assessment = assess(held, pool, sample, strength, job);

  std::vector<int> places;
  trained.pool = without_unused(pool, places);
  for (const int rule : places) {
    const double weight = pool.weight[rule];
    trained.votes.push_back(weight > 0.0 ? votes[rule] * (weight / own[rule]) : 0.0);
    trained.runner_up_shares.push_back(forest.runner_up_shares[rule]);
  }
  return trained;
}

}  // namespace legible::awe
