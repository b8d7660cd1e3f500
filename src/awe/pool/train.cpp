#include "awe/pool/train.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "awe/pool/directed.h"
#include "awe/pool/learn_weighting.h"
#include "awe/pool/rare.h"
#include "awe/pool/thin.h"

namespace legible::awe {

namespace {

// A rule that differs from its parent no more than chance would has none. The votes of the others
// are scaled for their provenance.
std::vector<double> count_votes(const Forest& forest, const TraitReader& reader,
                                const Traits& powers) {
  const Pool& pool = forest.pool;
  std::vector<double> votes;
  for (std::size_t rule = 0; rule < pool.size(); ++rule) {
    const double evidence = reader.evidence(pool.stats_of(rule), pool.stats_of(pool.parent[rule]));
    const double each = rule == 0                              ? kBaselineVote
                        : has_enough(evidence, kLeastEvidence) ? 1.0
                                                               : 0.0;
    const Provenance& provenance = forest.provenances[rule];
    const double exponent = std::inner_product(provenance.begin(), provenance.end(),
                                               powers.begin() + kCountedTraits, 0.0);
    votes.push_back(each * static_cast<double>(forest.finders[rule].count()) * std::exp(exponent));
  }
  return votes;
}

// Whether a small rule is dropped hangs on each of its rows, so judging those rows without the
// dropped ones would flatter the model. Only broad rules are taken away.
void forget_dropped_rules(const Pool& pool, std::vector<char> kept, HeldOut& held) {
  constexpr double kBroadRows = 30.0;
  for (std::size_t rule = 0; rule < pool.size(); ++rule) {
    if (!has_enough(pool.outcome.count(pool.stats_of(rule)), kBroadRows)) kept[rule] = 1;
  }
  held.keep_only(kept);
}

// Fits the weights of the pool and of its partitions to the examples, and turns them into votes.
// The pool's weights then include those of the partitions. Returns the mean squared miss.
double fit_votes(Trained& trained, OutcomeRange range, Examples& examples, Job& job) {
  Pool& pool = trained.pool;
  std::vector<SharedWeight> shared;
  for (std::size_t rule = 0; rule < pool.size(); ++rule) {
    if (pool.weight[rule] > 0.0)
      shared.push_back({{{static_cast<int>(rule), 1.0}}, pool.weight[rule]});
  }
  const std::size_t singles = shared.size();
  range = widened(range, pool, 0);
  for (const MonotonePartition& partition : trained.partitions) {
    shared.push_back(
        {monotone_leaves(partition, pool, 0, trained.weighting.min_rows, range), partition.weight});
  }
  const auto share_weights = [&] {
    pool.weight.assign(pool.size(), 0.0);
    for (const SharedWeight& one : shared) {
      for (const auto& [rule, factor] : one.rules) pool.weight[rule] += factor * one.weight;
    }
  };
  share_weights();
  if (examples.met.empty()) examples.match(pool, job);
  const double gap = distil(pool, examples, shared, job);
  share_weights();
  const std::vector<double> per_vote =
      weigh_rules(pool, std::vector<double>(pool.size(), 1.0), trained.weighting);
  trained.votes.assign(pool.size(), 0.0);
  for (std::size_t at = 0; at < singles; ++at) {
    const int rule = shared[at].rules[0].first;
    trained.votes[rule] = shared[at].weight / per_vote[rule];
  }
  for (std::size_t at = singles; at < shared.size(); ++at) {
    MonotonePartition& partition = trained.partitions[at - singles];
    partition.weight = shared[at].weight / per_vote[partition.rule];
  }
  return gap;
}

}  // namespace

Trained train_pool(const Sample& sample, const PoolSettings& settings, Job& job) {
  constexpr std::size_t kMostRules = 10000;
  Forest forest = grow_forest(sample, settings, job);
  Pool& pool = forest.pool;
  const TraitReader reader(pool.outcome, pool.stats_of(0));
  Trained trained;
  Weighting& weighting = trained.weighting;
  weighting.min_rows = settings.min_rows;
  job.set_stage(0.6, 0.8);
  HeldOut held = hold_out(forest, sample, weighting, job);
  weighting.powers = learn_powers(held, sample, job);

  const std::vector<double> votes = count_votes(forest, reader, weighting.powers);
  // As if a quarter of the trees had found it.
  trained.late_votes = 0.25 * votes[0] / kBaselineVote;
  pool.weight = weigh_rules(pool, votes, weighting);
  forget_dropped_rules(pool, thin_rules(pool, sample, kMostRules, job), held);
  const Teacher teacher(sample, pool, held, weighting, 1.0, job);
  trained.assessment = assess(held, teacher.held_out(), pool, sample, weighting, job);

  job.set_stage(0.8, 1.0);
  constexpr std::size_t kMostExamples = 20000;
  Examples examples(sample, teacher, std::min(kMostExamples, 40 * sample.rows()), job);
  trained.pool = teacher.pool();
  const Directions& directions = settings.directions;
  if (has_any(directions)) {
    DirectedPool directed =
        impose_directions(teacher.pool(), examples, sample, held.counted, settings, job);
    trained.pool = std::move(directed.pool);
    trained.partitions = std::move(directed.partitions);
    examples.met.clear();
  }
  const double gap = fit_votes(trained, outcome_range(sample), examples, job);
  trained.assessment.allow_for_student(gap, examples.mean_spread(trained.pool));
  add_rare_rules(trained, sample, directions, job);
  return trained;
}

Teacher train_teacher(const Sample& sample, double effort, Job& job) {
  PoolSettings settings;
  settings.effort = effort;
  Forest forest = grow_forest(sample, settings, job);
  const TraitReader reader(sample.outcome(), forest.pool.stats_of(0));
  Weighting weighting;
  const HeldOut held = hold_out(forest, sample, weighting, job);
  weighting.powers = learn_powers(held, sample, job);
  forest.pool.weight =
      weigh_rules(forest.pool, count_votes(forest, reader, weighting.powers), weighting);
  return {sample, forest.pool, held, weighting, effort, job};
}

}  // namespace legible::awe
