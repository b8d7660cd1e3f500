#include "ode/behaviour.h"

#include <algorithm>

#include "support/random.h"

namespace legible::ode {

namespace {

// In nats. Real systems seldom do these things, but the data may outweigh that.
constexpr double kMayTurnNegative = 4.0;
constexpr double kTurnsNegative = 8.0;
constexpr double kBlowsUp = 5.0;
constexpr double kInfiniteRate = 3.0;
constexpr std::size_t kProbes = 48;
constexpr std::size_t kSeriesContinued = 8;
constexpr double kNearbyRatio = 1.2;
// Not 0 itself, where x * log(x) is undefined.
constexpr double kNearlyZero = 1e-100;

bool is_finite_at_zero(const Data& data, const Form& form, const Fit& fit, std::size_t state) {
  Rates rates(write_rates(form, fit.system), form.columns + fit.system.count_numbers());
  const std::vector<double> numbers = values_of(fit.system, 0);
  std::copy(data.scales.begin(), data.scales.end(), rates.variables());
  std::copy(numbers.begin(), numbers.end(), rates.variables() + form.columns);
  const auto rates_at = [&](double share) {
    std::vector<double> values(data.states);
    rates.variables()[state] = share * data.scales[state];
    rates.evaluate(values.data());
    return values;
  };
  const std::vector<double> near = rates_at(std::sqrt(kNearlyZero));
  const std::vector<double> nearer = rates_at(kNearlyZero);
  return std::equal(near.begin(), near.end(), nearer.begin(), [](double first, double second) {
    return std::isfinite(second) && std::abs(second) <= 1.1 * std::abs(first);
  });
}

// A series goes on for as long again, and is run again from starts around its own.
double price_of_paths(const Data& data, Integrator& integrator, const Fit& fit, const Piece& series,
                      const std::vector<std::size_t>& unsafe) {
  const std::vector<double> numbers = values_of(fit.system, series.series);
  const auto price_from = [&](std::size_t row, const double* states) {
    std::vector<double> times(series.end - series.first);
    for (std::size_t place = 0; place < times.size(); ++place)
      times[place] =
          data.times[row] + (data.times[series.first + place] - data.times[series.first]);
    std::vector<double> path(times.size() * data.states);
    integrator.start({series.series, row, series.end}, states, numbers.data());
    const bool is_bounded = integrator.solve(times.data(), times.size(), path.data());
    for (const std::size_t state : unsafe) {
      for (std::size_t cell = state; cell < path.size(); cell += data.states) {
        if (path[cell] < -1e-4 * data.scales[state]) return kTurnsNegative;
      }
    }
    return is_bounded ? 0.0 : kBlowsUp;
  };
  double worst = price_from(series.end - 1, &fit.path[(series.end - 1) * data.states]);
  // The states move up and down together, and then in turn.
  for (std::size_t start = 0; start < (data.states > 1 ? 4 : 2); ++start) {
    std::vector<double> nearby(data.states);
    for (std::size_t state = 0; state < data.states; ++state) {
      const bool is_up = (start + (start < 2 ? 0 : state)) % 2 == 0;
      nearby[state] =
          fit.path[series.first * data.states + state] * (is_up ? kNearbyRatio : 1 / kNearbyRatio);
    }
    worst = std::max(worst, price_from(series.first, nearby.data()));
  }
  return worst;
}

}  // namespace

double price_of_behaviour(const Data& data, const Form& form, const Fit& fit) {
  std::vector<std::size_t> unsafe;
  double price = 0.0;
  for (std::size_t state = 0; state < data.states; ++state) {
    if (data.positivity[state] == Positivity::kNone) continue;
    if (!is_finite_at_zero(data, form, fit, state)) price += kInfiniteRate;
    if (stays_positive(data, form, fit.system, state)) continue;
    if (data.positivity[state] == Positivity::kRequired) return kUnfit;
    unsafe.push_back(state);
    price += kMayTurnNegative;
  }
  if (form.holes.empty()) return 0.0;
  Integrator integrator(data, form, fit.system, false);
  double worst = 0.0;
  const std::size_t stride = data.series.size() / kSeriesContinued + 1;
  for (std::size_t index = 0; index < data.series.size(); index += stride)
    worst = std::max(worst, price_of_paths(data, integrator, fit, data.series[index], unsafe));
  return price + worst;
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
    rates.variables()[state] = kNearlyZero * data.scales[state];
    double rate = 0.0;
    rates.evaluate(&rate);
    if (!(rate >= -rounding)) return false;
  }
  return true;
}

}  // namespace legible::ode
