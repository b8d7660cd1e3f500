#ifndef LEGIBLE_FIT_REPORT_H
#define LEGIBLE_FIT_REPORT_H

#include <functional>
#include <set>
#include <vector>

#include "fit/problem.h"
#include "formula/constants.h"

namespace legible {

// How far a formula is from the outcome on some rows.
struct Errors {
  double share = 0.0;  // The family's error, as a share of the null model's on the training rows.
  double loss = 0.0;   // The same in the outcome's units.
  double squared = 0.0;
};

// A finished formula, scored in double precision exactly as it is written.
struct Candidate {
  Tree formula;  // The linear predictor without the offset, on the raw scale.
  Tree core;
  WrittenModel model;
  Features features;
  Errors training;
  Errors validation;
  // For the default search: as in Polished, on every row.
  double description = 0.0;
  double price = 0.0;
  double freedom = 0.0;  // The part of the price that is for the structure.
  double optimism = 1.0;
  std::size_t start = 0;    // Which of the user's starts it is, from 1.
  int digits = 17;          // The fewest that keep its accuracy and its shapes.
  bool is_admitted = true;  // Whether the gate passes the formula as printed.
};

// The fewest digits, from 3, at which rounding costs at most half a percent of the `error`, and
// `slack`. `error_at` gives the error with the numbers rounded to so many.
int digits_to_show(const std::function<double(int)>& error_at, double error, double slack);

// Asks the gate about the formula, and gives it the digits that keep its shapes on display.
void judge_as_printed(const Rules& rules, Candidate& candidate);

using ColumnSet = std::set<std::size_t>;
ColumnSet columns_of(const std::vector<TermSum>& sums);

// Scores finished formulas on every row. Workers share it.
class Reporter {
 public:
  Reporter(const Problem& problem, const Table& validation, const ColumnSet& columns);

  // The columns as they came, and the problem's final target.
  const Dataset<double>& training() const { return training_; }
  // `raw` is fitted to training().
  Candidate score(TermSum raw, Tree core) const;
  Candidate constant() const;

 private:
  double error_of(const Dataset<double>& data, const Tree& formula, std::size_t rows) const;
  Errors errors_of(const Dataset<double>& data, const Tree& formula) const;
  int digits_of(const Tree& formula) const;

  const Problem& problem_;
  Dataset<double> training_;
  Dataset<double> validation_;
};

}  // namespace legible

#endif
