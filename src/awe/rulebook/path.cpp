#include "awe/rulebook/path.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/pool/builder.h"

namespace legible::awe {

namespace {

// Each dimension of the prediction for a row.
void predict_row(const RuleSet& rule_set, Span<Bin> bins, Outcome outcome,
                 std::vector<double>& means) {
  means.assign(rule_set[0].mean.size(), 0.0);
  double total = 0.0;
  for (const Entry& entry : rule_set) {
    if (!meets_all(entry.conditions, bins)) continue;
    total += entry.full_weight();
    for (std::size_t k = 0; k < means.size(); ++k) means[k] += entry.full_weight() * entry.mean[k];
  }
  for (double& mean : means) mean /= total;
  if (outcome.classes == 2) means.push_back(1.0 - means[0]);
}

double loss_of(Outcome outcome, double target, double mean) {
  // A class that the training rows lack must not make every size infinitely bad.
  constexpr double kLeastProbability = 1e-4;
  return outcome.regression() ? (target - mean) * (target - mean)
                              : -target * std::log(std::max(mean, kLeastProbability));
}

// Adds the errors of these rows, as a share of a `total` weight. A size beyond the last gets
// the last one's.
void add_errors(const std::vector<RuleSet>& rule_sets, const Sample& sample, double total,
                Errors& errors, Job& job) {
  std::vector<double> means;
  for (std::size_t size = 0; size < errors.squared.size(); ++size) {
    job.stop_if_asked();
    const RuleSet& rule_set = rule_sets[std::min(size, rule_sets.size() - 1)];
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      predict_row(rule_set, sample.row(row), sample.outcome(), means);
      double squares = 0.0;
      for (std::size_t k = 0; k < means.size(); ++k)
        squares += (sample.target(row, k) - means[k]) * (sample.target(row, k) - means[k]);
      const double loss = loss_of(sample.outcome(), sample.value(row), means[sample.place(row)]);
      errors.loss[size] += sample.weight(row) / total * loss;
      errors.squared[size] += sample.weight(row) / total * squares;
      errors.absolute[size] += sample.weight(row) / total * std::sqrt(squares);
    }
  }
}

// The same loss on the rows that the rules were fitted to, whose targets may be probabilities.
double fitted_loss(const RuleSet& rule_set, const TrainingSet& training) {
  const Outcome outcome = training.sample().outcome();
  std::vector<Bin> bins(training.sample().features());
  std::vector<double> means;
  double sum = 0.0;
  for (std::size_t row = 0; row < training.rows(); ++row) {
    for (std::size_t j = 0; j < bins.size(); ++j) bins[j] = training.column(j)[row];
    predict_row(rule_set, bins, outcome, means);
    for (std::size_t k = 0; k < means.size(); ++k) {
      const double target =
          k < training.dimensions() ? training.target(row)[k] : 1.0 - training.target(row)[0];
      sum += training.loss_weight(row) * loss_of(outcome, target, means[k]);
    }
  }
  return sum / training.sample().total();
}

// One fit of all sizes, and the rows that it is tested on.
struct Trial {
  TrainingSet training;
  Sample test;
  std::vector<RuleSet> rule_sets;
};

// `held_weight(row)` says how much of the weight of each of the first `rows` is for testing.
template <typename HeldWeight>
void add_trial(const Sample& sample, std::size_t rows, const HeldWeight& held_weight, Job& job,
               std::vector<Trial>& trials) {
  std::vector<double> train_weights;
  std::vector<double> test_weights;
  for (std::size_t row = 0; row < rows; ++row) {
    train_weights.push_back(sample.weight(row) - test_weights.emplace_back(held_weight(row)));
  }
  Sample train(sample, train_weights);
  if (train.rows() == 0) return;
  const double effort = trials.empty() ? 1.0 : 0.3;
  trials.push_back({TrainingSet(std::move(train), effort, job), Sample(sample, test_weights), {}});
}

// The first trial is the one that is kept. With rows to spare it is tested on those. Otherwise
// further trials each hold out a fifth of the rows, and the fewer the rows, the more such trials.
std::vector<Trial> plan_trials(const Sample& sample, Job& job) {
  constexpr std::size_t kFolds = 5;
  constexpr std::size_t kEnoughHeldOut = 1000;
  const std::size_t most =
      std::max<std::size_t>(2000, 84000 / std::max<std::size_t>(sample.outcome().classes, 7));
  const std::size_t used = std::min(sample.rows(), most);
  std::vector<Trial> trials;
  const auto spare = [&](std::size_t row) { return row < used ? 0.0 : sample.weight(row); };
  // Spare rows would share their clusters with the others.
  add_trial(sample, sample.clustered() ? used : std::min(sample.rows(), 2 * most), spare, job,
            trials);
  if (trials[0].test.rows() >= kEnoughHeldOut) return trials;
  for (std::size_t fold = 0; fold < kFolds && fold * used < kEnoughHeldOut * kFolds; ++fold) {
    const auto dealt = [&](std::size_t row) { return sample.held_weight(row, fold, kFolds); };
    add_trial(sample, used, dealt, job, trials);
  }
  return trials;
}

// Adds the rules below a partition's `root`.
MonotonePartition store_partition(const PartitionPlan& plan, int root, double weight,
                                  const Directions& directions, PoolBuilder& builder) {
  MonotonePartition partition{root, weight, plan.divisions, plan.emphasis};
  const std::vector<Conditions> nodes = plan.nodes(directions);
  std::vector<int> rules = {root};
  for (MonotonePartition::Division& division : partition.divisions) {
    const auto is_divided = [&](const Condition& condition) {
      return condition.feature == division.feature;
    };
    for (int* const rule : {&division.low, &division.high}) {
      const Conditions& node = nodes[rules.size()];
      *rule =
          builder.add(rules[division.node], *std::find_if(node.begin(), node.end(), is_divided));
      rules.push_back(*rule);
    }
  }
  return partition;
}

// Conditions are put in the order of their features' worth to the book, which reads best and is
// the order in which they are credited.
void store_path(const std::vector<RuleSet>& rule_sets, const Sample& sample,
                const Directions& directions, RulebookPath& path) {
  std::vector<double> uses(sample.features(), 0.0);
  for (const RuleSet& rule_set : rule_sets) {
    for (const Entry& entry : rule_set) {
      for (const Condition& condition : entry.conditions) {
        uses[condition.feature] +=
            1.0 / static_cast<double>(rule_set.size() * rule_set.size() * entry.conditions.size());
      }
    }
  }
  PoolBuilder builder(sample.outcome());
  for (const RuleSet& rule_set : rule_sets) {
    path.rules.emplace_back();
    path.weights.emplace_back();
    path.partitions.emplace_back();
    for (const Entry& entry : rule_set) {
      if (entry.shares_weight) continue;
      const bool is_single = entry.plan.divisions.empty();
      Conditions conditions = is_single ? entry.conditions : entry.plan.root;
      std::sort(conditions.begin(), conditions.end(), [&](const Condition& a, const Condition& b) {
        return std::pair(-uses[a.feature], a.feature) < std::pair(-uses[b.feature], b.feature);
      });
      int rule = 0;
      for (const Condition& condition : conditions) rule = builder.add(rule, condition);
      const double weight = entry.weight / rule_set[0].weight;
      if (is_single) {
        path.rules.back().push_back(rule);
        path.weights.back().push_back(weight);
      } else {
        path.partitions.back().push_back(
            store_partition(entry.plan, rule, weight, directions, builder));
      }
    }
  }
  path.pool = std::move(builder.pool());
}

}  // namespace

RulebookPath fit_rulebook_path(const Sample& sample, const RulebookSettings& settings, Job& job) {
  std::vector<Trial> trials = plan_trials(sample, job);
  job.for_each(trials.size(), [&](std::size_t index, std::size_t) {
    Trial& trial = trials[index];
    trial.rule_sets = select_rules(trial.training, settings, job);
  });
  RulebookPath path;
  const Trial& kept = trials[0];
  store_path(kept.rule_sets, sample, settings.directions, path);
  const std::vector<double> zeros(kept.rule_sets.size(), 0.0);
  path.train = path.held = {zeros, zeros, zeros};
  const Sample& train = kept.training.sample();
  add_errors(kept.rule_sets, train, train.total(), path.train, job);
  for (const RuleSet& rule_set : kept.rule_sets)
    path.fitted_loss.push_back(fitted_loss(rule_set, kept.training));
  double tested = 0.0;
  for (const Trial& trial : trials) tested += trial.test.total();
  for (const Trial& trial : trials) add_errors(trial.rule_sets, trial.test, tested, path.held, job);
  return path;
}

}  // namespace legible::awe
