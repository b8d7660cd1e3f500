#ifndef LEGIBLE_ODE_SHOOTING_H
#define LEGIBLE_ODE_SHOOTING_H

#include <algorithm>
#include <functional>
#include <vector>

#include "fit/family.h"
#include "fit/group_equations.h"
#include "ode/integrator.h"
#include "ode/noise.h"
#include "support/cancellation.h"

namespace legible::ode {

// An integration need only be as accurate as the residuals call for.
inline double tolerance_for(double error) {
  return std::clamp(1e-3 * std::sqrt(error), kTightestTolerance, kLoosestTolerance);
}

// What every stage of a search reads.
struct Context {
  const Data& data;
  const Form& form;
  const Noise& noise;
  Cancellation& cancellation;
};

// A system and its paths.
struct Fit {
  System system;
  std::vector<double> path;  // A row of states for each time. A piece starts from its first row.
  // The geometric mean, over measurements, of the share of their state's variance that is left.
  double error = kUnfit;
  std::vector<double> variances = {};  // Of each state's weighted residuals.
  // As in Measurements. The importances are of the shared numbers and the pieces' initial states.
  std::vector<std::vector<double>> spreads = {};
  std::vector<double> importances = {};

  bool is_exact() const { return error < 10 * kExactShare; }
};

// Fits a system's numbers and each piece's initial state to the measurements, by
// Levenberg-Marquardt. The states have a variance each. The unknowns of a piece are eliminated
// first, and then those of a series, so the work is linear in both.
class Shooter {
 public:
  // Receives an estimate of the least error within reach, and says whether that is of no use.
  using Verdict = std::function<bool(double)>;

  Shooter(const Context& at, const System& system);

  // Both return false, and leave the fit as it was, if it cannot be integrated. improve() also does
  // if it gives up.
  bool measure(Fit& fit, const Pieces& pieces);
  bool improve(Fit& fit, const Pieces& pieces, int steps, const Verdict& is_hopeless = nullptr);

  void make_precise() { is_precise_ = true; }
  // Makes it give up on a start that takes many steps.
  void refuse_stiff_starts() { refuses_stiff_starts_ = true; }
  // After either: for each piece, the information on its initial state and the numbers.
  std::vector<double> information();
  double work() const { return work_ + integrator_.work(); }

 private:
  struct Point {
    std::vector<double> numbers;  // A row for each series.
    std::vector<double> initial;  // A row for each piece.
    std::vector<double> solutions;
    std::vector<double> variances;
    double error = kUnfit;
    double steps = 0.0;
  };

  bool evaluate(Point& point, double expected_error, double allowed_steps);
  void add_products();
  double propose(double damping);
  void reduce_piece(std::size_t piece, double damping);
  void hold_at_limit(std::size_t number);
  void move_numbers(const std::vector<double>& steps);
  void move_initial_states();
  void store(Fit& fit) const;
  void store_precisions(Fit& fit);

  const Context& at_;
  Integrator integrator_;
  std::size_t numbers_;
  std::size_t side_;  // The initial states, the numbers and the residual.
  std::vector<std::size_t> own_;
  std::vector<std::size_t> shared_;
  std::vector<bool> keeps_sign_;
  bool is_precise_ = false;
  bool refuses_stiff_starts_ = false;
  const Pieces* pieces_ = nullptr;
  double observations_ = 0.0;
  Point present_;
  Point trial_;
  std::vector<double> products_;  // An upper triangle for each piece.
  std::vector<double> reduced_;
  double fall_ = 0.0;
  GroupEquations equations_;
  double work_ = 0.0;
};

}  // namespace legible::ode

#endif
