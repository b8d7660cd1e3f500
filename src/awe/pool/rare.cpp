#include "awe/pool/rare.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "awe/pool/builder.h"
#include "awe/pool/matcher.h"
#include "awe/pool/teacher.h"

namespace legible::awe {

namespace {

struct RareBin {
  Condition condition;
  std::vector<std::size_t> rows;
  double count = 0.0;
  double odds = 0.0;  // The weight that its rule should have, over that of all the others.
};

Condition condition_of(const Sample& sample, int feature, int bin) {
  const auto code = static_cast<double>(bin);
  if (bin == kMissing) return {feature, Test::kMissing, -kInfinity, kInfinity, {}};
  if (!sample.numeric(feature)) return {feature, Test::kAmong, -kInfinity, kInfinity, {code}};
  const double lower = bin == 1 ? -kInfinity : code - 1.0;
  return {feature, Test::kRange, lower, bin == sample.bins(feature) ? kInfinity : code, {}};
}

std::vector<RareBin> find_rare_bins(const Sample& sample, int feature, double min_rows) {
  constexpr double kRareShare = 0.002;
  std::vector<RareBin> bins(sample.bins(feature) + 1);
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    bins[sample.row(row)[feature]].count += sample.weight(row);
  }
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    RareBin& bin = bins[sample.row(row)[feature]];
    const bool is_rare = has_enough(bin.count, min_rows) && bin.count < kRareShare * sample.total();
    if (is_rare) bin.rows.push_back(row);
  }
  std::vector<RareBin> rare;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    if (bins[bin].rows.empty()) continue;
    bins[bin].condition = condition_of(sample, feature, static_cast<int>(bin));
    rare.push_back(std::move(bins[bin]));
  }
  return rare;
}

// The pool's predictions for rows of the sample, each found when it is first asked for.
class Predictions {
 public:
  Predictions(const Pool& pool, const Sample& sample)
      : pool_(pool), sample_(sample), matcher_(pool), means_(sample.rows()) {}

  const std::vector<double>& of(std::size_t row) {
    std::vector<double>& means = means_[row];
    if (!means.empty()) return means;
    means.resize(pool_.outcome.dimensions());
    average_rules(pool_, matcher_.match(sample_.row(row), scratch_), means.data());
    return means;
  }

 private:
  const Pool& pool_;
  const Sample& sample_;
  Matcher matcher_;
  Matcher::Scratch scratch_;
  std::vector<std::vector<double>> means_;
};

// Sets the odds by least squares, and returns the fall in the summed squared error. Both are zero
// unless that fall is far beyond chance, given the bin's own scatter and the model's usual error.
double fit_odds(RareBin& bin, const Sample& sample, double usual_error, Predictions& predictions) {
  constexpr double kLeastChiSquared = 30.0;
  constexpr double kMostShare = 0.999;
  std::vector<double> means(sample.outcome().dimensions(), 0.0);
  for (const std::size_t row : bin.rows) {
    means[sample.place(row)] += sample.weight(row) * sample.value(row) / bin.count;
  }
  double misses = 0.0;
  double moves = 0.0;
  double products = 0.0;
  for (const std::size_t row : bin.rows) {
    const std::vector<double>& predicted = predictions.of(row);
    for (std::size_t k = 0; k < means.size(); ++k) {
      const bool is_own = static_cast<std::size_t>(sample.place(row)) == k;
      const double miss = (is_own ? sample.value(row) : 0.0) - predicted[k];
      const double move = means[k] - predicted[k];
      misses += sample.weight(row) * miss * miss;
      moves += sample.weight(row) * move * move;
      products += sample.weight(row) * miss * move;
    }
  }
  if (!(products > 0.0)) return 0.0;
  const double share = std::min(products / moves, kMostShare);
  const double gain = share * (2.0 * products - share * moves);
  const double noise = std::max(usual_error, (misses - gain) / bin.count);
  if (!(gain > kLeastChiSquared * noise)) return 0.0;
  const double shrunk = share * (1.0 - noise / gain);
  bin.odds = shrunk / (1.0 - shrunk);
  return gain;
}

// The rule of this one condition, which is added if the pool lacks it.
std::size_t rule_of(const Condition& condition, Pool& pool) {
  const std::uint64_t key = key_of(condition);
  for (std::size_t rule = 1; rule < pool.size(); ++rule) {
    if (pool.parent[rule] == 0 && key_of(pool.conditions[pool.condition[rule]]) == key) return rule;
  }
  pool.parent.push_back(0);
  pool.condition.push_back(static_cast<int>(pool.conditions.size()));
  pool.conditions.push_back(condition);
  return pool.size() - 1;
}

// Weights follow from counts, so the votes are set once all rows have been counted.
void give_votes(const std::vector<RareBin>& bins, Trained& trained, const Sample& sample,
                Job& job) {
  Pool& pool = trained.pool;
  std::vector<std::size_t> rules;
  rules.reserve(bins.size());
  for (const RareBin& bin : bins) rules.push_back(rule_of(bin.condition, pool));
  trained.votes.resize(pool.size(), 0.0);
  count_sample(pool, sample, sample.rows(), job);
  const std::vector<double> before = weigh_rules(pool, trained.votes, trained.weighting);
  const std::vector<double> ones(pool.size(), 1.0);
  const std::vector<double> per_vote = weigh_rules(pool, ones, trained.weighting);
  std::vector<MonotonePartition> partitions = trained.partitions;
  for (MonotonePartition& partition : partitions) partition.weight *= per_vote[partition.rule];
  const std::vector<double> as_leaf =
      leaf_weights(partitions, pool, 0, trained.weighting.min_rows, outcome_range(sample));
  const Matcher matcher(pool);
  Matcher::Scratch scratch;
  for (std::size_t at = 0; at < bins.size(); ++at) {
    job.stop_if_asked();
    double others = 0.0;
    for (const std::size_t row : bins[at].rows) {
      for (const int rule : matcher.match(sample.row(row), scratch)) {
        others += (before[rule] + as_leaf[rule]) * sample.weight(row) / bins[at].count;
      }
    }
    const std::size_t rule = rules[at];
    if (per_vote[rule] > 0.0) trained.votes[rule] += bins[at].odds * others / per_vote[rule];
  }
  pool.weight = weigh_rules(pool, trained.votes, trained.weighting);
}

}  // namespace

void add_rare_rules(Trained& trained, const Sample& sample, const Directions& directions,
                    Job& job) {
  // A rare level may be a single cluster, whose rows would pass for separate evidence.
  if (trained.assessment.weights.empty() || sample.clustered()) return;
  const double usual_error = trained.assessment.mean_square();
  Predictions predictions(trained.pool, sample);
  std::vector<RareBin> missed;
  for (int feature = 0; feature < static_cast<int>(sample.features()); ++feature) {
    if (directions[feature] != 0) continue;
    for (RareBin& bin : find_rare_bins(sample, feature, trained.weighting.min_rows)) {
      job.stop_if_asked();
      const double gain = fit_odds(bin, sample, usual_error, predictions);
      if (gain == 0.0) continue;
      double& importance = trained.assessment.importance[feature];
      importance = std::max(importance, 0.0) + gain / sample.total();
      missed.push_back(std::move(bin));
    }
  }
  if (!missed.empty()) give_votes(missed, trained, sample, job);
}

}  // namespace legible::awe
