#include "awe/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "awe/moments.h"

namespace legible::awe {

namespace {

constexpr double kGainResolution = 1e10;

struct Moments {
  double count;
  double squared_sums;
};

inline Moments moments_of(const double* slot, std::size_t width, bool regression) {
  if (regression) return {slot[0], slot[1] * slot[1]};
  Moments moments{0.0, 0.0};
  for (std::size_t k = 0; k < width; ++k) {
    moments.count += slot[k];
    moments.squared_sums += slot[k] * slot[k];
  }
  return moments;
}

}  // namespace

FeatureRanker::FeatureRanker(const Binned& data, const Target& target, double bin_penalty)
    : data_(data),
      target_(target),
      bin_penalty_(bin_penalty),
      first_slot_(1, 0),
      class_place_(target.outcome.classes) {
  for (std::size_t j = 0; j < data.features(); ++j) {
    first_slot_.push_back(first_slot_.back() + data.bins(j) + 1);
  }
  sums_.resize(first_slot_.back() * target.outcome.width());
}

void FeatureRanker::keep_best(std::vector<int>& features, std::size_t count, Rows rows,
                              const double* stats) {
  const Outcome outcome = target_.outcome;
  const auto is_present = [](double in_class) { return in_class > 0.0; };
  width_ = outcome.regression() ? 2 : std::count_if(stats, stats + outcome.classes, is_present);
  feature_sums_.clear();
  for (const int feature : features) feature_sums_.push_back(&sums_[first_slot_[feature] * width_]);
  if (outcome.regression()) {
    sum_responses(features, rows, stats[kMean]);
  } else {
    sum_classes(features, rows, stats);
  }

  const double squares = outcome.squares(stats);
  const double total = outcome.count(stats);
  ranked_.clear();
  for (const int feature : features) {
    const Gain gain = take_gain(feature, rows);
    if (gain.bins > 0) ranked_.emplace_back(-score(gain, squares, total), feature);
  }
  const auto end = ranked_.begin() + static_cast<std::ptrdiff_t>(std::min(count, ranked_.size()));
  std::partial_sort(ranked_.begin(), end, ranked_.end());
  features.clear();
  for (auto kept = ranked_.begin(); kept != end; ++kept) features.push_back(kept->second);
  std::sort(features.begin(), features.end());
}

// Rounding makes equal gains tie, and a tie goes to the lower column. A penalty must not favour a
// feature that divides nothing.
double FeatureRanker::score(Gain gain, double squares, double count) const {
  if (bin_penalty_ > 0.0 && gain.bins == 1) return -HUGE_VAL;
  const double share = gain.squares < squares ? gain.squares / squares : 1.0;
  return std::floor((share - bin_penalty_ * (gain.bins - 1) / count) * kGainResolution + 0.5);
}

// This and sum_responses() are the hot loops of a fit.
void FeatureRanker::sum_classes(const std::vector<int>& features, Rows rows, const double* stats) {
  std::size_t present = 0;
  for (std::size_t k = 0; k < class_place_.size(); ++k) {
    class_place_[k] = stats[k] > 0.0 ? present++ : 0;
  }
  const std::size_t count = features.size();
  const std::size_t width = width_;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    data_.prefetch(rows, r);
    const int row = rows[r];
    const Bin* const bins = data_.row(row);
    const std::size_t place = class_place_[target_.labels[row] - 1];
    const double weight = target_.weights[row];
    for (std::size_t i = 0; i < count; ++i) {
      feature_sums_[i][bins[features[i]] * width + place] += weight;
    }
  }
}

void FeatureRanker::sum_responses(const std::vector<int>& features, Rows rows, double mean) {
  const std::size_t count = features.size();
  for (std::size_t r = 0; r < rows.size(); ++r) {
    data_.prefetch(rows, r);
    const int row = rows[r];
    const Bin* const bins = data_.row(row);
    const double weight = target_.weights[row];
    const double offset = weight * (target_.responses[row] - mean);
    for (std::size_t i = 0; i < count; ++i) {
      double* const slot = feature_sums_[i] + std::size_t{2} * bins[features[i]];
      slot[0] += weight;
      slot[1] += offset;
    }
  }
}

// Empties a slot into the totals. Returns its squared sums over its count, or -1 if it was empty.
inline double FeatureRanker::take_slot(double* slot) {
  const Moments moments = moments_of(slot, width_, target_.outcome.regression());
  if (moments.count == 0.0) return -1.0;
  for (std::size_t k = 0; k < width_; ++k) totals_[k] += std::exchange(slot[k], 0.0);
  return moments.squared_sums / moments.count;
}

// Leaves the feature's slots at zero.
FeatureRanker::Gain FeatureRanker::take_gain(int feature, Rows rows) {
  double* const slots = &sums_[first_slot_[feature] * width_];
  std::fill_n(slots, width_, 0.0);
  totals_.assign(width_, 0.0);
  Gain gain{0.0, 0};
  // With more bins than rows, it is quicker to go by the rows.
  const auto bins = static_cast<std::size_t>(data_.bins(feature));
  for (std::size_t i = 0; i < std::min(bins, rows.size()); ++i) {
    const std::size_t bin = bins <= rows.size() ? i + 1 : data_.row(rows[i])[feature];
    const double taken = take_slot(slots + bin * width_);
    if (taken < 0.0) continue;
    gain.squares += taken;
    ++gain.bins;
  }
  if (gain.bins == 0) return gain;
  const Moments all = moments_of(totals_.data(), width_, target_.outcome.regression());
  gain.squares = std::max(0.0, gain.squares - all.squared_sums / all.count);
  return gain;
}

std::vector<int> screen_features(const Binned& data, const Target& target, std::size_t count,
                                 double bin_penalty) {
  const std::vector<double> stats = total_stats(target);
  if (!(target.outcome.squares(stats.data()) > 0.0)) return {};
  std::vector<int> features(data.features());
  std::vector<int> rows(data.rows());
  std::iota(features.begin(), features.end(), 0);
  std::iota(rows.begin(), rows.end(), 0);
  FeatureRanker(data, target, bin_penalty).keep_best(features, count, rows, stats.data());
  return features;
}

}  // namespace legible::awe
