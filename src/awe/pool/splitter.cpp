#include "awe/pool/splitter.h"

#include <algorithm>
#include <cmath>

namespace legible::awe {

namespace {

// Gains closer than this, relatively, are ties, which rounding must not decide.
constexpr double kSplitTie = 1e-9;

}  // namespace

Splitter::Splitter(const Sample& sample, double min_rows)
    : sample_(sample),
      min_rows_(min_rows),
      width_(sample.outcome().dimensions() + 1),
      doubted_(sample.features(), 0) {
  int most = 0;
  for (std::size_t j = 0; j < sample.features(); ++j) most = std::max(most, sample.bins(j));
  sums_.resize((most + 1) * width_);
}

double Splitter::explained(const double* sums) const {
  double squares = 0.0;
  for (std::size_t k = 1; k < width_; ++k) squares += sums[k] * sums[k];
  return sums[0] > 0.0 ? squares / sums[0] : 0.0;
}

// The hot loop of a fit.
void Splitter::fill(Span<DrawnRow> rows, int feature) {
  const Bin* const column = sample_.row(0).begin() + feature;
  const std::size_t stride = sample_.features();
  for (const DrawnRow& drawn : rows) {
    double* const sums = slot(column[drawn.row * stride]);
    sums[0] += drawn.weight;
    sums[1 + drawn.place] += drawn.sum;
  }
  filled_.clear();
  present_.assign(width_, 0.0);
  for (int bin = 1; bin <= sample_.bins(feature); ++bin) {
    if (slot(bin)[0] == 0.0) continue;
    filled_.push_back(bin);
    for (std::size_t k = 0; k < width_; ++k) present_[k] += slot(bin)[k];
  }
}

void Splitter::clear() {
  std::fill_n(slot(kMissing), width_, 0.0);
  for (const int bin : filled_) std::fill_n(slot(bin), width_, 0.0);
}

// How far the filled levels differ beyond chance, in standard deviations of chi-squared. Few events
// in each level make those larger, as Haldane showed.
double Splitter::level_evidence(double variance) {
  double between = -explained(present_.data());
  const double kurtosis =
      sample_.outcome().regression() ? 0.0 : std::max(2.0 / variance - 6.0, 0.0);
  double widening = 0.0;
  for (const int bin : filled_) {
    between += explained(slot(bin));
    widening += kurtosis / std::max(slot(bin)[0], 1.0);
  }
  const double freedom = std::max(1.0, static_cast<double>(filled_.size()) - 1.0);
  return (between / variance - freedom) / std::sqrt(2.0 * freedom + widening);
}

void Splitter::screen_factors(Span<DrawnRow> rows, double variance) {
  constexpr int kManyLevels = 6;
  constexpr double kLeastOverall = 2.0;
  for (int feature = 0; feature < static_cast<int>(sample_.features()); ++feature) {
    if (sample_.numeric(feature) || sample_.bins(feature) < kManyLevels) continue;
    fill(rows, feature);
    doubted_[feature] = static_cast<char>(level_evidence(variance) < kLeastOverall);
    clear();
  }
}

// By their mean or, with classes, their share of one that is drawn by its frequency. Means of few
// rows are pulled to the middle.
void Splitter::order_levels(Random& random) {
  std::size_t k = 1;
  for (double left = random.uniform() * present_[0]; k + 1 < width_ && left >= present_[k]; ++k) {
    left -= present_[k];
  }
  const double mean = present_[k] / present_[0];
  ranked_.clear();
  for (const int bin : filled_) {
    const double shift = (slot(bin)[k] - mean * slot(bin)[0]) / (slot(bin)[0] + 1.0);
    ranked_.emplace_back(std::round(shift / kSplitTie), bin);
  }
  std::sort(ranked_.begin(), ranked_.end());
  for (std::size_t at = 0; at < filled_.size(); ++at) filled_[at] = ranked_[at].second;
}

// The gain, and how many of the filled bins go left: none if no boundary leaves enough rows.
// Boundaries are tried at even steps from a random start.
std::pair<double, std::size_t> Splitter::best_boundary(double tries, Random& random) {
  std::size_t first = 0;
  std::size_t last = 0;
  double count = 0.0;
  for (std::size_t at = 1; at < filled_.size(); ++at) {
    count += slot(filled_[at - 1])[0];
    if (!has_enough(count, min_rows_) || !has_enough(present_[0] - count, min_rows_)) continue;
    if (first == 0) first = at;
    last = at;
  }
  std::pair<double, std::size_t> best = {0.0, 0};
  if (first == 0) return best;
  const double step = std::max(1.0, static_cast<double>(last - first + 1) / tries);
  double next = static_cast<double>(first) + random.uniform() * step;
  left_.assign(width_, 0.0);
  right_.resize(width_);
  const double before = explained(present_.data());
  for (std::size_t at = 1; at <= last; ++at) {
    for (std::size_t k = 0; k < width_; ++k) left_[k] += slot(filled_[at - 1])[k];
    if (static_cast<double>(at + 1) <= next) continue;
    next += step;
    for (std::size_t k = 0; k < width_; ++k) right_[k] = present_[k] - left_[k];
    const double gain = explained(left_.data()) + explained(right_.data()) - before;
    if (best.second == 0 || gain > best.first * (1.0 + kSplitTie)) best = {gain, at};
  }
  return best;
}

void Splitter::describe(int feature, std::size_t boundary, Split& split) const {
  split.feature = feature;
  split.only_missing = boundary == 0;
  if (split.only_missing) return;
  if (sample_.numeric(feature)) {
    split.cut = (filled_[boundary - 1] + filled_[boundary] - 1) / 2;
    return;
  }
  const auto middle = filled_.begin() + static_cast<std::ptrdiff_t>(boundary);
  split.left.assign(filled_.begin(), middle);
  split.right.assign(middle, filled_.end());
  std::sort(split.left.begin(), split.left.end());
  std::sort(split.right.begin(), split.right.end());
}

Split Splitter::best_split(Span<DrawnRow> rows, int feature, double variance, double tries,
                           Random& random) {
  fill(rows, feature);
  const bool grouped = !sample_.numeric(feature) && filled_.size() > 2;
  if (grouped) order_levels(random);
  auto [gain, boundary] = best_boundary(tries, random);
  // Sorting levels by their outcome finds a gain in noise, of about this much for each.
  constexpr double kLevelCost = 0.64;
  if (grouped) gain -= kLevelCost * variance * static_cast<double>(filled_.size() - 2);
  constexpr double kLeastIfDoubted = 4.0;
  if (doubted_[feature] != 0 && level_evidence(variance) < kLeastIfDoubted) {
    gain = 0.0;
    boundary = 0;
  }

  const double* const missing = slot(kMissing);
  const bool has_missing = has_enough(missing[0], min_rows_) && has_enough(present_[0], min_rows_);
  if (has_missing) {
    left_ = present_;
    for (std::size_t k = 0; k < width_; ++k) left_[k] += missing[k];
    const double apart = explained(missing) + explained(present_.data()) - explained(left_.data());
    if (gain < 2.0 * variance && apart > gain) boundary = 0;
    gain = boundary == 0 ? apart : gain + std::max(0.0, apart - variance);
  }
  Split split;
  split.gain = gain;
  split.has_missing = has_missing;
  split.complete = missing[0] == 0.0;
  if (boundary > 0 || has_missing) describe(feature, boundary, split);
  clear();
  return split;
}

}  // namespace legible::awe
