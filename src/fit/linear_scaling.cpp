#include "fit/linear_scaling.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace legible {

void LinearScaling::add_rows(Evaluator<float>& evaluator, const Dataset<float>& data,
                             std::size_t root, std::size_t first, std::size_t last) {
  for (; first < last; first += evaluator.block_rows()) {
    const std::size_t count = std::min(evaluator.block_rows(), last - first);
    evaluator.forward(first, count);
    const Operand<float> values = evaluator.values(root);
    if (first == 0) shift_ = values.data[0];
    kernels_of(data).moments(sums_.data(), values, shift_, data.root_weights.data() + first,
                             data.target.data() + first, count);
  }
}

double LinearScaling::error() const {
  const auto [mean, square, covariance] = sums_;
  if (!std::isfinite(square)) return std::numeric_limits<double>::infinity();

  // A spread of a few units in the last place is rounding, not signal.
  const double rounding = 16.0 * std::numeric_limits<float>::epsilon() * shift_;
  const double variance = square - mean * mean;
  if (variance <= rounding * rounding + std::numeric_limits<float>::min() * 1e9) return 1.0;
  return std::max(0.0, 1.0 - covariance / variance * covariance);
}

}  // namespace legible
