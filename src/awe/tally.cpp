#include "awe/tally.h"

#include <algorithm>

namespace legible::awe {

namespace {

// Responses are summed as offsets from one of them, which avoids cancellation and leaves rows
// that agree with exactly their own mean and no spread.
inline void add_offset(double* sums, double offset, double weight) {
  sums[kCount] += weight;
  sums[kMean] += weight * offset;
  sums[kSquares] += weight * offset * offset;
}

void offsets_to_moments(double* sums, double shift) {
  const double mean = sums[kMean] / sums[kCount];
  sums[kSquares] = std::max(0.0, sums[kSquares] - mean * sums[kMean]);
  sums[kMean] = shift + mean;
}

}  // namespace

std::vector<double> tally_all(const Target& target) {
  std::vector<double> stats(target.outcome.width(), 0.0);
  const std::size_t rows = target.weights.size();
  if (!target.outcome.regression()) {
    for (std::size_t i = 0; i < rows; ++i) stats[target.labels[i] - 1] += target.weights[i];
  } else if (rows > 0) {
    const double shift = target.responses[0];
    for (std::size_t i = 0; i < rows; ++i) {
      add_offset(stats.data(), target.responses[i] - shift, target.weights[i]);
    }
    offsets_to_moments(stats.data(), shift);
  }
  return stats;
}

Tally::Tally(const Binned& data, const Target& target)
    : data_(data), target_(target), width_(target.outcome.width()) {
  std::size_t slots = 1;
  for (std::size_t j = 0; j < data.features(); ++j) {
    slots = std::max<std::size_t>(slots, data.bins(j) + 1);
  }
  sums_.resize(slots * width_);
  shifts_.resize(slots);
  seen_.resize(slots);
}

void Tally::add_split(Rows rows, int feature) {
  const bool regression = target_.outcome.regression();
  touched_.clear();
  for (const int row : rows) {
    const Bin bin = data_.row(row)[feature];
    if (seen_[bin] == 0) {
      seen_[bin] = 1;
      touched_.push_back(bin);
      if (regression) shifts_[bin] = target_.responses[row];
    }
    double* const sums = &sums_[bin * width_];
    if (regression) {
      add_offset(sums, target_.responses[row] - shifts_[bin], target_.weights[row]);
    } else {
      sums[target_.labels[row] - 1] += target_.weights[row];
    }
  }
  std::sort(touched_.begin(), touched_.end());
  for (const int bin : touched_) {
    double* const sums = &sums_[bin * width_];
    if (bin != kMissing) {
      if (regression) offsets_to_moments(sums, shifts_[bin]);
      bins_.push_back(bin);
      for (std::size_t k = 0; k < width_; ++k) stats_.push_back(sums[k]);
    }
    std::fill_n(sums, width_, 0.0);
    seen_[bin] = 0;
  }
  features_.push_back(feature);
  starts_.push_back(bins_.size());
}

}  // namespace legible::awe
