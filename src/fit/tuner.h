#ifndef LEGIBLE_FIT_TUNER_H
#define LEGIBLE_FIT_TUNER_H

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "fit/normal_equations.h"
#include "fit/pins.h"
#include "formula/evaluator.h"
#include "formula/term_sum.h"

namespace legible {

// Fits a formula's numbers on the first rows of a data set: coefficients by least squares, and
// inner constants by Levenberg-Marquardt with the coefficients projected out. Each worker owns one.
template <typename T>
class Tuner {
 public:
  static constexpr double kFirstDamping = 1e-4;

  struct Effort {
    std::size_t rows = 0;
    int steps = 0;
    double tolerance = 0.0;  // Stop when a step promises less than this share of the error.
    double useless_above = std::numeric_limits<double>::infinity();
    bool warm = false;  // The coefficients are already close, so solve for a correction.
    double damping = kFirstDamping;
  };

  // Mean squared errors, infinite if the formula is not finite on every row.
  struct Result {
    double error;
    double predicted;  // What the next step would reach if the formula were linear.
  };

  // The weighted least-squares problem to solve, which at first is the data set's own.
  struct WeightedTarget {
    const T* root_weights;
    const T* target;
    double total_weight = 0.0;  // By which sums of squares are divided; 0 for their own.
    bool centred = true;        // Not where the terms span decades, as their weights then do.
  };

  Tuner(const Dataset<T>& data, std::size_t block_rows)
      : target_{data.root_weights.data(), data.target.data()},
        kernels_(kernels_of(data)),
        evaluator_(data, block_rows) {}

  void set_target(const WeightedTarget& target) { target_ = target; }
  // Fits will pass through these points, as they are at the time.
  void respect(Pins<T>& pins) { pins_ = &pins; }
  const T* root_weights() const { return target_.root_weights; }

  Result tune(TermSum& sum, const Effort& effort);

  // The error of the formula as it stands, summed from its residuals.
  double error_of(const TermSum& sum, std::size_t rows);

  // Linearises the formula on one block of rows, and finds the slope of node `focus` too. Until
  // the next call, gain() then tells what adding a weighted column would bring.
  static constexpr std::size_t kNoFocus = std::numeric_limits<std::size_t>::max();
  bool linearise(TermSum& sum, std::size_t focus = kNoFocus);
  NormalEquations::Gain gain(const T* column);
  // After linearise(): the weighted columns of the intercept, the terms, the free constants and the
  // residual. A constant's column is to be multiplied by its slope_factor().
  const T* column(std::size_t index) const { return columns_[index]; }
  double slope_factor(std::size_t constant) const { return pass_.constants[constant].slope_factor; }

  const Evaluator<T>& evaluator() const { return evaluator_; }

 private:
  struct Constant {
    std::size_t node;
    std::size_t term;
    double slope_factor;
  };

  // One pass over the rows, and the numbers it was made with.
  struct Pass {
    NormalEquations equations;
    std::vector<Constant> constants;
    std::vector<double> shifts;
    double weight = 1.0;
  };

  void find_constants(const TermSum& sum, bool tunable, std::size_t focus);
  void fill_columns(const TermSum& sum, std::size_t first, std::size_t rows);
  Result solve(TermSum& sum, std::size_t rows, bool warm, double damping);
  void take_step(TermSum& sum, Pass& pass);

  WeightedTarget target_;
  Pins<T>* pins_ = nullptr;
  const Kernels<T>& kernels_;
  Evaluator<T> evaluator_;
  Pass pass_;
  Pass best_pass_;
  TermSum best_;
  bool needs_slopes_ = false;
  std::vector<std::uint8_t> wanted_;
  AlignedBuffer<T> buffers_;
  std::vector<const T*> columns_;
  std::vector<double> products_;
};

}  // namespace legible

#endif
