#include "ode/description.h"

#include <algorithm>
#include <utility>

#include "support/random.h"

namespace legible::ode {

namespace {

// In nats. That a state was positive so far is evidence about its law, which the data may outweigh.
constexpr double kMayTurnNegative = 4.0;
constexpr double kTurnsNegative = 8.0;
constexpr double kBlowsUp = 5.0;
constexpr std::size_t kProbes = 48;
constexpr std::size_t kSeriesContinued = 8;

// A system is scored as a template with holes. Its series' initial states are no evidence.
Specification for_systems(Specification spec, const Data& data, const Form& form, double evidence) {
  const auto is_fitted = [](const Tree& tree) { return tree.empty(); };
  const auto fitted = std::count_if(form.initial.begin(), form.initial.end(), is_fitted);
  const double left = data.measurements - static_cast<double>(fitted * data.series.size());
  spec.observations = std::max(evidence * left, 1.0);
  spec.groups = data.series.size();
  spec.pattern = Template::open(form.columns, spec.rules.operators, spec.rules.max_size);
  return spec;
}

}  // namespace

Description::Description(const Data& data, const Form& form, Specification spec, double evidence)
    : data_(data),
      form_(form),
      problem_(as_table(data.filled, data.times),
               for_systems(std::move(spec), data, form, evidence)),
      score_(problem_) {}

double Description::of_term(const Tree& shape) const {
  return score_.of_structure(as_one_term(shape), 1.0) - problem_.spec.prices.any_terms;
}

double Description::length(const Fit& fit, double error, const Pieces& pieces) const {
  Measurements measured;
  measured.error = error;
  measured.group_spreads = fit.spreads;
  const std::size_t restarts = (pieces.size() - data_.series.size()) * data_.states;
  double values = 0.0;
  double numbers = static_cast<double>(restarts);
  for_each_number(fit.system, [&](const Number& number, Role /*role*/) {
    values += static_cast<double>(std::max<std::size_t>(number.by_series.size(), 1));
    ++numbers;
  });
  values += static_cast<double>(restarts);
  // As in the search for formulas, each number needs two measurements.
  const double left = data_.measurements - static_cast<double>(data_.series.size() * data_.states);
  if (!fit.system.terms.empty() && 2 * values > left) return kUnfit;
  double price = score_.price(TermSum{}, measured) + numbers * of_number(error);
  for (const Term& term : fit.system.terms)
    price += of_term(term.tree()) + static_cast<double>(term.uses.size() - 1) * of_further_use();
  return score_.length(price, error, std::pow(std::max(0.1, 1 - values / data_.measurements), -2));
}

double Description::of_behaviour(const Fit& fit) const {
  std::vector<std::size_t> unsafe;
  for (std::size_t state = 0; state < data_.states; ++state) {
    if (data_.positivity[state] == Positivity::kNone) continue;
    if (stays_positive(data_, form_, fit.system, state)) continue;
    if (data_.positivity[state] == Positivity::kRequired) return kUnfit;
    unsafe.push_back(state);
  }
  if (form_.holes.empty()) return 0.0;
  // Some series go on for as long again.
  Integrator integrator(data_, form_, fit.system, false);
  double worst = 0.0;
  const std::size_t stride = data_.series.size() / kSeriesContinued + 1;
  for (std::size_t index = 0; index < data_.series.size(); index += stride) {
    const Piece& series = data_.series[index];
    const std::size_t last = series.end - 1;
    std::vector<double> times(series.end - series.first);
    for (std::size_t row = 0; row < times.size(); ++row)
      times[row] = data_.times[series.first + row] + data_.duration(series);
    std::vector<double> path(times.size() * data_.states);
    integrator.start({index, last, series.end}, &fit.path[last * data_.states],
                     values_of(fit.system, index).data());
    if (!integrator.solve(times.data(), times.size(), path.data()))
      worst = std::max(worst, kBlowsUp);
    for (const std::size_t state : unsafe) {
      for (std::size_t cell = state; cell < path.size(); cell += data_.states)
        worst = path[cell] < -1e-4 * data_.scales[state] ? kTurnsNegative : worst;
    }
  }
  return worst + kMayTurnNegative * static_cast<double>(unsafe.size());
}

bool stays_positive(const Data& data, const Form& form, const System& system, std::size_t state) {
  Rates rates({write_rates(form, system)[state]}, form.columns + system.count_numbers());
  const double rounding = 1e-9 * data.scales[state] / data.mean_duration();
  Random random(0);
  for (std::size_t probe = 0; probe < std::max(kProbes, data.series.size()); ++probe) {
    const Piece& series = data.series[probe % data.series.size()];
    const std::vector<double> numbers = values_of(system, series.series);
    std::copy(numbers.begin(), numbers.end(), rates.variables() + form.columns);
    for (std::size_t column = 0; column < form.columns; ++column) {
      const bool is_state = column < data.states;
      const double value = data.is_measured[column] ? data.filled[column][random.below(data.rows())]
                                                    : data.scales[column];
      rates.variables()[column] = value * (is_state ? std::exp(random.uniform(-6, 4)) : 1.0);
    }
    // Not 0 itself, where x * log(x) is undefined.
    rates.variables()[state] = 1e-100 * data.scales[state];
    double rate = 0.0;
    rates.evaluate(&rate);
    if (!(rate >= -rounding)) return false;
  }
  return true;
}

}  // namespace legible::ode
