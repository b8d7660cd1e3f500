#ifndef LEGIBLE_FIT_LINEAR_SCALING_H
#define LEGIBLE_FIT_LINEAR_SCALING_H

#include <array>
#include <cstddef>

#include "formula/evaluator.h"

namespace legible {

// The error left by the least-squares line from a formula's values to the target, summed as the
// formula is evaluated. The target must have mean 0 and variance 1.
class LinearScaling {
 public:
  // Adds the loaded formula's padded rows from `first` up to `last`. Rows come in order.
  void add_rows(Evaluator<float>& evaluator, const Dataset<float>& data, std::size_t root,
                std::size_t first, std::size_t last);

  // A share of the variance; infinite if any value is.
  double error() const;

 private:
  std::array<double, 3> sums_{};
  float shift_ = 0;  // Sums about one of the values lose far fewer digits than sums about zero.
};

}  // namespace legible

#endif
