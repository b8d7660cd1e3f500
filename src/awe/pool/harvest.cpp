#include "awe/pool/harvest.h"

#include <algorithm>

#include "awe/pool/matcher.h"

namespace legible::awe {

Harvest::Harvest(Outcome outcome) {
  pool_.outcome = outcome;
  rules_.insert(0);
}

int Harvest::add(int parent, const Condition& condition) {
  std::uint64_t key = key_of(condition);
  const auto [number, is_new_condition] = conditions_.insert(key);
  if (is_new_condition) {
    pool_.conditions.push_back(condition);
    condition_keys_.push_back(key);
  }
  list_conditions(pool_, parent, listed_);
  for (const int other : listed_) {
    if (pool_.conditions[other].feature != condition.feature) key += condition_keys_[other];
  }
  const auto [rule, is_new] = rules_.insert(key);
  if (is_new) {
    pool_.parent.push_back(parent);
    pool_.condition.push_back(number);
  }
  return rule;
}

std::vector<int> Harvest::add(const std::vector<Branch>& tree) {
  std::vector<int> rules = {0};
  for (const Branch& branch : tree) rules.push_back(add(rules[branch.parent], branch.condition));
  return rules;
}

std::vector<DrawnRow> draw_rows(const Sample& sample, std::size_t rows, std::size_t stream,
                                double share) {
  std::vector<DrawnRow> drawn;
  for (std::size_t row = 0; row < rows; ++row) {
    const double weight = sample.draw(row, stream, share).weight;
    if (weight == 0.0) continue;
    drawn.push_back({static_cast<int>(row), sample.place(row), weight, weight * sample.value(row)});
  }
  return drawn;
}

void count_sample(Pool& pool, const Sample& sample, std::size_t rows, Job& job) {
  const Matcher matcher(pool);
  Matcher::Scratch scratch;
  const std::size_t width = pool.outcome.width();
  const bool regression = pool.outcome.regression();
  pool.stats.assign(pool.size() * width, 0.0);
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % 256 == 0) job.stop_if_asked();
    const double weight = sample.weight(row);
    const double value = sample.value(row);
    for (const int rule : matcher.match(sample.row(row), scratch)) {
      double* const stats = &pool.stats[rule * width];
      stats[sample.place(row)] += weight;
      if (!regression) continue;
      stats[kMean] += weight * value;
      stats[kSquares] += weight * value * value;
    }
  }
  for (std::size_t rule = 0; regression && rule < pool.size(); ++rule) {
    double* const stats = &pool.stats[rule * width];
    if (stats[kCount] == 0.0) continue;
    stats[kMean] /= stats[kCount];
    stats[kSquares] = std::max(0.0, stats[kSquares] - stats[kCount] * stats[kMean] * stats[kMean]);
  }
}

}  // namespace legible::awe
