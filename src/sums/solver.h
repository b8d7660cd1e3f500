#ifndef LEGIBLE_SUMS_SOLVER_H
#define LEGIBLE_SUMS_SOLVER_H

#include <memory>
#include <vector>

#include "fit/loss.h"
#include "fit/prior.h"
#include "sums/design.h"
#include "support/cholesky.h"

namespace legible::sums {

// A fitted sum of terms. Its coefficients multiply the terms' scaled `values`.
struct Sum {
  std::vector<Term> terms;
  std::vector<double> coefficients;
  double intercept = 0.0;
  bool has_log_link = false;
  double prior_width = 1.0;  // See fit/prior.h. Each fit sets that which suits the next.
  Measurements fit;
  double description = kUnfit;
};

// The terms and their coefficients on the core scale, without any link.
TermSum linear_predictor(const Sum& sum, bool has_intercept);

// A column against the working least-squares problem of a fitted sum.
struct Projection {
  double with_residual = 0.0;
  double square = 0.0;            // Its whole sum of squares.
  double novelty = 0.0;           // What the sum's terms leave of that.
  const double* along = nullptr;  // Its coordinates in the orthonormal basis of those terms.
};

// Fits the coefficients of a sum by reweighted least squares, and keeps an orthonormal basis of its
// terms, from which the effect of adding, dropping or swapping one follows without a refit.
class Solver {
 public:
  explicit Solver(const Design& design);

  // Starts from the sum's coefficients. Returns false if a term is redundant or the loss undefined.
  [[nodiscard]] bool fit(Sum& sum);

  // The rest describes the sum last fitted.
  std::size_t size() const { return columns_.size(); }
  const double* basis(std::size_t index) const { return columns_[index]; }
  const double* root_weights() const { return root_weights_.data(); }
  const double* residual() const { return residual_.data(); }
  // With clusters, the basis and the residual are whitened.
  const SharedMisses& shared() const { return shared_; }

  // `along` has room for size() numbers, and `weighted` for a column.
  Projection project(const double* values, double* weighted, double* along) const;
  // These give the fall in the working sum of squares.
  static double gain_of_adding(const Projection& column);
  double gain_of_dropping(std::size_t term) const { return -std::pow(signals_[term], 2); }
  double gain_of_swapping(std::size_t term, const Projection& column) const;
  // What such a fall is worth.
  double nats(double gain) const;

 private:
  double* column(std::size_t index) { return storage_.data() + index * stride_; }
  void predict(const Sum& sum);
  double pose(const Sum& sum);
  double objective_of(const Sum& sum);
  bool factorise(const Sum& sum);
  double take_step(Sum& sum);
  void orthonormalise(const Cholesky& factor);
  void measure(Sum& sum);
  [[nodiscard]] bool share_misses(Sum& sum);

  const Design& design_;
  const Family& family_;
  std::size_t rows_;
  std::size_t stride_;
  std::size_t first_term_;  // Among the columns; the intercept may come before it.
  std::unique_ptr<Loss<double>> loss_;
  std::unique_ptr<BlockArena<double>> arena_;
  AlignedBuffer<double> predictor_;
  AlignedBuffer<double> linked_;     // Under a log link, its exponential.
  AlignedBuffer<double> predicted_;  // Either of them with the offset.
  AlignedBuffer<double> root_weights_;
  AlignedBuffer<double> residual_;
  AlignedBuffer<double> storage_;
  std::vector<const double*> columns_;
  std::vector<double> means_;
  std::vector<double> squares_;
  std::vector<double> ridges_;  // For each term.
  std::vector<double> departures_;
  Cholesky cholesky_;            // Of the normal equations.
  std::vector<double> normals_;  // For each term, the unit vector that is orthogonal to the others.
  std::vector<double> signals_;  // The fit's length along each of those.
  SharedMisses shared_;
  double error_ = 1.0;
  double nats_ = 0.0;  // Of that error.
  double rate_ = 1.0;
};

}  // namespace legible::sums

#endif
