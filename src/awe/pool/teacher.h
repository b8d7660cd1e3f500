#ifndef LEGIBLE_AWE_POOL_TEACHER_H
#define LEGIBLE_AWE_POOL_TEACHER_H

#include <array>
#include <cstddef>
#include <vector>

#include "awe/pool/additive.h"
#include "awe/pool/held_out.h"
#include "support/random.h"

namespace legible::awe {

// The best predictions that training can make, which a model's weights are then fitted to.
//
// An average of rules follows interactions well, but adds up separate smooth effects badly, and an
// additive model does the reverse. The teacher moves the rules' average in two ways: towards the
// additive model, and by how far that model's value for the row lies from its means in the same
// rules, which is the bias of averaging. The two steps and a calibration are fitted on held-out
// rows. The teacher is never part of a fit.
class Teacher {
 public:
  // The held-out rows met the rules of `forest`, under `weighting`. Predictions use those rules
  // that have weight in `forest`.
  Teacher(const Sample& sample, const Pool& forest, const HeldOut& held, const Weighting& weighting,
          Job& job);

  const Pool& pool() const { return pool_; }
  // Writes each dimension for a row that has `met` these rules of the pool.
  void predict(Span<Bin> bins, Span<int> met, double* means) const;
  // Each dimension of the prediction for each held-out row.
  const std::vector<double>& held_out() const { return held_out_; }

 private:
  using Steps = std::array<double, 2>;

  void fit_steps(const Sample& sample, const HeldOut& held, const std::vector<Steps>& moves);
  void fit_sharpness(const Sample& sample, const HeldOut& held);
  void calibrate(double* means) const;
  double ratio(double probability, std::size_t k) const;

  Outcome outcome_;
  Pool pool_;
  AdditiveModel additive_;
  std::vector<double> additive_means_;  // For each rule, of each dimension.
  std::vector<double> baseline_;
  Steps steps_{};
  double sharpness_ = 1.0;  // Scales distances from the baseline, for classes in log probability.
  std::vector<double> class_factors_;
  std::vector<double> held_out_;
};

// The weighted average of the rules that a row has `met`, for each dimension.
void average_rules(const Pool& pool, Span<int> met, double* means);

// A synthetic row: one of the sample's, with some of the values of a similar one.
void mix_row(const Sample& sample, std::size_t row, Random& random, Bin* bins);

}  // namespace legible::awe

#endif
