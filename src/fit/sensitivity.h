#ifndef LEGIBLE_FIT_SENSITIVITY_H
#define LEGIBLE_FIT_SENSITIVITY_H

#include <vector>

#include "fit/fitter.h"
#include "fit/score.h"

namespace legible {

// How a fitted formula's error depends on each of its numbers and each of the rows, from its
// linearisation on the first rows.
struct Sensitivity {
  struct Number {
    std::size_t term;
    std::size_t node;  // Of an inner constant.
    bool is_inner;
    // The rise in the error if it were zero, to second order, and only the intercept and its own
    // term's coefficient made up for that.
    double importance;
    // The rise in the error for a change of 1, if every other number made up for that.
    double curvature;
    bool is_redundant;  // Earlier numbers can do all that it does.
  };

  std::vector<Number> numbers;  // The coefficients, and then the free constants.
  // The rise in the error when each row is predicted by a fit that lacks it.
  double leave_one_out = 0.0;
};

// All that the score needs but the units, for a formula on the core scale that was fitted to the
// problem's final target. `error` is a share of the null model's.
Measurements measurements_of(const Problem& problem, const TermSum& sum, double error,
                             const Sensitivity& sensitivity);

class SensitivityMeter {
 public:
  // `counted_rows` is as in Family.
  SensitivityMeter(const Dataset<double>& data, const Target& target, double counted_rows);

  Sensitivity measure(TermSum sum);

 private:
  double dot(const double* first, const double* second) const;
  double* basis(std::size_t index) { return basis_.data() + index * rows_; }
  void orthogonalise(const std::vector<const double*>& columns);
  double left_after(const double* column, std::size_t other, bool centred) const;
  double leave_one_out(const double* residual, std::size_t count);

  const Dataset<double>& data_;
  const Kernels<double>& kernels_;
  Fitter<double> fitter_;
  std::size_t rows_;
  double weight_;  // Of those rows.
  double counted_rows_;
  std::vector<const double*> columns_;
  std::vector<double> basis_;    // Orthonormal; a redundant column leaves zeros.
  std::vector<double> inverse_;  // Row k makes basis vector k from the columns.
};

}  // namespace legible

#endif
