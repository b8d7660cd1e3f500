#include "survey/sgd.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace legible {
namespace {

constexpr double kFirstStep = 0.01;
constexpr double kTolerance = 0.001;
constexpr int kPatience = 5;
constexpr int kMaxEpochs = 1000;

class Descent {
 public:
  Descent(const WeightedRows& rows, ElasticNetPenalty penalty)
      : rows_(rows), penalty_(penalty), coefficients_(rows.columns), l1_applied_(rows.columns) {}

  // Learns from one row, and returns the loss that the row had beforehand.
  double step(std::size_t row) {
    const double rate = kFirstStep / std::sqrt(std::sqrt(++steps_));
    const double residual = rows_.labels[row] - predict(row);
    const double l2_shrinkage = 1.0 - rate * penalty_.strength * (1.0 - penalty_.l1_ratio);
    const double gain = rate * rows_.weights[row] * residual;
    l1_due_ += rate * penalty_.strength * penalty_.l1_ratio;
    for (std::size_t column = 0; column < rows_.columns; ++column) {
      coefficients_[column] =
          coefficients_[column] * l2_shrinkage + gain * rows_.feature(row, column);
      apply_l1(column);
    }
    return 0.5 * residual * residual;
  }

  const std::vector<double>& coefficients() const { return coefficients_; }

 private:
  double predict(std::size_t row) const {
    double sum = 0.0;
    for (std::size_t column = 0; column < rows_.columns; ++column) {
      sum += coefficients_[column] * rows_.feature(row, column);
    }
    return sum;
  }

  // The cumulative penalty of Tsuruoka, Tsujii and Ananiadou (2009): a coefficient moves towards
  // zero by what it still owes, and never past it.
  void apply_l1(std::size_t column) {
    const double before = coefficients_[column];
    if (before > 0.0) {
      coefficients_[column] = std::max(0.0, before - (l1_due_ + l1_applied_[column]));
    } else if (before < 0.0) {
      coefficients_[column] = std::min(0.0, before + (l1_due_ - l1_applied_[column]));
    }
    l1_applied_[column] += coefficients_[column] - before;
  }

  const WeightedRows& rows_;
  ElasticNetPenalty penalty_;
  std::vector<double> coefficients_;
  std::vector<double> l1_applied_;
  double l1_due_ = 0.0;
  double steps_ = 0.0;
};

}  // namespace

std::vector<double> sgd_elastic_net(const WeightedRows& rows, ElasticNetPenalty penalty,
                                    Random& random) {
  Descent descent(rows, penalty);
  std::vector<std::size_t> order(rows.labels.size());
  std::iota(order.begin(), order.end(), 0);
  double best_loss = std::numeric_limits<double>::infinity();
  int stalled_epochs = 0;
  for (int epoch = 0; epoch < kMaxEpochs && stalled_epochs < kPatience; ++epoch) {
    random.shuffle(order);
    double loss = 0.0;
    for (const std::size_t row : order) {
      loss += descent.step(row);
    }
    loss /= static_cast<double>(order.size());
    stalled_epochs = loss < best_loss - kTolerance ? 0 : stalled_epochs + 1;
    best_loss = std::min(best_loss, loss);
  }
  return descent.coefficients();
}

}  // namespace legible
