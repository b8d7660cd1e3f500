#include "awe/graph/tally.h"

#include <algorithm>

#include "awe/moments.h"

namespace legible::awe {

Tally::Tally(const Binned& data, const Target& target)
    : data_(data), target_(target), width_(target.outcome.width()) {}

void Tally::make_slots(Span<int> features) {
  first_slot_.assign(1, 0);
  for (const int feature : features)
    first_slot_.push_back(first_slot_.back() + data_.bins(feature) + 1);
  const std::size_t slots = first_slot_.back();
  if (slots <= seen_.size()) return;
  sums_.resize(slots * width_);
  shifts_.resize(slots);
  seen_.resize(slots);
}

void Tally::sum_rows(Rows rows, Span<int> features) {
  const bool regression = target_.outcome.regression();
  for (std::size_t r = 0; r < rows.size(); ++r) {
    data_.prefetch(rows, r);
    const int row = rows[r];
    const Bin* const bins = data_.row(row);
    const double weight = target_.weights[row];
    const double response = regression ? target_.responses[row] : 0.0;
    const int label = regression ? 0 : target_.labels[row] - 1;
    for (std::size_t i = 0; i < features.size(); ++i) {
      const std::size_t slot = first_slot_[i] + bins[features[i]];
      if (seen_[slot] == 0) {
        seen_[slot] = 1;
        touched_.push_back(slot);
        shifts_[slot] = response;
      }
      if (regression) {
        add_offset(&sums_[slot * width_], response - shifts_[slot], weight);
      } else {
        sums_[slot * width_ + label] += weight;
      }
    }
  }
}

void Tally::take_slot(std::size_t slot, int bin) {
  double* const sums = &sums_[slot * width_];
  if (bin != kMissing) {
    if (target_.outcome.regression()) offsets_to_moments(sums, shifts_[slot]);
    bins_.push_back(bin);
    for (std::size_t k = 0; k < width_; ++k) stats_.push_back(sums[k]);
  }
  std::fill_n(sums, width_, 0.0);
  seen_[slot] = 0;
}

void Tally::add_splits(Rows rows, Span<int> features) {
  make_slots(features);
  touched_.clear();
  sum_rows(rows, features);
  std::sort(touched_.begin(), touched_.end());
  auto next = touched_.begin();
  for (std::size_t i = 0; i < features.size(); ++i) {
    for (; next != touched_.end() && *next < first_slot_[i + 1]; ++next) {
      take_slot(*next, static_cast<int>(*next - first_slot_[i]));
    }
    features_.push_back(features[i]);
    starts_.push_back(bins_.size());
  }
}

}  // namespace legible::awe
