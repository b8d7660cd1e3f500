#include "awe/pool/builder.h"

#include <algorithm>
#include <array>

#include "awe/pool/rows_of_rules.h"

namespace legible::awe {

PoolBuilder::PoolBuilder(Outcome outcome) {
  pool_.outcome = outcome;
  rules_.insert(0);
}

int PoolBuilder::add(int parent, const Condition& condition) {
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

std::vector<int> PoolBuilder::add(const std::vector<Branch>& tree) {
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
  const std::size_t width = pool.outcome.width();
  pool.stats.assign(pool.size() * width, 0.0);
  // Sums for two classes fit in one register, so no row waits for the last one's store.
  using Pair = std::array<double, 2>;
  std::vector<Pair> pairs(pool.outcome.classes == 2 ? rows : 0, Pair{});
  for (std::size_t row = 0; row < pairs.size(); ++row)
    pairs[row][sample.place(row)] = sample.weight(row);
  visit_rows_of_rules(pool, sample, rows, job, [&](int rule, Span<int> meeting) {
    double* const stats = &pool.stats[rule * width];
    if (!pairs.empty()) {
      Pair sums{};
      for (const int row : meeting) sums = {sums[0] + pairs[row][0], sums[1] + pairs[row][1]};
      std::copy(sums.begin(), sums.end(), stats);
      return;
    }
    if (!pool.outcome.regression()) {
      for (const int row : meeting) stats[sample.place(row)] += sample.weight(row);
      return;
    }
    double count = 0.0;
    double sum = 0.0;
    double squares = 0.0;
    for (const int row : meeting) {
      count += sample.weight(row);
      sum += sample.weight(row) * sample.value(row);
      squares += sample.weight(row) * sample.value(row) * sample.value(row);
    }
    if (count == 0.0) return;
    stats[kCount] = count;
    stats[kMean] = sum / count;
    stats[kSquares] = std::max(0.0, squares - sum * stats[kMean]);
  });
}

}  // namespace legible::awe
