#ifndef LEGIBLE_FIT_NORMAL_EQUATIONS_H
#define LEGIBLE_FIT_NORMAL_EQUATIONS_H

#include <cstddef>
#include <vector>

#include "support/cholesky.h"

namespace legible {

// Damped least squares from inner products. The first `linear` unknowns are undamped, and can be
// solved alone from the same factorisation.
class NormalEquations {
 public:
  struct Gain {
    double error;        // By how much the sum of squares falls.
    double coefficient;  // Of the added column.
  };

  void reset(std::size_t unknowns, std::size_t linear);

  // Where column `index` adds up its products with columns 0 to `index`. The residual is the
  // column after the last unknown.
  double* products(std::size_t index) { return products_.data() + index * (unknowns_ + 1); }
  double square(std::size_t index) const { return products_[index * (unknowns_ + 2)]; }

  // Leaves a column out: its unknown solves to zero.
  void ignore(std::size_t index) { scales_[index] = 0.0; }

  // An equation that the solution must meet exactly: a factor for each unknown, and then their
  // total. One that repeats others to within `rounding` of its size may be missed by `slack`.
  void require(const std::vector<double>& equation, double rounding, double slack);

  // `ridge` and `damping` are relative to each column's own square.
  bool factorise(double ridge, double damping);

  // The sum of squares left by, and the solution for, the first `count` unknowns. It is infinite
  // if they cannot meet the requirements.
  double remaining(std::size_t count) const;
  const std::vector<double>& solve(std::size_t count);

  // What one more column would bring, from its products with the columns, the residual and itself.
  Gain gain(const double* column_products, double ridge);

 private:
  struct Requirement {
    std::vector<double> equation;
    double rounding;
    double slack;
  };

  double meet_requirements(std::size_t count, std::vector<double>& projection) const;

  std::vector<Requirement> requirements_;
  std::size_t unknowns_ = 0;
  std::size_t linear_ = 0;
  std::vector<double> products_;
  std::vector<double> scales_;
  Cholesky factor_;
  std::vector<double> projection_;
  std::vector<double> solution_;
};

}  // namespace legible

#endif
