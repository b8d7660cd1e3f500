#ifndef LEGIBLE_AWE_RULEBOOK_SIGNIFICANCE_H
#define LEGIBLE_AWE_RULEBOOK_SIGNIFICANCE_H

#include <cstddef>
#include <vector>

#include "awe/pool/sample.h"

namespace legible::awe {

// Conditions on bins, each on another feature.
using Conditions = std::vector<Condition>;

// Tests rules against chance. The best of n chi-squared statistics in noise is about 2 log(n) - 2.
//
// A feature must first prove itself: alone, among all the features, or else in a rule, among all
// the contexts that it was tried in. After that, each of its conditions need only beat the others
// on that feature, among the rows that meet the rest of its rule. So windows and sets of many
// levels need more than a single cut. Each end of a window is tested on its own.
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

  // Notes that the features of a rule that passed have proved themselves.
  void accept(const Conditions& conditions);

 private:
  void add_row(std::size_t row, double* sums) const;
  double log_tries(const Condition& condition) const;
  double evidence_alone(int feature) const;
  double trend(int feature) const;
  double robust_statistic(Span<int> rows, Span<double> values) const;
  // Whether the rows `inside` differ from the other `rows`.
  bool separates(const std::vector<int>& inside, std::vector<int> rows, double threshold) const;

  const Sample& sample_;
  double min_rows_;
  std::size_t dimensions_;
  std::vector<char> proven_;  // For each feature.
};

}  // namespace legible::awe

#endif
