#include "awe/rulebook/training_set.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "awe/pool/train.h"

namespace legible::awe {

TrainingSet::TrainingSet(Sample sample, double effort, Job& job)
    : sample_(std::move(sample)), dimensions_(sample_.outcome().free_dimensions()) {
  const Teacher teacher = train_teacher(sample_, 0.6 * effort, job);
  // The more real rows, and the less noise in them, the less of the loss is on synthetic ones.
  constexpr double kEvenRows = 12000;
  const double share =
      0.97 / (1.0 + std::pow(sample_.total() / teacher.unexplained() / kEvenRows, 2));
  real_share_ = 1.0 - share;
  const std::size_t real = sample_.rows();
  const double wanted = effort * std::clamp(30.0 * static_cast<double>(real), 600.0, 5000.0);
  const Examples examples(sample_, teacher, static_cast<std::size_t>(wanted), job);
  loss_weights_.resize(real + examples.size());
  columns_.resize(rows() * sample_.features());
  targets_.reserve(rows() * dimensions_);
  for (std::size_t row = 0; row < real; ++row) {
    set_row(row, sample_.row(row));
    loss_weights_[row] = real_share_ * sample_.weight(row);
    for (std::size_t k = 0; k < dimensions_; ++k) targets_.push_back(sample_.target(row, k));
  }
  add_synthetic_rows(examples, share);
}

void TrainingSet::set_row(std::size_t row, Span<Bin> bins) {
  for (std::size_t j = 0; j < bins.size(); ++j) columns_[j * rows() + row] = bins[j];
}

// Together they get this share of the weight in the loss.
void TrainingSet::add_synthetic_rows(const Examples& examples, double share) {
  const double total = std::accumulate(examples.weights.begin(), examples.weights.end(), 0.0);
  for (std::size_t at = 0; at < examples.size(); ++at) {
    set_row(sample_.rows() + at, examples.row(at));
    loss_weights_[sample_.rows() + at] = examples.weights[at] / total * share * sample_.total();
    const double* const target = &examples.targets[at * sample_.outcome().dimensions()];
    targets_.insert(targets_.end(), target, target + dimensions_);
  }
}

}  // namespace legible::awe
