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
      log_contexts_(sample.features(), 0.0) {
  const double conditions = kMostDistinctCuts * static_cast<double>(sample.features());
  for (int feature = 0; feature < static_cast<int>(sample.features()); ++feature) {
    if (!matters_alone(feature)) log_contexts_[feature] = std::log(conditions * conditions / 2.0);
  }
}

// Whether one of its levels, one of its cuts or its being missing passes with room to spare.
bool SignificanceTest::matters_alone(int feature) const {
  constexpr double kRoom = 3.0;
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
  const double needed =
      kRoom + threshold(numeric ? Condition{feature, Test::kRange, 1.0, kInfinity, {}}
                                : Condition{feature, Test::kAmong, -kInfinity, kInfinity, {1.0}});
  for (std::size_t at = 0; at < sums.size(); at += width) {
    for (std::size_t k = 0; numeric && at > width && k < width; ++k)
      sums[at + k] += sums[at + k - width];
    if (statistic(&sums[at], all.data(), squares) > needed) return true;
  }
  return false;
}

void SignificanceTest::add_row(std::size_t row, double* sums) const {
  sums[0] += sample_.weight(row);
  const auto place = static_cast<std::size_t>(sample_.place(row));
  if (place < dimensions_) sums[1 + place] += sample_.weight(row) * sample_.value(row);
}

double SignificanceTest::threshold(const Condition& condition) const {
  const auto bins = static_cast<double>(sample_.bins(condition.feature));
  double log_tries =
      std::log(static_cast<double>(sample_.features())) + log_contexts_[condition.feature];
  if (condition.test == Test::kAmong) {
    const auto listed = static_cast<double>(condition.values.size());
    for (std::size_t at = 0; at < condition.values.size() && bins > 2.0; ++at) {
      log_tries += std::log((bins - static_cast<double>(at)) / (listed - static_cast<double>(at)));
    }
  } else if (std::isfinite(condition.lower) && std::isfinite(condition.upper)) {
    log_tries += std::log(bins);
  } else if (std::isfinite(condition.lower) || std::isfinite(condition.upper)) {
    log_tries += std::log(std::min(bins - 1.0, kMostDistinctCuts));
  }
  // The largest of n such statistics in noise is about 2 log(n) - 2. The floor allows for the
  // many rules that a condition is tried in.
  return std::max(7.5, 2.0 * log_tries - 2.0);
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
  constexpr double kPerClass = 2.0;
  return 2.0 * sum - kPerClass * std::max(freedom - 1.0, 0.0);
}

bool SignificanceTest::separates(const std::vector<int>& inside, const std::vector<int>& outside,
                                 double threshold) const {
  const std::array<const std::vector<int>*, 2> sides = {&inside, &outside};
  std::vector<double> some;
  std::vector<double> all(1 + dimensions_, 0.0);
  double squares = 0.0;
  for (const std::vector<int>* side : sides) {
    some = all;
    for (const int row : *side) {
      add_row(row, all.data());
      squares += sample_.weight(row) * sample_.value(row) * sample_.value(row);
    }
  }
  if (!has_enough(some[0], min_rows_) || !(statistic(some.data(), all.data(), squares) > threshold))
    return false;
  // The robust statistic cannot exceed the number of rows or events that it rests on, so it is
  // asked for less.
  constexpr double kRobustShare = 0.6;
  std::vector<double> by_cluster;
  for (std::size_t k = 0; k < dimensions_; ++k) {
    by_cluster.assign(sample_.cluster_count(), 0.0);
    double score = 0.0;
    double variance = 0.0;
    for (const std::vector<int>* side : sides) {
      const double centred = (side == &inside ? 1.0 : 0.0) - some[0] / all[0];
      for (const int row : *side) {
        const double term =
            sample_.weight(row) * centred * (sample_.target(row, k) - all[1 + k] / all[0]);
        score += term;
        if (sample_.clustered()) {
          by_cluster[sample_.cluster(row)] += term;
        } else {
          variance += term * term / sample_.copies(row);
        }
      }
    }
    for (const double total : by_cluster) variance += total * total;
    if (score * score > kRobustShare * threshold * variance * (1.0 + 1e-9)) return true;
  }
  return false;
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
  for (std::size_t row = 0; row < sample_.rows(); ++row) {
    std::size_t failed = parts.size();
    int failures = 0;
    for (std::size_t at = 0; at < parts.size() && failures < 2; ++at) {
      if (meets_bin(parts[at], sample_.row(row)[parts[at].feature])) continue;
      failed = at;
      ++failures;
    }
    if (failures < 2) rows[failed].push_back(static_cast<int>(row));
  }
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (!separates(rows.back(), rows[at], thresholds[at])) return false;
  }
  return true;
}

}  // namespace legible::awe
