#include "awe/rulebook/significance.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace legible::awe {

namespace {

// Neighbouring cuts select nearly the same rows, so they count as fewer tries.
constexpr double kMostDistinctCuts = 8.0;

double count_log_share(double count, double total) {
  return count > 1e-9 * total ? count * std::log(count / total) : 0.0;
}

}  // namespace

SignificanceTest::SignificanceTest(const Sample& sample, double min_rows)
    : sample_(sample),
      min_rows_(min_rows),
      dimensions_(sample.outcome().free_dimensions()),
      proven_(sample.features(), 0) {
  // Benjamini and Hochberg's rule: the more features clearly matter, the less the next one needs.
  constexpr double kRoom = 4.0;
  std::vector<double> evidence(sample.features());
  for (int feature = 0; feature < static_cast<int>(evidence.size()); ++feature)
    evidence[feature] = evidence_alone(feature);
  std::vector<double> ranked = evidence;
  std::sort(ranked.rbegin(), ranked.rend());
  const auto needed = [&](std::size_t rank) {
    return kRoom + 2.0 * std::log(static_cast<double>(ranked.size()) / static_cast<double>(rank));
  };
  std::size_t rank = ranked.size();
  while (rank > 1 && !(ranked[rank - 1] > needed(rank))) --rank;
  for (std::size_t j = 0; j < evidence.size(); ++j)
    proven_[j] = static_cast<char>(evidence[j] > needed(rank));
}

void SignificanceTest::accept(const Conditions& conditions) {
  for (const Condition& condition : conditions) proven_[condition.feature] = 1;
}

// The best statistic of one of its levels, one of its cuts, its being missing or a trend over its
// bins, less what the number of tries accounts for.
double SignificanceTest::evidence_alone(int feature) const {
  const std::size_t width = 1 + dimensions_;
  std::vector<double> sums((sample_.bins(feature) + 1) * width, 0.0);
  std::vector<double> all(width, 0.0);
  double squares = 0.0;
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    add_row(row, &sums[sample_.row(row)[feature] * width]);
    add_row(row, all.data());
    squares += sample_.weight(row) * sample_.value(row) * sample_.value(row);
  }
  const bool numeric = sample_.numeric(feature);
  double best = 0.0;
  for (std::size_t at = 0; at < sums.size(); at += width) {
    for (std::size_t k = 0; numeric && at > width && k < width; ++k)
      sums[at + k] += sums[at + k - width];
    best = std::max(best, statistic(&sums[at], all.data(), squares));
  }
  const double tries = sample_.bins(feature) - 1.0;
  best -= 2.0 * std::log(std::max(1.0, numeric ? std::min(tries, 2.0 * kMostDistinctCuts) : tries));
  return numeric ? std::max(best, trend(feature)) : best;
}

// The robust score statistic of a line through the bins, for the dimension where it is largest.
double SignificanceTest::trend(int feature) const {
  std::vector<int> rows;
  std::vector<double> bins;
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    if (sample_.row(row)[feature] == kMissing) continue;
    rows.push_back(static_cast<int>(row));
    bins.push_back(sample_.row(row)[feature]);
  }
  return robust_statistic(rows, bins) - 2.0 * std::log(static_cast<double>(dimensions_));
}

void SignificanceTest::add_row(std::size_t row, double* sums) const {
  sums[0] += sample_.weight(row);
  const auto place = static_cast<std::size_t>(sample_.place(row));
  if (place < dimensions_) sums[1 + place] += sample_.weight(row) * sample_.value(row);
}

// Of the number of conditions of this form on its feature.
double SignificanceTest::log_tries(const Condition& condition) const {
  const auto bins = static_cast<double>(sample_.bins(condition.feature));
  if (condition.test == Test::kAmong) {
    const auto listed = static_cast<double>(condition.values.size());
    double sum = 0.0;
    for (std::size_t at = 0; at < condition.values.size() && bins > 2.0; ++at)
      sum += std::log((bins - static_cast<double>(at)) / (listed - static_cast<double>(at)));
    return sum;
  }
  const bool has_lower = std::isfinite(condition.lower);
  const bool has_upper = std::isfinite(condition.upper);
  if (has_lower && has_upper) return std::log(bins * bins / 2.0);
  return has_lower || has_upper ? std::log(std::clamp(bins - 1.0, 1.0, kMostDistinctCuts)) : 0.0;
}

double SignificanceTest::threshold(const Condition& condition) const {
  const auto features = static_cast<double>(sample_.features());
  // Contexts overlap, so they count as fewer than all pairs of conditions.
  const double contexts = std::pow(kMostDistinctCuts * features, 1.4) / 2.0;
  const double unproven = proven_[condition.feature] != 0 ? 0.0 : std::log(features * contexts);
  return std::max(2.0, 2.0 * (log_tries(condition) + unproven) - 2.0);
}

double SignificanceTest::statistic(const double* some, const double* all, double squares) const {
  const double others = all[0] - some[0];
  if (!(others > 1e-9 * all[0] && some[0] > 0.0)) return 0.0;
  if (sample_.outcome().regression()) {
    const double shift = some[1] - all[1] * some[0] / all[0];
    const double total = squares - all[1] * all[1] / all[0];
    if (!(total > 1e-9 * all[0])) return 0.0;
    const double explained = shift * shift * all[0] / (some[0] * others * total);
    return -(all[0] - 2.0) * std::log(std::max(1.0 - explained, 1e-12));
  }
  double sum = 0.0;
  double freedom = -1.0;
  for (std::size_t k = 0; k < sample_.outcome().classes; ++k) {
    const double own = k < dimensions_ ? some[1 + k] : some[0] - some[1];
    const double both = k < dimensions_ ? all[1 + k] : all[0] - all[1];
    sum += count_log_share(own, some[0]) + count_log_share(both - own, others) -
           count_log_share(both, all[0]);
    if (both > 1e-9 * all[0]) freedom += 1.0;
  }
  // Each further class adds about this much to the best statistic in noise.
  constexpr double kPerClass = 2.5;
  return 2.0 * sum - kPerClass * std::max(freedom - 1.0, 0.0);
}

// The score statistic for the outcome's slope in the rows' `values`, in the dimension where it is
// largest. Its variance comes from the rows, or from their clusters.
double SignificanceTest::robust_statistic(Span<int> rows, Span<double> values) const {
  std::vector<double> all(1 + dimensions_, 0.0);
  double sum = 0.0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    add_row(rows[at], all.data());
    sum += sample_.weight(rows[at]) * values[at];
  }
  double best = 0.0;
  for (std::size_t k = 0; k < dimensions_; ++k) {
    std::vector<double> by_cluster(sample_.cluster_count(), 0.0);
    double score = 0.0;
    double variance = 1e-9;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const int row = rows[at];
      const double term = sample_.weight(row) * (values[at] - sum / all[0]) *
                          (sample_.target(row, k) - all[1 + k] / all[0]);
      score += term;
      if (sample_.clustered()) {
        by_cluster[sample_.cluster(row)] += term;
      } else {
        variance += term * term / sample_.copies(row);
      }
    }
    for (const double total : by_cluster) variance += total * total;
    best = std::max(best, score * score / variance);
  }
  return best;
}

bool SignificanceTest::separates(const std::vector<int>& inside, std::vector<int> rows,
                                 double threshold) const {
  std::vector<double> is_inside(rows.size(), 0.0);
  rows.insert(rows.end(), inside.begin(), inside.end());
  is_inside.resize(rows.size(), 1.0);
  std::vector<double> some(1 + dimensions_, 0.0);
  std::vector<double> all = some;
  double squares = 0.0;
  for (const int row : inside) add_row(row, some.data());
  for (const int row : rows) {
    add_row(row, all.data());
    squares += sample_.weight(row) * sample_.value(row) * sample_.value(row);
  }
  // The robust statistic cannot exceed the number of rows or events that it rests on, so it is
  // asked for less.
  constexpr double kRobustShare = 0.6;
  return has_enough(some[0], min_rows_) &&
         statistic(some.data(), all.data(), squares) > threshold &&
         robust_statistic(rows, is_inside) > kRobustShare * threshold;
}

bool SignificanceTest::passes(const Conditions& conditions) const {
  Conditions parts;
  std::vector<double> thresholds;
  for (const Condition& condition : conditions) {
    parts.push_back(condition);
    if (std::isfinite(condition.lower) && std::isfinite(condition.upper)) {
      parts.back().lower = -kInfinity;
      parts.emplace_back(condition).upper = kInfinity;
    }
    thresholds.resize(parts.size(), threshold(condition));
  }
  // The rows that fail each part alone, and last those that fail none.
  std::vector<std::vector<int>> rows(parts.size() + 1);
  std::vector<int> others;
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    std::size_t failed = parts.size();
    int failures = 0;
    for (std::size_t at = 0; at < parts.size() && failures < 2; ++at) {
      if (meets_bin(parts[at], sample_.row(row)[parts[at].feature])) continue;
      failed = at;
      ++failures;
    }
    if (failures < 2) rows[failed].push_back(static_cast<int>(row));
    if (failures > 0) others.push_back(static_cast<int>(row));
  }
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (!separates(rows.back(), rows[at], thresholds[at])) return false;
  }
  // Conditions that barely pass do not make a rule. One of them, or the whole, must be clear.
  constexpr double kClear = 7.5;
  const auto is_clear = [&](const std::vector<int>& outside) {
    return separates(rows.back(), outside, kClear);
  };
  return std::any_of(rows.begin(), rows.end() - 1, is_clear) || is_clear(others);
}

}  // namespace legible::awe
