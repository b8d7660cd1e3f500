#ifndef LEGIBLE_AWE_POOL_TEACHER_H
#define LEGIBLE_AWE_POOL_TEACHER_H

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "awe/pool/additive.h"
#include "awe/pool/gaussian_process.h"
#include "awe/pool/held_out.h"
#include "support/random.h"

namespace legible::awe {

// The best predictions that training can make, which a model's weights are then fitted to.
//
// An average of rules follows sharp interactions well, but smooth effects badly. The teacher moves
// that average in three ways: towards an additive model; by how far that model's value for the row
// lies from its means in the same rules, which is the bias of averaging; and, if rows are few,
// towards a Gaussian process. The three steps and a calibration are fitted on held-out rows. The
// teacher is never part of a fit.
class Teacher {
 public:
  // The held-out rows met the rules of `forest`, under `weighting`. Predictions use those rules
  // that have weight in `forest`. `effort`, up to 1, scales the rows that count as few.
  Teacher(const Sample& sample, const Pool& forest, const HeldOut& held, const Weighting& weighting,
          double effort, Job& job);

  const Pool& pool() const { return pool_; }
  // Writes each dimension for a row that has `met` these rules of the pool.
  void predict(Span<Bin> bins, Span<int> met, double* means) const;
  // Each dimension of the prediction for each held-out row.
  const std::vector<double>& held_out() const { return held_out_; }
  // Their squared error over the baseline's.
  double unexplained() const { return unexplained_; }

 private:
  using Steps = std::array<double, 3>;

  double relative_error(const Sample& sample, const HeldOut& held) const;
  void fit_steps(const Sample& sample, const HeldOut& held, const std::vector<Steps>& moves);
  void fit_sharpness(const Sample& sample, const HeldOut& held);
  void fit_rates(const Sample& sample, std::vector<double> means, Job& job);
  void calibrate(double* means) const;
  double ratio(double probability, std::size_t k) const;

  Outcome outcome_;
  Pool pool_;
  AdditiveModel additive_;
  std::optional<GaussianProcess> process_;
  std::vector<double> terms_;  // For each rule, what it adds to each dimension for its weight.
  std::vector<double> baseline_;
  Steps steps_{};
  double sharpness_ = 1.0;  // Scales distances from the baseline, for classes in log probability.
  std::vector<double> class_factors_;
  std::vector<double> held_out_;
  double unexplained_ = 1.0;
};

// The weighted average of the rules that a row has `met`, for each dimension.
void average_rules(const Pool& pool, Span<int> met, double* means);

// A synthetic row: one of the sample's, with some of the values of a similar one.
void mix_row(const Sample& sample, std::size_t row, Random& random, Bin* bins);

}  // namespace legible::awe

#endif
