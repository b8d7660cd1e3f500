#include "awe/rulebook/path.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/pool/builder.h"

namespace legible::awe {

namespace {

double squared_error(const RuleSet& rule_set, const Sample& sample, std::size_t row,
                     std::vector<double>& sums) {
  sums.assign(rule_set[0].mean.size(), 0.0);
  double total = 0.0;
  for (const Entry& entry : rule_set) {
    if (!meets_all(entry.conditions, sample.row(row))) continue;
    total += entry.weight;
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += entry.weight * entry.mean[k];
  }
  double squares = 0.0;
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const double own = static_cast<std::size_t>(sample.place(row)) == k ? sample.value(row) : 0.0;
    squares += (own - sums[k] / total) * (own - sums[k] / total);
  }
  // With two classes an rule_set holds only the first, and the second misses by as much.
  return sample.outcome().classes == 2 ? 2.0 * squares : squares;
}

// Adds the errors of these rows, as a share of a `total` weight. A size beyond the last rule_set
// gets that rule_set's.
void add_errors(const std::vector<RuleSet>& rule_sets, const Sample& sample, double total,
                Errors& errors, Job& job) {
  std::vector<double> sums;
  for (std::size_t size = 0; size < errors.squared.size(); ++size) {
    job.stop_if_asked();
    const RuleSet& rule_set = rule_sets[std::min(size, rule_sets.size() - 1)];
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      const double squares = squared_error(rule_set, sample, row, sums);
      errors.squared[size] += sample.weight(row) / total * squares;
      errors.absolute[size] += sample.weight(row) / total * std::sqrt(squares);
    }
  }
}

// One writing of all rule_sets, and the rows that it is tested on.
struct Trial {
  TrainingSet training;
  Sample test;
  std::vector<RuleSet> rule_sets;
};

// `copies_held(row)` says how many copies of each of the first `rows` are for testing.
template <typename CopiesHeld>
void add_trial(const Sample& sample, std::size_t rows, const CopiesHeld& copies_held, Job& job,
               std::vector<Trial>& trials) {
  std::vector<double> train_weights;
  std::vector<double> test_weights;
  for (std::size_t row = 0; row < rows; ++row) {
    const double held = copies_held(row);
    test_weights.push_back(held * sample.copy_weight(row));
    train_weights.push_back((sample.copies(row) - held) * sample.copy_weight(row));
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
  const auto spare = [&](std::size_t row) { return row < used ? 0.0 : sample.copies(row); };
  add_trial(sample, std::min(sample.rows(), 2 * most), spare, job, trials);
  if (trials[0].test.rows() >= kEnoughHeldOut) return trials;
  for (std::size_t fold = 0; fold < kFolds && fold * used < kEnoughHeldOut * kFolds; ++fold) {
    // A row's copies are dealt to the folds in turn.
    const auto dealt = [&](std::size_t row) {
      return std::floor((sample.copies(row) + static_cast<double>((row + fold) % kFolds)) / kFolds);
    };
    add_trial(sample, used, dealt, job, trials);
  }
  return trials;
}

// Conditions are put in the order of their features' worth to the book, which reads best and is
// the order in which they are credited.
void store_path(const std::vector<RuleSet>& rule_sets, const Sample& sample, RulebookPath& path) {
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
    for (Entry entry : rule_set) {
      std::sort(entry.conditions.begin(), entry.conditions.end(),
                [&](const Condition& a, const Condition& b) {
                  return std::pair(-uses[a.feature], a.feature) <
                         std::pair(-uses[b.feature], b.feature);
                });
      int rule = 0;
      for (const Condition& condition : entry.conditions) rule = builder.add(rule, condition);
      path.rules.back().push_back(rule);
      path.weights.back().push_back(entry.weight / rule_set[0].weight);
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
  store_path(kept.rule_sets, sample, path);
  const std::vector<double> zeros(kept.rule_sets.size(), 0.0);
  path.train = path.held = {zeros, zeros};
  const Sample& train = kept.training.sample();
  add_errors(kept.rule_sets, train, train.total(), path.train, job);
  double tested = 0.0;
  for (const Trial& trial : trials) tested += trial.test.total();
  for (const Trial& trial : trials) add_errors(trial.rule_sets, trial.test, tested, path.held, job);
  return path;
}

}  // namespace legible::awe
