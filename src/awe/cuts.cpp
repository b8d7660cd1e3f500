#include "awe/cuts.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/random.h"

namespace legible::awe {

namespace {

// Gains and distances closer than this, relatively, are ties.
constexpr double kTie = 1e-10;

// Position i lies just below the i-th distinct value, counting from 0.
using Positions = std::vector<std::size_t>;

// A feature's distinct values in order, with running totals of the rows below each position.
class Ladder {
 public:
  Ladder(Span<double> values, const Target& target)
      : dimensions_(target.outcome.dimensions()), counts_(1, 0.0), sums_(dimensions_, 0.0) {
    std::vector<std::pair<double, int>> sorted;
    sorted.reserve(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isnan(values[i])) sorted.emplace_back(values[i], static_cast<int>(i));
    }
    std::sort(sorted.begin(), sorted.end());
    for (const auto& [value, row] : sorted) {
      if (values_.empty() || value != values_.back()) add_rung(value);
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
  void add_rung(double value) {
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

Positions every_position(const Ladder& ladder) {
  Positions positions(std::max<std::size_t>(ladder.size(), 1) - 1);
  std::iota(positions.begin(), positions.end(), 1);
  return positions;
}

Positions quantile_cuts(const Ladder& ladder, std::size_t bins) {
  Positions cuts;
  for (std::size_t last = 0; bins > 1 && last + 1 < ladder.size(); --bins) {
    const double done = ladder.below(last);
    last = ladder.nearest(done + (ladder.total() - done) / static_cast<double>(bins), last);
    cuts.push_back(last);
  }
  return cuts;
}

// Greedily takes the best of the ascending `candidates`.
Positions supervised_cuts(const Ladder& ladder, std::size_t bins, const Positions& candidates) {
  const double least = std::max(5.0, std::ceil(std::sqrt(ladder.total()) * (1.0 - kTie)));
  Positions edges = {0, ladder.size()};
  while (edges.size() <= bins) {
    double best_gain = ladder.negligible_gain();
    std::size_t best = 0;
    std::size_t interval = 0;
    for (const std::size_t cut : candidates) {
      while (cut >= edges[interval + 1]) ++interval;
      const std::size_t from = edges[interval];
      const std::size_t to = edges[interval + 1];
      const double smaller =
          std::min(ladder.below(cut) - ladder.below(from), ladder.below(to) - ladder.below(cut));
      if (!has_enough(smaller, least)) continue;
      const double gain = ladder.gain(from, cut, to);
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

// One position from each of `count` equal slices of the rows, without repeats.
Positions scattered_positions(const Ladder& ladder, std::size_t count, Random& random) {
  Positions positions;
  for (std::size_t slice = 0; slice < count; ++slice) {
    const double share =
        (static_cast<double>(slice) + random.uniform()) / static_cast<double>(count);
    positions.push_back(ladder.nearest(share * ladder.total(), 0));
  }
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  return positions;
}

Positions best_cuts(const Ladder& ladder, const CutSettings& settings) {
  if (ladder.size() <= settings.bins) return every_position(ladder);
  return settings.supervised ? supervised_cuts(ladder, settings.bins, every_position(ladder))
                             : quantile_cuts(ladder, settings.bins);
}

// From 2 bins up to the most. Supervised cuts are the best of a few random ones, and of more as
// the rows grow and the best cut becomes trustworthy.
Positions varied_cuts(const Ladder& ladder, const CutSettings& settings, Random& random) {
  const std::size_t bins = 2 + random.below(settings.bins - 1);
  if (ladder.size() <= bins) return every_position(ladder);
  if (!settings.supervised) return scattered_positions(ladder, bins - 1, random);
  const double per_cut = std::clamp(0.15 * std::sqrt(ladder.total()), 3.0, 200.0);
  const auto candidates = static_cast<std::size_t>(per_cut * static_cast<double>(bins - 1));
  return supervised_cuts(ladder, bins, scattered_positions(ladder, candidates, random));
}

}  // namespace

std::vector<std::vector<Gap>> find_cuts(Span<double> values, std::size_t feature,
                                        const Target& target, const CutSettings& settings) {
  const Ladder ladder(values, target);
  std::vector<std::vector<Gap>> gaps(settings.graphs);
  for (std::size_t graph = 0; graph < settings.graphs; ++graph) {
    Random random(0, graph, feature);
    const Positions cuts =
        settings.graphs == 1 ? best_cuts(ladder, settings) : varied_cuts(ladder, settings, random);
    for (const std::size_t cut : cuts) gaps[graph].push_back(ladder.gap(cut));
  }
  return gaps;
}

}  // namespace legible::awe
