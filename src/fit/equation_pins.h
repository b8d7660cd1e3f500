#ifndef LEGIBLE_FIT_EQUATION_PINS_H
#define LEGIBLE_FIT_EQUATION_PINS_H

#include <map>
#include <vector>

#include "fit/group_equations.h"
#include "fit/pins.h"

namespace legible {

// Pins for an equation on segments of rows. Each segment has its own values, so here pins are heavy
// rows of its normal equations. One that holds a bound only pushes inwards.
class EquationPins {
 public:
  EquationPins(const Shapes& shapes, const Dataset<double>& data);

  bool empty() const { return given_.empty() && held_.empty(); }

  // Returns the sum of the squared misses of a segment's formula.
  double measure(const Tree& formula, std::size_t segment);
  // Adds the pins last measured as rows of this weight. The formula's `wanted` nodes lead to its
  // `count` values.
  void add_rows(GroupEquations& equations, std::size_t place, double weight,
                const std::vector<std::uint8_t>& wanted, std::size_t count);

  // Pins a segment's formula where it is furthest out of bounds. Returns whether it is.
  bool pin_excess(const Tree& formula, std::size_t segment);
  void release() { held_.clear(); }

 private:
  using Pin = Pins<double>::Excess;  // A sign of 0 marks a point of the user's.

  const Shapes& shapes_;
  Pins<double> finder_;
  std::vector<Pin> given_;
  std::multimap<std::size_t, Pin> held_;  // By segment.
  std::vector<const Pin*> active_;
  std::vector<double> misses_;
  TermSum formula_;
  Sites<double> sites_;
};

// The most pins that one formula gets for its bounds.
constexpr std::size_t kMostHeldPins = 6;

}  // namespace legible

#endif
