#ifndef LEGIBLE_ODE_INTEGRATOR_H
#define LEGIBLE_ODE_INTEGRATOR_H

#include <vector>

#include "ode/rates.h"
#include "ode/series.h"
#include "ode/system.h"

namespace legible::ode {

constexpr double kLoosestTolerance = 3e-5;
constexpr double kTightestTolerance = 1e-9;

// Solves a system by the Dormand-Prince method of order 5, in a bounded number of steps.
//
// A solution at one time is the states, and then with `has_slopes` a row for each state: its
// derivatives by the initial states and by the numbers.
class Integrator {
 public:
  Integrator(const Data& data, const Form& form, const System& system, bool has_slopes);

  std::size_t size() const { return size_; }
  // In about nanoseconds.
  double work() const { return work_; }
  void set_tolerance(double tolerance) { tolerance_ = tolerance; }
  // A further limit, on the steps of all the solutions from here on.
  void allow_steps(double steps) {
    steps_ = 0.0;
    allowed_steps_ = steps;
  }
  double steps() const { return steps_; }

  // The solution at the start of a piece. A state whose initial value the form gives ignores
  // `states` at the start of a series.
  const double* start(const Piece& piece, const double* states, const double* numbers);
  // Goes on to write the solution at each of `times`, which do not fall. Returns false if it is
  // undefined or takes too many steps, as when it blows up.
  bool solve(const double* times, std::size_t count, double* out);

 private:
  void derive(double time, const double* solution, double* out);
  double attempt(double step);
  void interpolate(double step, double share, double* out) const;
  double next_stop(double end);

  const Data& data_;
  const Form& form_;
  std::size_t numbers_;
  std::size_t size_;
  Rates rates_;
  Rates initial_;
  bool reads_inputs_ = false;
  std::size_t spare_steps_;
  double tolerance_ = kLoosestTolerance;
  double work_ = 0.0;
  double steps_ = 0.0;
  double allowed_steps_ = HUGE_VAL;
  double time_ = 0.0;
  std::size_t row_ = 0;  // The last that is not after `time_`, where inputs are read.
  std::size_t last_row_ = 0;
  std::vector<double> present_;
  std::vector<double> next_;
  std::vector<double> stages_;
  std::vector<double> least_sizes_;  // Errors in a smaller state are compared with these.
};

}  // namespace legible::ode

#endif
