#ifndef LEGIBLE_ADMIT_SHAPES_H
#define LEGIBLE_ADMIT_SHAPES_H

#include <cstddef>
#include <vector>

#include "formula/tree.h"

namespace legible {

// The shapes that the user asks of every formula, on the raw scale. They are said of the linear
// predictor, except that curvature is that of the response.
struct Shapes {
  // `sign` times the first or second derivative by a column is never negative.
  struct Bend {
    std::size_t column;
    int order;
    double sign;
  };
  // The formula has this value here. A coordinate that is NaN may be anything in the box.
  struct Point {
    std::vector<double> at;
    double value;
  };

  std::vector<Bend> bends;
  Interval bounds = kWholeLine;
  std::vector<Point> points;
  std::vector<Interval> box;  // Where they hold: a range for each column.
  Tree response;              // The inverse link, as a formula in variable 0.
  double spread = 1.0;        // A typical difference between values, for tolerances.

  bool is_bounded() const { return std::isfinite(bounds.low) || std::isfinite(bounds.high); }
  bool limits_values() const { return is_bounded() || !points.empty(); }
  bool any() const { return limits_values() || !bends.empty(); }
};

}  // namespace legible

#endif
