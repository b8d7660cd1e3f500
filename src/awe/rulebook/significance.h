#ifndef LEGIBLE_AWE_RULEBOOK_SIGNIFICANCE_H
#define LEGIBLE_AWE_RULEBOOK_SIGNIFICANCE_H

#include <cstddef>
#include <vector>

#include "awe/pool/sample.h"

namespace legible::awe {

// Conditions on bins, each on another feature.
using Conditions = std::vector<Condition>;

// Tests conditions against chance. Among the rows that meet the rest of its rule, a condition must
// separate the outcomes more clearly than the best of all that were tried would in noise. That
// best chi-squared statistic is about twice the logarithm of their number, so windows and sets of
// many levels need more. Each end of a window is tested on its own. A feature that shows no effect
// alone is found only by trying it within many pairs of conditions, which count as further tries.
class SignificanceTest {
 public:
  // A rule needs `min_rows`.
  SignificanceTest(const Sample& sample, double min_rows);

  double min_rows() const { return min_rows_; }
  double threshold(const Condition& condition) const;

  // The likelihood ratio statistic of some rows against the rest of `all`. Each holds a count, and
  // then a sum for each free dimension. In regression `squares` is the sum of squares of all.
  double statistic(const double* some, const double* all, double squares) const;

  // Whether every condition passes, also by a robust score test, which allows for few events,
  // outliers, unequal weights and clusters.
  bool passes(const Conditions& conditions) const;

 private:
  void add_row(std::size_t row, double* sums) const;
  bool matters_alone(int feature) const;
  bool separates(const std::vector<int>& inside, const std::vector<int>& outside,
                 double threshold) const;

  const Sample& sample_;
  double min_rows_;
  std::size_t dimensions_;
  std::vector<double> log_contexts_;  // For each feature, of the rules that it was tried in.
};

}  // namespace legible::awe

#endif
