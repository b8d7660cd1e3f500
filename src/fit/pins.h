#ifndef LEGIBLE_FIT_PINS_H
#define LEGIBLE_FIT_PINS_H

#include <optional>
#include <vector>

#include "admit/shape_sites.h"
#include "admit/shapes.h"
#include "fit/normal_equations.h"

namespace legible {

// Points through which a fit must pass: the user's, and those that hold a formula within its
// bounds. They enter least squares as equations that are met exactly. Each worker owns one.
template <typename T>
class Pins {
 public:
  Pins(const Shapes& shapes, const Dataset<T>& data, View outcome);

  bool empty() const { return points_.empty(); }
  const std::vector<Shapes::Point>& points() const { return points_; }

  // Adds the equations for a pass of the Tuner, whose terms are taken about `shifts`, and whose
  // constants are the `wanted` leaves. Fails if the formula is not finite at a point.
  bool require(NormalEquations& equations, const TermSum& sum, const std::vector<double>& shifts,
               const std::vector<std::uint8_t>& wanted);

  // Where the formula is furthest out of bounds, with a value just inside them.
  struct Excess {
    Shapes::Point point;
    double sign;  // 1 at the upper bound, and -1 at the lower.
  };
  std::optional<Excess> find_excess(const TermSum& sum);
  // Pins it there. Returns whether it was out of bounds.
  bool pin_excess(const TermSum& sum);
  // Keeps only the user's points.
  void release() { points_.resize(given_); }

 private:
  double climb(const TermSum& sum, double sign, std::vector<double>& at);

  const Shapes& shapes_;
  View outcome_;
  std::vector<Shapes::Point> points_;  // Their values are in the outcome's view.
  std::size_t given_ = 0;
  Sites<T> block_;
  Sites<T> scattered_;
  std::vector<double> row_;
};

}  // namespace legible

#endif
