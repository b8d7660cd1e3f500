#include "ode/report.h"

#include <algorithm>
#include <utility>

#include "fit/rounding.h"
#include "ode/behaviour.h"
#include "ode/description.h"

namespace legible::ode {

namespace {

constexpr std::size_t kMostReported = 6;
constexpr int kStepsOfPolish = 30;

void round_numbers(Shooter& shooter, Fit& fit, const Pieces& pieces) {
  Fit rounded = fit;
  for_each_number(rounded.system, [](Number& number, Role role) {
    if (role == Role::kNamed || number.differs() || number.value == 0.0) return;
    for (const double round : round_numbers_near(number.value)) {
      if (std::abs(round / number.value - 1) > 2e-6) continue;
      number.value = round;
      return;
    }
  });
  if (shooter.measure(rounded, pieces) && rounded.is_exact()) fit = std::move(rounded);
}

std::vector<double> forecast_of(const Context& at, Fit fit, const Pieces& pieces) {
  const Data& data = at.data;
  const auto first_hidden = [&](std::size_t series) {
    const std::size_t rows = data.series[series].end - data.series[series].first;
    std::size_t row = data.series[series].end - (rows < 4 ? 0 : (rows + 2) / 5);
    // Replicates stay together.
    while (row < data.series[series].end && data.times[row] == data.times[row - 1]) ++row;
    return row;
  };
  Pieces early;
  for (Piece piece : pieces) {
    const std::size_t end = first_hidden(piece.series);
    const bool is_stub = !data.starts_series(piece) && (piece.first + piece.end) / 2 > end;
    piece.end = std::min(piece.end, end);
    if (is_stub) {
      early.back().end = end;
    } else {
      early.push_back(piece);
    }
  }
  Shooter(at, fit.system).improve(fit, early, kStepsOfPolish);
  std::vector<double> forecast(fit.path.size(), NAN);
  Integrator integrator(data, at.form, fit.system, false);
  integrator.set_tolerance(kTightestTolerance);
  for (const Piece& piece : early) {
    const std::size_t count = data.series[piece.series].end - piece.end;
    if (piece.end != first_hidden(piece.series) || count == 0) continue;
    double* const out = &forecast[piece.end * data.states];
    integrator.start(piece, &fit.path[piece.first * data.states],
                     values_of(fit.system, piece.series).data());
    std::vector<double> path((count + piece.end - piece.first) * data.states, HUGE_VAL);
    integrator.solve(&data.times[piece.first], path.size() / data.states, path.data());
    std::copy_n(&path[(piece.end - piece.first) * data.states], count * data.states, out);
  }
  return forecast;
}

// Writing for reading takes the signs out of the terms' numbers.
void write_for_reading(const Context& at, Reported& out) {
  const System& system = out.fit.system;
  out.rates = write_rates(at.form, system, Writing::kForReading);
  std::vector<double> signs(at.data.states, 1.0);
  for_each_number(system, [&](const Number& number, Role role) {
    signs.push_back(role != Role::kNamed && number.value < 0 ? -1.0 : 1.0);
    out.differs.push_back(number.differs());
  });
  for (const Piece& series : at.data.series) {
    const double* sign = signs.data() + at.data.states;
    for (const double value : values_of(system, series.series))
      out.numbers.push_back(value * *sign++);
  }
  for (std::size_t cell = 0; cell < out.information.size(); ++cell)
    out.information[cell] *= signs[cell % signs.size()] * signs[cell / signs.size() % signs.size()];
}

void finish(const Context& at, const Pieces& pieces, Reported& out) {
  std::stable_sort(out.fit.system.terms.begin(), out.fit.system.terms.end(),
                   [](const Term& a, const Term& b) { return a.shape.size() < b.shape.size(); });
  Shooter shooter(at, out.fit.system);
  shooter.make_precise();
  if (!shooter.improve(out.fit, pieces, kStepsOfPolish)) return;
  if (out.fit.is_exact()) round_numbers(shooter, out.fit, pieces);
  out.information = shooter.information();
  out.forecast = forecast_of(at, out.fit, pieces);
  bool hides_negatives = false;
  for (std::size_t cell = 0; cell < out.fit.path.size(); ++cell) {
    const std::size_t state = cell % at.data.states;
    hides_negatives = hides_negatives || (!at.data.is_measured[state] &&
                                          out.fit.path[cell] < -1e-6 * at.data.scales[state]);
  }
  for (std::size_t state = 0; state < at.data.states; ++state) {
    const bool is_amount = at.data.positivity[state] != Positivity::kNone ||
                           (!at.data.is_measured[state] && !hides_negatives);
    out.stays_positive.push_back(is_amount &&
                                 stays_positive(at.data, at.form, out.fit.system, state));
  }
  write_for_reading(at, out);
}

}  // namespace

std::vector<Reported> report_systems(const Task& task, Findings& findings, Workers& workers,
                                     Cancellation& cancellation) {
  const Context at{task.data, task.form, findings.noise, cancellation};
  const Description description(task.data, task.form, task.spec, findings.evidence);
  std::vector<Reported> systems;
  for (Fit& fit : findings.fits) systems.emplace_back().fit = std::move(fit);
  const auto rank = [&] {
    for (Reported& one : systems) {
      const Autoregression serial = autoregression_of(task.data, at.noise, one.fit.path);
      const double error = one.fit.error * serial.error_share;
      one.correlation = one.fit.is_exact() ? 0.0 : serial.correlation;
      one.misses = description.of_misses(error);
      one.length = description.length(one.fit, error, findings.pieces) +
                   price_of_behaviour(task.data, task.form, one.fit);
    }
    std::stable_sort(systems.begin(), systems.end(),
                     [](const Reported& a, const Reported& b) { return a.length < b.length; });
  };
  rank();
  systems.resize(std::min(systems.size(), kMostReported));
  // Once time is up a fit is only measured, so every system is finished.
  Cancellation never;
  workers.for_each(systems.size(), never, [&](std::size_t index, std::size_t /*worker*/) {
    finish(at, findings.pieces, systems[index]);
  });
  rank();
  const auto is_lost = [](const Reported& one) {
    return one.rates.empty() || one.length == kUnfit;
  };
  systems.erase(std::remove_if(systems.begin(), systems.end(), is_lost), systems.end());
  // One system can be written in two ways.
  const auto are_same = [](const Reported& a, const Reported& b) {
    return a.differs.size() == b.differs.size() && !a.fit.is_exact() &&
           std::abs(a.fit.error / b.fit.error - 1) < 1e-7;
  };
  systems.erase(std::unique(systems.begin(), systems.end(), are_same), systems.end());
  return systems;
}

}  // namespace legible::ode
