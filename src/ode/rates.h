#ifndef LEGIBLE_ODE_RATES_H
#define LEGIBLE_ODE_RATES_H

#include <vector>

#include "formula/slopes.h"

namespace legible::ode {

// Several formulas and their gradients at one point. An integration needs one point at a time, so
// it cannot use the vector kernels.
class Rates {
 public:
  // An empty tree is 0.
  Rates(const std::vector<Tree>& trees, std::size_t variables);

  // Where the caller puts the point.
  double* variables() { return values_.data(); }
  std::size_t operations() const { return steps_.size(); }
  bool reads(std::size_t variable) const { return is_read_[variable]; }

  void evaluate(double* out);
  // After evaluate(): for each formula, a row of its slopes by every variable.
  const double* differentiate();

 private:
  struct Place {
    std::size_t value;
    std::size_t slope;
  };
  struct Step {
    Op op;
    Place left;
    Place right;
    Place result;
    const SlopeFormula* by_left;
    const SlopeFormula* by_right;  // Null if that operand is missing or a number.
  };

  Place compile(const Tree& tree, std::size_t root, std::size_t formula);
  Place add_step(Op op, Place left, Place right, bool right_varies);
  Place add_value(double value);
  double slope_by(const SlopeFormula& rule) const;

  std::vector<bool> is_read_;
  std::vector<double> values_;
  std::vector<double> slopes_;
  std::vector<double> operands_ = std::vector<double>(3);
  std::vector<Step> steps_;
  std::vector<Place> roots_;
};

}  // namespace legible::ode

#endif
