#include "awe/pool/sample.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/moments.h"
#include "support/random.h"

namespace legible::awe {

namespace {

// Labels, or the places of the responses among their distinct values, which no scaling changes.
std::vector<int> rank_outcomes(const Target& target) {
  if (!target.outcome.regression()) return {target.labels.begin(), target.labels.end()};
  std::vector<double> distinct(target.responses.begin(), target.responses.end());
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  std::vector<int> ranks;
  for (const double response : target.responses) {
    const auto found = std::lower_bound(distinct.begin(), distinct.end(), response);
    ranks.push_back(static_cast<int>(found - distinct.begin()));
  }
  return ranks;
}

}  // namespace

Sample::Sample(const Table& table, const Cuts& cuts, const Target& target)
    : outcome_(target.outcome), bins_(count_bins(table, cuts)) {
  for (const Column& column : table.columns) numeric_.push_back(column.numeric);
  const Binned binned(table, cuts);
  const std::vector<int> ranks = rank_outcomes(target);
  std::vector<std::pair<std::uint64_t, std::size_t>> order(table.rows);
  for (std::size_t i = 0; i < table.rows; ++i) {
    std::uint64_t key = hash_combine(1, ranks[i]);
    for (std::size_t j = 0; j < features(); ++j) key = hash_combine(key, binned.row(i)[j]);
    order[i] = {key, i};
  }
  std::sort(order.begin(), order.end());

  const bool regression = outcome_.regression();
  const std::vector<double> all = total_stats(target);
  total_ = outcome_.count(all.data());
  if (regression && all[kSquares] > 0.0) scale_ = std::sqrt(all[kSquares] / total_);
  for (std::size_t at = 0; at < order.size(); ++at) {
    const std::size_t i = order[at].second;
    if (at == 0 || order[at].first != order[at - 1].first) {
      codes_.insert(codes_.end(), binned.row(i), binned.row(i) + features());
      places_.push_back(regression ? 0 : target.labels[i] - 1);
      values_.push_back(regression ? (target.responses[i] - all[kMean]) / scale_ : 1.0);
      weights_.push_back(0.0);
    }
    weights_.back() += target.weights[i];
  }
}

Sample::Sample(const Sample& whole, Span<double> weights)
    : outcome_(whole.outcome_), bins_(whole.bins_), numeric_(whole.numeric_), scale_(whole.scale_) {
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0.0) continue;
    codes_.insert(codes_.end(), whole.row(i).begin(), whole.row(i).end());
    places_.push_back(whole.place(i));
    values_.push_back(whole.value(i));
    total_ += weights_.emplace_back(weights[i]);
  }
}

double Sample::copies(std::size_t row) const {
  return std::max(1.0, std::floor(weights_[row] + 0.49));
}

Sample::Draw Sample::draw(std::size_t row, std::size_t stream, double share) const {
  constexpr int kMostDrawnSingly = 12;
  Random random(stream, row);
  const bool first = random.chance(share);
  if (weights_[row] <= 1.0) return {first ? weights_[row] : 0.0, first};
  const double others = copies(row) - 1.0;
  double drawn = 0.0;
  if (others > kMostDrawnSingly) {
    const double spread = std::sqrt(others * share * (1.0 - share));
    drawn = std::clamp(std::round(others * share + spread * random.bell()), 0.0, others);
  } else {
    for (int copy = 0; copy < static_cast<int>(others); ++copy)
      drawn += random.chance(share) ? 1 : 0;
  }
  return {(drawn + (first ? 1.0 : 0.0)) * copy_weight(row), first};
}

}  // namespace legible::awe
