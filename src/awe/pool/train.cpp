#include "awe/pool/train.h"

#include <cmath>
#include <numeric>
#include <utility>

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

}  // namespace

Trained train_pool(const Sample& sample, const PoolSettings& settings, Job& job) {
  constexpr std::size_t kMostRules = 8000;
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
  const std::vector<double> own = weigh_rules(pool, votes, weighting);
  pool.weight = own;
  forget_dropped_rules(pool, thin_rules(pool, sample, kMostRules, job), held);
  weighting.tilts = learn_tilts(held, sample, reader, weighting.powers);
  trained.assessment = assess(held, pool, sample, weighting, job);

  std::vector<int> places;
  trained.pool = without_unused(pool, places);
  for (const int rule : places) {
    const double weight = pool.weight[rule];
    trained.votes.push_back(weight > 0.0 ? votes[rule] * (weight / own[rule]) : 0.0);
  }
  add_rare_rules(trained, sample, job);
  return trained;
}

Pool train_teacher(const Sample& sample, double effort, Job& job) {
  PoolSettings settings;
  settings.effort = effort;
  Forest forest = grow_forest(sample, settings, job);
  const TraitReader reader(sample.outcome(), forest.pool.stats_of(0));
  Weighting weighting;
  weighting.powers = learn_powers(hold_out(forest, sample, weighting, job), sample, job);
  forest.pool.weight =
      weigh_rules(forest.pool, count_votes(forest, reader, weighting.powers), weighting);
  std::vector<int> places;
  return without_unused(forest.pool, places);
}

}  // namespace legible::awe
