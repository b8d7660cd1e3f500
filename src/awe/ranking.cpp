#include "awe/ranking.h"

#include <algorithm>
#include <cmath>

namespace legible::awe {

namespace {
constexpr double kAbsent = -1.0;
constexpr double kGainResolution = 1e10;
}  // namespace

FeatureRanker::FeatureRanker(const Binned& data, const Target& target)
    : data_(data), target_(target), first_slot_(1, 0), class_place_(target.outcome.classes) {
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

  // Rounding makes equal gains tie, and a tie goes to the lower column.
  const double squares = outcome.squares(stats);
  ranked_.clear();
  for (const int feature : features) {
    const double gain = take_gain(feature, rows);
    if (!(gain >= 0.0)) continue;
    const double share = gain < squares ? gain / squares : 1.0;
    ranked_.emplace_back(-std::floor(share * kGainResolution + 0.5), feature);
  }
  const auto end = ranked_.begin() + static_cast<std::ptrdiff_t>(std::min(count, ranked_.size()));
  std::partial_sort(ranked_.begin(), end, ranked_.end());
  features.clear();
  for (auto kept = ranked_.begin(); kept != end; ++kept) features.push_back(kept->second);
  std::sort(features.begin(), features.end());
}

// This and sum_responses() are the hot loops of a fit.
void FeatureRanker::sum_classes(const std::vector<int>& features, Rows rows, const double* stats) {
  std::size_t present = 0;
  for (std::size_t k = 0; k < class_place_.size(); ++k) {
    class_place_[k] = stats[k] > 0.0 ? present++ : 0;
  }
  const std::size_t count = features.size();
  const std::size_t width = width_;
  for (const int row : rows) {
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
  for (const int row : rows) {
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

// The sum of squares between the feature's bins. It leaves their slots at zero.
double FeatureRanker::take_gain(int feature, Rows rows) {
  const bool regression = target_.outcome.regression();
  double* const slots = &sums_[first_slot_[feature] * width_];
  std::fill_n(slots, width_, 0.0);
  totals_.assign(width_, 0.0);
  double between = 0.0;
  // Sum of squared sums over the count, for a slot that is then emptied into `into`.
  const auto take = [&](double* slot, double* into) {
    double count = 0.0;
    double squares = 0.0;
    if (regression) {
      count = slot[0];
      squares = slot[1] * slot[1];
    }
    for (std::size_t k = 0; k < width_; ++k) {
      if (!regression) {
        count += slot[k];
        squares += slot[k] * slot[k];
      }
      into[k] += slot[k];
      slot[k] = 0.0;
    }
    return count > 0.0 ? squares / count : 0.0;
  };
  const auto bins = static_cast<std::size_t>(data_.bins(feature));
  if (bins <= rows.size()) {
    for (std::size_t bin = 1; bin <= bins; ++bin)
      between += take(slots + bin * width_, totals_.data());
  } else {
    for (const int row : rows)
      between += take(slots + data_.row(row)[feature] * width_, totals_.data());
  }
  if (regression ? totals_[0] == 0.0 : between == 0.0) return kAbsent;
  return std::max(0.0, between - take(totals_.data(), totals_.data()));
}

}  // namespace legible::awe
