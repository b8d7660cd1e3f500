#include "fit/equivalent_values.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace legible {

namespace {

constexpr EquationFitter::Effort kAfterChange{100, 1e-15, true};

// The change in a constant that turns a wave by a whole period, or 0 if it is not a phase.
double period_of(const Template& pattern, const double* values, std::size_t named) {
  const auto angle = [&](std::size_t wave, double change, double column) {
    std::vector<double> variables(pattern.columns, column);
    variables.insert(variables.end(), values, values + pattern.named.size());
    variables[pattern.columns + named] += change;
    variables.resize(variables.size() + pattern.holes.size(), column);
    return value_at(pattern.tree, wave - 1, variables);
  };
  for (std::size_t wave = 0; wave < pattern.tree.size(); ++wave) {
    if (!is_periodic(pattern.tree[wave].op)) continue;
    const double turn = angle(wave, 1.0, 1.0) - angle(wave, 0.0, 1.0);
    const double elsewhere = angle(wave, 1.0, 2.0) - angle(wave, 0.0, 2.0);
    if (turn != 0.0 && std::abs(elsewhere / turn - 1.0) < 1e-6) return 2 * kPi / std::abs(turn);
  }
  return 0.0;
}

class Chooser {
 public:
  Chooser(const Template& pattern, EquationFitter& fitter, Solution& solution)
      : pattern_(pattern),
        fitter_(fitter),
        solution_(solution),
        equation_(fitter.equation()),
        allowed_((1.0 + 1e-9) * fitter.error_of(solution) + 1e-28) {}

  void hold_redundant() {
    for (const std::size_t named : fitter_.redundant_values(solution_)) {
      if (named >= pattern_.named.size()) continue;
      const Interval limits = equation_.limits[named];
      const double start = pattern_.named[named].start;
      for (const double value : std::isfinite(start) ? std::vector{start} : std::vector{0.0, 1.0}) {
        equation_.limits[named] = {value, value};
        fitter_.load(equation_);
        const auto hold = [&](double* values) { values[named] = value; };
        if (limits.holds(value) && take_if(hold, [](const Solution&) { return true; })) break;
        equation_.limits[named] = limits;
      }
    }
    fitter_.load(equation_);
  }

  // Changing a sign may need another to change too, or a phase to move by half a period.
  void mend_signs() {
    const auto has_fewer = [&](const Solution& trial) {
      return count_odd(trial) < count_odd(solution_);
    };
    for (std::size_t round = 0; round < 2; ++round) {
      for (std::size_t first = 0; first < pattern_.named.size(); ++first) {
        for (std::size_t second = 0; second < pattern_.named.size() && is_odd(solution_, first);
             ++second) {
          const auto negate = [&](double* values) {
            values[first] = -values[first];
            if (second != first) values[second] = -values[second];
          };
          const auto turn = [&](double* values) {
            values[second] += period_of(pattern_, values, second) / 2;
          };
          if (!take_if(negate, has_fewer) && is_phase(second)) take_if(turn, has_fewer);
        }
      }
    }
  }

  void reduce_phases() {
    for (std::size_t named = 0; named < pattern_.named.size(); ++named) {
      const double start = pattern_.named[named].start;
      const auto reduce = [&](double* values) {
        const double period = period_of(pattern_, values, named);
        const double low = std::isfinite(start) ? start - period / 2 : 0.0;
        values[named] -= period * std::floor((values[named] - low) / period);
      };
      if (is_phase(named)) take_if(reduce, [](const Solution&) { return true; });
    }
  }

 private:
  bool is_phase(std::size_t named) const {
    return period_of(pattern_, solution_.row(0), named) > 0;
  }

  bool is_odd(const Solution& solution, std::size_t named) const {
    return !is_phase(named) && (solution.row(0)[named] < 0) != (pattern_.named[named].start < 0);
  }

  std::size_t count_odd(const Solution& solution) const {
    std::size_t count = 0;
    for (std::size_t named = 0; named < pattern_.named.size(); ++named)
      count += is_odd(solution, named) ? 1 : 0;
    return count;
  }

  // Makes the change in every group, and solves the linear values again.
  bool take_if(const std::function<void(double*)>& change,
               const std::function<bool(const Solution&)>& is_wanted) {
    Solution trial = solution_;
    const std::size_t count = equation_.values.size();
    for (std::size_t cell = 0; cell < trial.values.size(); ++cell) {
      if (cell % count == 0) change(&trial.values[cell]);
      if (!equation_.limits[cell % count].holds(trial.values[cell])) return false;
    }
    if (trial.values == solution_.values) return true;
    EquationFitter::Effort effort = kAfterChange;
    effort.useless_above = 1.01 * allowed_;
    if (!(fitter_.error_of(trial) <= allowed_ || fitter_.fit(trial, effort) <= allowed_) ||
        !is_wanted(trial))
      return false;
    solution_ = trial;
    return true;
  }

  const Template& pattern_;
  EquationFitter& fitter_;
  Solution& solution_;
  Equation equation_;
  double allowed_;
};

}  // namespace

void prefer_expected_values(const Template& pattern, EquationFitter& fitter, Solution& solution) {
  if (pattern.named.empty()) return;
  Chooser chooser(pattern, fitter, solution);
  chooser.hold_redundant();
  chooser.mend_signs();
  chooser.reduce_phases();
}

}  // namespace legible
