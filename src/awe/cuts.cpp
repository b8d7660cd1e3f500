#include "awe/cuts.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace legible::awe {

namespace {

// Gains and distances closer than this, relatively, are ties.
constexpr double kTie = 1e-10;

// Position i lies just below the i-th distinct value, counting from 0.
using Positions = std::vector<std::size_t>;

// A feature's distinct values in order, with running totals of the rows below each position.
class SortedValues {
 public:
  SortedValues(Span<double> values, const Target& target)
      : dimensions_(target.outcome.dimensions()), counts_(1, 0.0), sums_(dimensions_, 0.0) {
    std::vector<std::pair<double, int>> sorted;
    sorted.reserve(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isnan(values[i])) sorted.emplace_back(values[i], static_cast<int>(i));
    }
    std::sort(sorted.begin(), sorted.end());
    for (const auto& [value, row] : sorted) {
      if (values_.empty() || value != values_.back()) add_value(value);
      const double weight = target.weights[row];
      double* const sums = &sums_[sums_.size() - dimensions_];
      counts_.back() += weight;
      if (target.outcome.regression()) {
        const double centred = target.responses[row] - target.responses[sorted[0].second];
        sums[0] += weight * centred;
        scale_ += weight * centred * centred;
      } else {
        sums[target.labels[row] - 1] += weight;
        scale_ += weight;
      }
    }
  }

  std::size_t size() const { return values_.size(); }
  double total() const { return counts_.back(); }
  double below(std::size_t position) const { return counts_[position]; }
  double negligible_gain() const { return 1e-20 * scale_; }
  Gap gap(std::size_t position) const { return {values_[position - 1], values_[position]}; }

  // The inner position whose running count is nearest to `count`, and above `after`.
  std::size_t nearest(double count, std::size_t after) const {
    const auto first = counts_.begin() + static_cast<std::ptrdiff_t>(after + 1);
    auto found = std::lower_bound(first, counts_.end() - 2, count);
    if (found != first && count - found[-1] <= *found - count + kTie * total()) --found;
    return found - counts_.begin();
  }

  double gain(std::size_t from, std::size_t cut, std::size_t to) const {
    const double left = counts_[cut] - counts_[from];
    const double right = counts_[to] - counts_[cut];
    double distance = 0.0;
    for (std::size_t k = 0; k < dimensions_; ++k) {
      const double middle = sums_[cut * dimensions_ + k];
      const double difference = (middle - sums_[from * dimensions_ + k]) / left -
                                (sums_[to * dimensions_ + k] - middle) / right;
      distance += difference * difference;
    }
    return distance * left * right / (left + right);
  }

 private:
  void add_value(double value) {
    values_.push_back(value);
    counts_.push_back(total());
    for (std::size_t k = 0; k < dimensions_; ++k) {
      const double running = sums_[sums_.size() - dimensions_];
      sums_.push_back(running);
    }
  }

  std::size_t dimensions_;
  double scale_ = 0.0;
  std::vector<double> values_;
  std::vector<double> counts_;
  std::vector<double> sums_;
};

Positions every_position(const SortedValues& sorted) {
  Positions positions(std::max<std::size_t>(sorted.size(), 1) - 1);
  std::iota(positions.begin(), positions.end(), 1);
  return positions;
}

Positions quantile_cuts(const SortedValues& sorted, std::size_t bins) {
  Positions cuts;
  for (std::size_t last = 0; bins > 1 && last + 1 < sorted.size(); --bins) {
    const double done = sorted.below(last);
    last = sorted.nearest(done + (sorted.total() - done) / static_cast<double>(bins), last);
    cuts.push_back(last);
  }
  return cuts;
}

// The cuts on both sides of at most `count` values that are far more frequent than a neighbour, as
// a code or a default is.
Positions cuts_around_spikes(const SortedValues& sorted, std::size_t count) {
  const auto rows_at = [&](std::size_t value) {
    return sorted.below(value + 1) - sorted.below(value);
  };
  const double least = std::max(10.0, 0.005 * sorted.total());
  std::vector<std::pair<double, std::size_t>> spikes;
  for (std::size_t value = 0; value < sorted.size(); ++value) {
    if (!has_enough(rows_at(value), least)) continue;
    const double before = rows_at(value > 0 ? value - 1 : 1);
    const double after = rows_at(value + 1 < sorted.size() ? value + 1 : value - 1);
    if (has_enough(rows_at(value), std::min(4.0 * std::min(before, after), 10.0 * least))) {
      spikes.emplace_back(-std::round(rows_at(value) / sorted.total() / kTie), value);
    }
  }
  std::sort(spikes.begin(), spikes.end());
  Positions cuts;
  for (std::size_t at = 0; at < std::min(count, spikes.size()); ++at) {
    if (spikes[at].second > 0) cuts.push_back(spikes[at].second);
    if (spikes[at].second + 1 < sorted.size()) cuts.push_back(spikes[at].second + 1);
  }
  return cuts;
}

// Those cuts, and as many quantiles as there is room for.
Positions isolating_cuts(const SortedValues& sorted, std::size_t bins) {
  const Positions around = cuts_around_spikes(sorted, bins / 4);
  for (std::size_t even = bins;; --even) {
    Positions cuts = quantile_cuts(sorted, even);
    cuts.insert(cuts.end(), around.begin(), around.end());
    std::sort(cuts.begin(), cuts.end());
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    if (cuts.size() < bins) return cuts;
  }
}

// Greedily takes the cuts that lower the squared error most.
Positions supervised_cuts(const SortedValues& sorted, std::size_t bins) {
  const double least = std::max(5.0, std::ceil(std::sqrt(sorted.total()) * (1.0 - kTie)));
  Positions edges = {0, sorted.size()};
  while (edges.size() <= bins) {
    double best_gain = sorted.negligible_gain();
    std::size_t best = 0;
    std::size_t interval = 0;
    for (std::size_t cut = 1; cut < sorted.size(); ++cut) {
      while (cut >= edges[interval + 1]) ++interval;
      const std::size_t from = edges[interval];
      const std::size_t to = edges[interval + 1];
      const double smaller =
          std::min(sorted.below(cut) - sorted.below(from), sorted.below(to) - sorted.below(cut));
      if (!has_enough(smaller, least)) continue;
      const double gain = sorted.gain(from, cut, to);
      if (gain > best_gain * (1.0 + kTie)) {
        best_gain = gain;
        best = cut;
      }
    }
    if (best == 0) break;
    edges.insert(std::upper_bound(edges.begin(), edges.end(), best), best);
  }
  return {edges.begin() + 1, edges.end() - 1};
}

}  // namespace

std::vector<Gap> find_cuts(Span<double> values, const Target& target, const CutSettings& settings) {
  const SortedValues sorted(values, target);
  const Positions cuts = sorted.size() <= settings.bins ? every_position(sorted)
                         : settings.supervised          ? supervised_cuts(sorted, settings.bins)
                         : settings.isolate             ? isolating_cuts(sorted, settings.bins)
                                                        : quantile_cuts(sorted, settings.bins);
  std::vector<Gap> gaps;
  for (const std::size_t cut : cuts) gaps.push_back(sorted.gap(cut));
  return gaps;
}

}  // namespace legible::awe
