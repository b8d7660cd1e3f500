#include "awe/pool/sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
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

using KeyedRows = std::vector<std::pair<std::uint64_t, std::size_t>>;

// Makes the keys of equal rows differ between clusters, by what each cluster holds.
void add_cluster_keys(Span<int> clusters, KeyedRows& order) {
  std::vector<std::pair<int, std::uint64_t>> distinct;
  distinct.reserve(order.size());
  for (const auto& [key, row] : order) distinct.emplace_back(clusters[row], key);
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  std::vector<std::uint64_t> contents(order.size() + 1, 0);
  for (const auto& [cluster, key] : distinct) contents[cluster] += key;
  // Clusters with the same contents stay apart.
  std::unordered_map<std::uint64_t, std::uint64_t> seen;
  for (std::uint64_t& content : contents) content = hash_combine(content, seen[content]++);
  for (auto& [key, row] : order) key = hash_combine(key, contents[clusters[row]]);
}

}  // namespace

Sample::Sample(const Table& table, const Cuts& cuts, const Target& target,
               const Dependence& dependence)
    : outcome_(target.outcome), bins_(count_bins(table, cuts)) {
  for (const Column& column : table.columns) numeric_.push_back(column.numeric);
  const Binned binned(table, cuts);
  const std::vector<int> ranks = rank_outcomes(target);
  KeyedRows order(table.rows);
  for (std::size_t i = 0; i < table.rows; ++i) {
    std::uint64_t key = hash_combine(1, ranks[i]);
    for (std::size_t j = 0; j < features(); ++j) key = hash_combine(key, binned.row(i)[j]);
    order[i] = {key, i};
  }
  const Span<int> clusters = dependence.clusters;
  if (!clusters.empty()) add_cluster_keys(clusters, order);
  std::sort(order.begin(), order.end());
  std::vector<int> renumbered(clusters.size() + 1, -1);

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
      copies_.push_back(0.0);
      if (!clusters.empty()) {
        int& number = renumbered[clusters[i]];
        if (number < 0) number = static_cast<int>(cluster_count_++);
        clusters_.push_back(number);
      }
    }
    weights_.back() += target.weights[i];
    copies_.back() += dependence.observations[i];
  }
  for (double& copies : copies_) copies = clustered() ? 1.0 : std::max(1.0, std::round(copies));
}

Sample::Sample(const Sample& whole, Span<double> weights)
    : outcome_(whole.outcome_),
      bins_(whole.bins_),
      numeric_(whole.numeric_),
      cluster_count_(whole.cluster_count_),
      scale_(whole.scale_) {
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0.0) continue;
    codes_.insert(codes_.end(), whole.row(i).begin(), whole.row(i).end());
    places_.push_back(whole.place(i));
    values_.push_back(whole.value(i));
    copies_.push_back(std::max(1.0, std::round(weights[i] / whole.copy_weight(i))));
    if (whole.clustered()) clusters_.push_back(whole.cluster(i));
    total_ += weights_.emplace_back(weights[i]);
  }
}

// A row's copies are dealt to the folds in turn.
double Sample::held_weight(std::size_t row, std::size_t fold, std::size_t folds) const {
  const auto turn = static_cast<double>((fold + folds - first_fold(row, folds)) % folds);
  const double held = std::ceil((copies(row) - turn) / static_cast<double>(folds));
  return held == copies(row) ? weight(row) : std::max(held, 0.0) * copy_weight(row);
}

Sample::Draw Sample::draw(std::size_t row, std::size_t stream, double share) const {
  constexpr int kMostDrawnSingly = 12;
  Random random(stream, unit(row));
  const bool first = random.chance(share);
  if (copies(row) == 1.0) return {first ? weights_[row] : 0.0, first};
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

std::vector<double> count_in_bins(const Sample& sample, std::size_t feature, std::size_t rows) {
  std::vector<double> counts(sample.bins(feature) + 1, 0.5);
  for (std::size_t row = 0; row < rows; ++row)
    counts[sample.row(row)[feature]] += sample.weight(row);
  return counts;
}

std::vector<double> normal_scores(const std::vector<double>& counts) {
  const double total = std::accumulate(counts.begin() + 1, counts.end(), 0.0);
  std::vector<double> scores = {0.0};
  double below = 0.0;
  for (std::size_t bin = 1; bin < counts.size(); below += counts[bin++]) {
    const double middle = below + counts[bin] / 2.0;
    scores.push_back(std::log(middle / (total - middle)) / 1.7);
  }
  return scores;
}

}  // namespace legible::awe
