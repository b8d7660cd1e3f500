#include "awe/ratios.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>

#include "awe/moments.h"

namespace legible::awe {

namespace {

// A column with fewer values is more likely a code or a grade than a measurement.
constexpr std::size_t kLeastDistinct = 11;
// Keeps one strong column from crowding the features with its near copies.
constexpr int kMostUses = 3;
// With many rows any gain is significant, but a ratio is harder to read than a column.
constexpr double kLeastImprovement = 1.1;

bool is_positive_measurement(const Column& column) {
  std::set<double> distinct;
  for (const double value : column.numbers) {
    if (value <= 0.0) return false;
    if (distinct.size() < kLeastDistinct && !std::isnan(value)) distinct.insert(value);
  }
  return distinct.size() == kLeastDistinct;
}

// How much of the outcome a variable explains, cut into groups of about equal size. A histogram
// places the cuts, since sorting the rows for every pair of columns would take too long.
class GroupScorer {
 public:
  GroupScorer(const Target& target, const std::vector<double>& all_stats)
      : target_(target),
        centre_(target.outcome.regression() ? all_stats[kMean] : 0.0),
        variance_(target.outcome.squares(all_stats.data()) /
                  target.outcome.count(all_stats.data())) {}

  // The gain in units of the outcome's variance, less what chance would give.
  double score(const std::vector<double>& values) {
    if (!fill_histogram(values)) return 0.0;
    const std::array<std::size_t, kSlots> group_of = group_slots();
    const std::size_t dimensions = target_.outcome.dimensions();
    std::array<double, kGroups> counts{};
    sums_.assign(kGroups * dimensions, 0.0);
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isnan(values[row])) continue;
      const std::size_t group = group_of[slot(values[row])];
      const double weight = target_.weights[row];
      counts[group] += weight;
      if (target_.outcome.regression()) {
        sums_[group] += weight * (target_.responses[row] - centre_);
      } else {
        sums_[group * dimensions + target_.labels[row] - 1] += weight;
      }
    }
    const auto is_filled = [](double count) { return count > 0.0; };
    const auto chance = std::count_if(counts.begin(), counts.end(), is_filled) - 1;
    return std::max(0.0, gain(counts) / variance_ - static_cast<double>(chance));
  }

 private:
  static constexpr std::size_t kGroups = 6;
  static constexpr std::size_t kSlots = 255;  // Odd, so that the mean is not on an edge.
  static constexpr double kSlotsPerDeviation = 40.0;
  static constexpr double kRounding = 1e-9;

  std::size_t slot(double value) const {
    const double place = (value - mean_) * slots_per_unit_ + 0.5 * kSlots;
    return static_cast<int>(std::min(std::max(place, 0.0), kSlots - 1.0));
  }

  // False if the values are constant, as is the ratio of one measurement in two units.
  bool fill_histogram(const std::vector<double>& values) {
    double origin = NAN;
    double total = 0.0;
    double sum = 0.0;
    double squares = 0.0;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isnan(values[row])) continue;
      if (total == 0.0) origin = values[row];
      const double offset = values[row] - origin;
      total += target_.weights[row];
      sum += target_.weights[row] * offset;
      squares += target_.weights[row] * offset * offset;
    }
    const double deviation = std::sqrt((squares - sum * (sum / total)) / total);
    if (!(deviation > kRounding)) return false;
    mean_ = origin + sum / total;
    slots_per_unit_ = kSlotsPerDeviation / deviation;
    histogram_.fill(0.0);
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!std::isnan(values[row])) histogram_[slot(values[row])] += target_.weights[row];
    }
    return true;
  }

  std::array<std::size_t, kSlots> group_slots() const {
    const double total = std::accumulate(histogram_.begin(), histogram_.end(), 0.0);
    std::array<std::size_t, kSlots> groups{};
    double below = 0.0;
    for (std::size_t at = 0; at < kSlots; ++at) {
      const double share = (below + 0.5 * histogram_[at]) / total + kRounding;
      groups[at] = std::min(kGroups - 1, static_cast<std::size_t>(share * kGroups));
      below += histogram_[at];
    }
    return groups;
  }

  double gain(const std::array<double, kGroups>& counts) const {
    const std::size_t dimensions = target_.outcome.dimensions();
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    double gain = 0.0;
    for (std::size_t k = 0; k < dimensions; ++k) {
      double all = 0.0;
      for (std::size_t group = 0; group < kGroups; ++group) {
        const double sum = sums_[group * dimensions + k];
        if (counts[group] > 0.0) gain += sum * (sum / counts[group]);
        all += sum;
      }
      gain -= all * (all / total);
    }
    return gain;
  }

  const Target& target_;
  double centre_;
  double variance_;
  double mean_ = 0.0;
  double slots_per_unit_ = 0.0;
  std::array<double, kSlots> histogram_{};
  std::vector<double> sums_;
};

struct Measurement {
  std::size_t column;
  std::vector<double> logs;
  double score;
};

struct RatioCandidate {
  Ratio ratio;
  double excess;
};

// Each measurement over each later one, where that beats both by more than chance would.
std::vector<RatioCandidate> find_candidates(const std::vector<Measurement>& measurements,
                                            const GroupScorer& prototype, Job& job) {
  const auto count = static_cast<double>(measurements.size());
  // Noise passes this in about one data set in twenty, or fewer, however many pairs there are.
  const double bar = 6.0 + 3.0 * std::log(count * (count - 1.0) / 2.0);
  std::vector<std::vector<RatioCandidate>> found(measurements.size());
  job.for_each(measurements.size(), [&](std::size_t first, std::size_t) {
    const Measurement& above = measurements[first];
    GroupScorer scorer = prototype;
    std::vector<double> logs(above.logs.size());
    for (std::size_t second = first + 1; second < measurements.size(); ++second) {
      job.stop_if_asked();
      const Measurement& below = measurements[second];
      std::transform(above.logs.begin(), above.logs.end(), below.logs.begin(), logs.begin(),
                     std::minus<>());
      const double score = scorer.score(logs);
      const double alone = std::max(above.score, below.score);
      if (score > alone + bar && score > (above.score + below.score) * kLeastImprovement) {
        // Rounding makes equal gains tie, whatever the order of the rows.
        found[first].push_back({{above.column, below.column}, std::round(1e4 * (score - alone))});
      }
    }
  });
  std::vector<RatioCandidate> all;
  for (const std::vector<RatioCandidate>& some : found)
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace

std::vector<Ratio> find_ratios(const Table& table, const Target& target, std::size_t count,
                               Job& job) {
  std::vector<Measurement> measurements;
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    if (is_positive_measurement(table.columns[j])) measurements.push_back({j, {}, 0.0});
  }
  const std::vector<double> stats = total_stats(target);
  if (count == 0 || measurements.size() < 2 || !(target.outcome.squares(stats.data()) > 0.0)) {
    return {};
  }
  const GroupScorer scorer(target, stats);
  job.set_stage(0.0, 0.0);
  job.for_each(measurements.size(), [&](std::size_t index, std::size_t) {
    Measurement& measurement = measurements[index];
    measurement.logs.reserve(table.rows);
    for (const double value : table.columns[measurement.column].numbers) {
      measurement.logs.push_back(std::log(value));
    }
    measurement.score = GroupScorer(scorer).score(measurement.logs);
  });

  std::vector<RatioCandidate> candidates = find_candidates(measurements, scorer, job);
  std::stable_sort(
      candidates.begin(), candidates.end(),
      [](const RatioCandidate& a, const RatioCandidate& b) { return a.excess > b.excess; });
  std::vector<int> uses(table.columns.size(), 0);
  std::vector<Ratio> ratios;
  for (const auto& [ratio, excess] : candidates) {
    if (ratios.size() == std::min(count, measurements.size())) break;
    if (std::max(uses[ratio.numerator], uses[ratio.denominator]) == kMostUses) continue;
    ++uses[ratio.numerator];
    ++uses[ratio.denominator];
    ratios.push_back(ratio);
  }
  return ratios;
}

}  // namespace legible::awe
