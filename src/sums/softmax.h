#ifndef LEGIBLE_SUMS_SOFTMAX_H
#define LEGIBLE_SUMS_SOFTMAX_H

#include <vector>

#include "sums/design.h"
#include "support/cholesky.h"

namespace legible::sums {

// One sum of terms for each class, as a table of terms by classes with few cells filled. A term has
// a cell for all the classes but one at most, as only their differences matter.
struct ClassSums {
  struct Cell {
    std::size_t term;  // Its place among the solver's terms. The first is the constant.
    std::size_t of;    // Its class.
    double coefficient = 0.0;
  };

  std::vector<Cell> cells;
  double prior_width = 1.0;
  Measurements fit;
  double price = 0.0;
  double description = kUnfit;
};

// The multinomial likelihood of such sums, and Newton's method for their coefficients under the
// prior. Each row's class, from 0, is the first column of the design's response.
class Softmax {
 public:
  // What cells for a term would bring, if they are added in this order.
  struct Gain {
    std::size_t of;
    double nats;  // Less the price of its coefficient.
  };

  Softmax(const Design& design, const Score& score, const std::vector<Term>& terms,
          std::size_t classes);

  // The mean deviance, as a share of that of the classes' shares.
  double error_of(const ClassSums& sums);
  // Until a step promises less than `enough` nats. Sets the sums' `fit`, and returns false if a
  // cell is redundant.
  bool fit(ClassSums& sums, double enough);

  // The rest describes the sums last fitted.
  std::vector<Gain> gains(const ClassSums& sums, std::size_t term);
  // The nats that would be lost without these cells.
  double loss_without(const ClassSums& sums, const std::vector<std::size_t>& cells) const;
  // What the other classes add to one class's log odds, on a row.
  double offset(std::size_t of, std::size_t row) const;

 private:
  using Columns = std::vector<AlignedBuffer<double>>;

  const double* values(std::size_t term) const { return terms_[term].values->data(); }
  double mean_loss(const ClassSums& sums);
  double objective(const ClassSums& sums);
  double ridge(const ClassSums& sums, std::size_t term, double coefficient) const;
  void pose();
  std::vector<double> products(const ClassSums& sums, std::size_t term, std::size_t of,
                               std::size_t count, double* weighted);
  bool factorise(const ClassSums& sums);
  double spread(std::size_t term, std::size_t of) const;
  void measure(ClassSums& sums);

  const Design& design_;
  const Score& score_;
  const std::vector<Term>& terms_;
  std::size_t classes_;
  std::size_t rows_;
  double null_deviance_ = 0.0;
  double error_ = 1.0;
  // For each class. With weights w and chances p, the last four are w (y - p), sqrt(w) p, w p and
  // sqrt(w p (1 - p)).
  Columns predictors_;
  Columns chances_;
  Columns residuals_;
  Columns shared_weights_;
  Columns own_weights_;
  Columns root_curvatures_;
  Columns weighted_;  // For each cell, and then for each class of a further term.
  AlignedBuffer<double> largest_;
  AlignedBuffer<double> totals_;
  AlignedBuffer<double> scratch_;
  Cholesky cholesky_;
  std::vector<std::vector<double>> inverse_;  // The columns of that factor's inverse.
};

// The mean deviance of the classes' shares.
double null_deviance_of(const Table& table, std::size_t classes);

}  // namespace legible::sums

#endif
