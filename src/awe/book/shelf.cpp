#include "awe/book/shelf.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/pool/harvest.h"

namespace legible::awe {

namespace {

// The summed squared error of each edition.
std::vector<double> errors_of(const std::vector<Edition>& editions, const Sample& sample,
                              const std::vector<DrawnRow>& rows, Job& job) {
  // With two classes the editions hold only the first, and the second misses by as much.
  const double factor = sample.outcome().classes == 2 ? 2.0 : 1.0;
  std::vector<double> errors;
  std::vector<double> sums;
  for (const Edition& edition : editions) {
    job.stop_if_asked();
    double& error = errors.emplace_back(0.0);
    for (const DrawnRow& row : rows) {
      sums.assign(edition[0].mean.size(), 0.0);
      double total = 0.0;
      for (const Entry& entry : edition) {
        if (!meets_all(entry.conditions, sample.row(row.row))) continue;
        total += entry.weight;
        for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += entry.weight * entry.mean[k];
      }
      for (std::size_t k = 0; k < sums.size(); ++k) {
        const double own = static_cast<std::size_t>(row.place) == k ? sample.value(row.row) : 0.0;
        error += factor * row.weight * (own - sums[k] / total) * (own - sums[k] / total);
      }
    }
  }
  return errors;
}

double weight_of(const std::vector<DrawnRow>& rows) {
  double weight = 0.0;
  for (const DrawnRow& row : rows) weight += row.weight;
  return weight;
}

// One writing of all editions, and the rows that it is tested on.
struct Trial {
  std::vector<DrawnRow> train;
  std::vector<DrawnRow> test;
  std::vector<Edition> editions;
  std::vector<double> errors;
};

void deal(const Sample& sample, std::size_t row, double weight, std::vector<DrawnRow>& rows) {
  if (weight <= 1e-9 * sample.weight(row)) return;
  rows.push_back({static_cast<int>(row), sample.place(row), weight, weight * sample.value(row)});
}

// The first trial is the one that is kept. With rows to spare it is tested on those. Otherwise
// further trials each hold out a fifth of the rows, and the fewer the rows, the more such trials.
std::vector<Trial> plan_trials(const Sample& sample) {
  constexpr std::size_t kFolds = 5;
  constexpr std::size_t kEnoughHeldOut = 1500;
  const std::size_t most =
      std::max<std::size_t>(2000, 84000 / std::max<std::size_t>(sample.outcome().classes, 7));
  const std::size_t used = std::min(sample.rows(), most);
  std::vector<Trial> trials(1);
  for (std::size_t row = 0; row < std::min(sample.rows(), 2 * most); ++row) {
    deal(sample, row, sample.weight(row), row < used ? trials[0].train : trials[0].test);
  }
  if (trials[0].test.size() >= kEnoughHeldOut) return trials;
  for (std::size_t fold = 0; fold < kFolds && fold * used < kEnoughHeldOut * kFolds; ++fold) {
    Trial trial;
    for (std::size_t row = 0; row < used; ++row) {
      // A row's copies are dealt to the folds in turn.
      const auto turn = static_cast<double>((row + fold) % kFolds);
      const double held =
          std::floor((sample.copies(row) + turn) / kFolds) * sample.copy_weight(row);
      deal(sample, row, held, trial.test);
      deal(sample, row, sample.weight(row) - held, trial.train);
    }
    if (!trial.train.empty()) trials.push_back(std::move(trial));
  }
  return trials;
}

// Conditions are put in the order of their features' worth to the book, which reads best and is
// the order in which they are credited.
void shelve(const std::vector<Edition>& editions, const Sample& sample, Shelf& shelf) {
  std::vector<double> uses(sample.features(), 0.0);
  for (const Edition& edition : editions) {
    for (const Entry& entry : edition) {
      for (const Condition& condition : entry.conditions) {
        uses[condition.feature] +=
            1.0 / static_cast<double>(edition.size() * edition.size() * entry.conditions.size());
      }
    }
  }
  Harvest harvest(sample.outcome());
  for (const Edition& edition : editions) {
    shelf.rules.emplace_back();
    shelf.weights.emplace_back();
    for (Entry entry : edition) {
      std::sort(entry.conditions.begin(), entry.conditions.end(),
                [&](const Condition& a, const Condition& b) {
                  return std::pair(-uses[a.feature], a.feature) <
                         std::pair(-uses[b.feature], b.feature);
                });
      int rule = 0;
      for (const Condition& condition : entry.conditions) rule = harvest.add(rule, condition);
      shelf.rules.back().push_back(rule);
      shelf.weights.back().push_back(entry.weight / edition[0].weight);
    }
  }
  shelf.pool = std::move(harvest.pool());
}

}  // namespace

Shelf fill_shelf(const Sample& sample, const BookSettings& settings, Job& job) {
  std::vector<Trial> trials = plan_trials(sample);
  job.for_each(trials.size(), [&](std::size_t index, std::size_t) {
    Trial& trial = trials[index];
    trial.editions = write_editions(sample, trial.train, settings, job);
    trial.errors = errors_of(trial.editions, sample, trial.test, job);
  });
  Shelf shelf;
  const Trial& kept = trials[0];
  shelve(kept.editions, sample, shelf);
  shelf.train_errors = errors_of(kept.editions, sample, kept.train, job);
  for (double& error : shelf.train_errors) error /= weight_of(kept.train);
  double tested = 0.0;
  for (const Trial& trial : trials) tested += weight_of(trial.test);
  shelf.held_errors.assign(kept.editions.size(), 0.0);
  for (const Trial& trial : trials) {
    for (std::size_t size = 0; size < kept.editions.size() && tested > 0.0; ++size) {
      shelf.held_errors[size] += trial.errors[std::min(size, trial.errors.size() - 1)] / tested;
    }
  }
  return shelf;
}

}  // namespace legible::awe
