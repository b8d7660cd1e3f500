#include "awe/rulebook/training_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/pool/matcher.h"
#include "awe/pool/train.h"
#include "support/random.h"

namespace legible::awe {

namespace {

double row_distance(const Sample& sample, std::size_t a, std::size_t b) {
  double sum = 0.0;
  for (std::size_t j = 0; j < sample.features(); ++j) {
    const int apart = std::abs(sample.row(a)[j] - sample.row(b)[j]);
    sum +=
        sample.numeric(j) ? apart / static_cast<double>(sample.bins(j)) : std::min(apart, 1) / 2.0;
  }
  return sum;
}

// The share of the total_weight for synthetic rows. The more real rows, the less they need help.
double synthetic_share(const Sample& sample) {
  constexpr double kEvenRows = 6000.0;
  const double ratio = sample.total() / kEvenRows;
  const double share = 0.97 / (1.0 + ratio * ratio);
  return share > 0.1 ? share : 0.0;
}

// A row with some of the values of a similar one.
std::vector<Bin> mix_row(const Sample& sample, std::size_t row, Random& random) {
  constexpr int kTries = 6;
  std::size_t partner = row;
  double nearest = kInfinity;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const std::size_t other = random.below(sample.rows());
    const double apart = row_distance(sample, row, other);
    if (apart == 0.0 || apart >= nearest) continue;
    partner = other;
    nearest = apart;
  }
  std::vector<Bin> bins(sample.features());
  for (std::size_t j = 0; j < bins.size(); ++j)
    bins[j] = sample.row(random.chance(0.5) ? partner : row)[j];
  return bins;
}

}  // namespace

TrainingSet::TrainingSet(Sample sample, double effort, Job& job)
    : sample_(std::move(sample)),
      dimensions_(sample_.outcome().classes == 2 ? 1 : sample_.outcome().dimensions()) {
  const std::size_t real = sample_.rows();
  const double share = synthetic_share(sample_);
  const double synthetic =
      share > 0.0 ? std::clamp(30.0 * static_cast<double>(real), 600.0, 5000.0) : 0.0;
  loss_weights_.resize(real + static_cast<std::size_t>(effort * synthetic));
  columns_.resize(rows() * sample_.features());
  targets_.resize(rows() * dimensions_);
  for (std::size_t row = 0; row < real; ++row) {
    set_row(row, sample_.row(row));
    loss_weights_[row] = (1.0 - share) * sample_.weight(row);
    const auto place = static_cast<std::size_t>(sample_.place(row));
    if (place < dimensions_) targets_[row * dimensions_ + place] = sample_.value(row);
  }
  if (rows() > real) add_synthetic_rows(share, effort, job);
}

void TrainingSet::set_row(std::size_t row, Span<Bin> bins) {
  for (std::size_t j = 0; j < bins.size(); ++j) columns_[j * rows() + row] = bins[j];
}

// Together they get this share of the total_weight.
void TrainingSet::add_synthetic_rows(double share, double effort, Job& job) {
  const Pool teacher = train_teacher(sample_, 0.6 * effort, job);
  const Matcher matcher(teacher);
  Matcher::Scratch scratch;
  Random random(0, 2);
  double total_weight = 0.0;
  for (std::size_t row = sample_.rows(); row < rows(); ++row) {
    const std::size_t source = row % sample_.rows();
    const std::vector<Bin> bins = mix_row(sample_, source, random);
    set_row(row, bins);
    total_weight += loss_weights_[row] = sample_.weight(source);
    double* const target = &targets_[row * dimensions_];
    double total = 0.0;
    for (const int rule : matcher.match(bins, scratch)) {
      const double weight = teacher.weight[rule];
      if (weight == 0.0) continue;
      const double* const stats = teacher.stats_of(rule);
      const double count = teacher.outcome.count(stats);
      for (std::size_t k = 0; k < dimensions_; ++k)
        target[k] += weight * teacher.outcome.mean(stats, count, k);
      total += weight;
    }
    for (std::size_t k = 0; k < dimensions_; ++k) target[k] /= total;
  }
  for (std::size_t row = sample_.rows(); row < rows(); ++row)
    loss_weights_[row] *= share * sample_.total() / total_weight;
}

}  // namespace legible::awe
