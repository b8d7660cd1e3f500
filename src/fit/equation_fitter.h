#ifndef LEGIBLE_FIT_EQUATION_FITTER_H
#define LEGIBLE_FIT_EQUATION_FITTER_H

#include <memory>
#include <vector>

#include "data/segments.h"
#include "fit/equation_pins.h"
#include "fit/group_equations.h"
#include "fit/loss.h"
#include "fit/problem.h"
#include "formula/evaluator.h"
#include "formula/model.h"

namespace legible {

// The values of an equation on some segments that follow one another.
struct Solution {
  std::size_t first = 0;
  std::size_t segments = 1;
  std::vector<double> values;  // A row for each segment.
  std::vector<bool> differs;   // By group. Empty if none does.

  const double* row(std::size_t place) const {
    return values.data() + place * (values.size() / segments);
  }
  std::vector<double> typical() const { return typical_values(values, segments); }
};

// Fits an equation whose constants may repeat, have limits, or differ by group: Levenberg-Marquardt
// under any loss, with the linear values solved again after each step. Errors are shares of the
// null model's. Each worker owns one.
class EquationFitter {
 public:
  struct Effort {
    int steps;
    double tolerance;  // Stop when a step promises less than this share of the error.
    bool cold;         // The linear values may be anything.
    double useless_above = kUnfit;
  };

  EquationFitter(const SegmentedRows& rows, const Problem& problem);

  void load(const Equation& equation);
  const Equation& equation() const { return equation_; }
  const std::vector<bool>& is_linear() const { return is_linear_; }
  const SegmentedRows& rows() const { return rows_; }

  double fit(Solution& solution, const Effort& effort);
  double error_of(const Solution& solution) { return pass(solution, Pose::kNothing).error; }
  // The mean squared error of the prediction, in the outcome's units.
  double squared_error(const Solution& solution);
  // The leave-one-out error over the error, to first order, if these rows stand for `observations`.
  double optimism(const Solution& solution, double observations);
  // In the layout of the values: the rise in the error if one that differs were off by 1, and the
  // earlier ones made up for that.
  std::vector<double> curvature(const Solution& solution);
  // How well the first segment's rows determine each value, as in Sensitivity.
  struct Precision {
    double curvature;
    bool is_redundant;
  };
  std::vector<Precision> precisions(const Solution& solution);
  // The shared values that others can stand in for. Linear ones are the last to be named.
  std::vector<std::size_t> redundant_values(const Solution& solution);

 private:
  enum class Pose : std::uint8_t { kNothing, kAtFit, kAtOutcome, kAtNull, kLeavingOut, kOntoPins };
  struct Assessment {
    double error;
    double rate;  // Its change for a unit of the sum of squares.
  };

  template <typename Visit>
  double for_each_block(const Solution& solution, const Visit& visit);
  void profile(const Solution& solution);
  void add_products(std::size_t segment, std::size_t rows, const double* root_weights,
                    const double* residual);
  void centre_products();
  void leave_rows_out(std::size_t segment, std::size_t rows);
  Assessment pass(const Solution& solution, Pose pose);
  void hold_at_limits(const Solution& solution);
  double solve(const Solution& solution, bool linear_only, double damping);
  void take_step(Solution& solution) const;
  Assessment settle(Solution& solution);
  double descend(Solution& solution, const Effort& effort);
  double fit_through_pins(Solution& solution, const Effort& effort);
  bool pin_excesses(const Solution& solution);

  const SegmentedRows& rows_;
  Family family_;
  double null_error_;
  double null_predictor_;
  std::unique_ptr<Loss<double>> loss_;
  const Shapes* shapes_;
  std::unique_ptr<EquationPins> pins_;  // Null without points or bounds.
  double pin_weight_ = 0.0;             // Over that of a segment's rows. At 0, a pass ignores pins.
  double worst_miss_ = 0.0;             // Of a segment's pins, in the last pass.
  Evaluator<double> evaluator_;
  BlockArena<double> arena_;
  Equation equation_;
  std::vector<bool> is_linear_;
  std::vector<std::uint8_t> wanted_;
  AlignedBuffer<double> slopes_;
  AlignedBuffer<double> predictor_;
  std::vector<const double*> columns_;
  std::vector<double> level_products_;  // Of each slope with a constant, and that with itself.
  GroupEquations equations_;
  GroupEquations kept_;
  std::vector<std::size_t> own_;
  std::vector<std::size_t> shared_;
  std::vector<double> damping_;
  std::vector<double> steps_;
  double leverage_scale_ = 1.0;
  double shared_leverage_ = 0.0;
  double left_out_rise_ = 0.0;
  Solution trial_;
  std::vector<double> unsettled_;
};

}  // namespace legible

#endif
