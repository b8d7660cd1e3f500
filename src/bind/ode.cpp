#include <Rcpp.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "bind/r_host.h"
#include "bind/r_problem.h"
#include "bind/r_settings.h"
#include "exports_ode.h"
#include "ode/report.h"

namespace {

namespace ode = legible::ode;

// How long polishing may go on after the search was told to stop.
constexpr double kSecondsToPolish = 0.25;

template <typename Enum>
std::vector<Enum> codes_in(const Rcpp::List& list, const char* name, std::size_t count) {
  std::vector<Enum> codes;
  for (const int code : Rcpp::as<std::vector<int>>(list[name])) {
    if (code < 1 || code > 3) Rcpp::stop("unknown `%s`", name);
    codes.push_back(static_cast<Enum>(code - 1));
  }
  if (codes.size() != count) Rcpp::stop("malformed series");
  return codes;
}

ode::Data series_from_r(const Rcpp::List& list) {
  ode::Data data;
  data.states = legible::count_in(list, "states", 1, 100);
  data.times = Rcpp::as<std::vector<double>>(list["times"]);
  data.measured = Rcpp::as<std::vector<double>>(list["measured"]);
  for (const double value : data.measured) data.measurements += std::isnan(value) ? 0 : 1;
  data.filled = Rcpp::as<std::vector<std::vector<double>>>(list["filled"]);
  data.scales = Rcpp::as<std::vector<double>>(list["scales"]);
  data.is_measured = Rcpp::as<std::vector<bool>>(list["is_measured"]);
  data.positivity = codes_in<ode::Positivity>(list, "positivity", data.states);
  std::size_t first = 0;
  for (const int rows : Rcpp::as<std::vector<int>>(list["rows"])) {
    if (rows < 1) Rcpp::stop("malformed series");
    data.series.push_back({data.series.size(), first, first + rows});
    first += rows;
  }
  const auto is_short = [&](const std::vector<double>& column) { return column.size() != first; };
  if (first == 0 || data.rows() != first || data.measured.size() != first * data.states ||
      data.columns() < data.states || data.scales.size() != data.columns() ||
      data.is_measured.size() != data.columns() ||
      std::any_of(data.filled.begin(), data.filled.end(), is_short)) {
    Rcpp::stop("malformed series");
  }
  return data;
}

// `pattern` has the constants and holes of all the equations.
ode::Form form_from_r(const Rcpp::List& list, const legible::Template& pattern,
                      const ode::Data& data) {
  ode::Form form;
  form.columns = data.columns();
  form.named = pattern.named;
  const auto states = Rcpp::as<std::vector<int>>(list["hole_states"]);
  for (const std::vector<std::size_t>& columns : pattern.holes) {
    const auto state = static_cast<std::size_t>(states.at(form.holes.size()) - 1);
    if (state >= data.states) Rcpp::stop("malformed template");
    form.holes.push_back({state, columns});
  }
  const std::size_t variables = form.columns + form.named.size();
  form.rates = legible::trees_from_r(list["rates"], variables + form.holes.size());
  if (form.rates.size() != data.states || pattern.columns != form.columns)
    Rcpp::stop("malformed template");
  form.initial.resize(data.states);
  const std::vector<legible::Tree> given = legible::trees_from_r(list["initial"], variables);
  const auto given_states = Rcpp::as<std::vector<int>>(list["initial_states"]);
  for (std::size_t index = 0; index < given.size(); ++index)
    form.initial.at(given_states.at(index) - 1) = given[index];
  return form;
}

Rcpp::List write_system(const ode::Reported& system) {
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("rates") = legible::trees_to_r(system.rates), Named("numbers") = system.numbers,
      Named("differs") = system.differs, Named("path") = system.fit.path,
      Named("variances") = system.fit.variances, Named("information") = system.information,
      Named("description") = system.length, Named("misses") = system.misses,
      Named("error") = system.fit.error, Named("is_exact") = system.fit.is_exact(),
      Named("correlation") = system.correlation, Named("forecast") = system.forecast,
      Named("stays_positive") = system.stays_positive);
}

}  // namespace

Rcpp::List cpp_ode(const Rcpp::List& series, const Rcpp::List& form, const Rcpp::List& settings,
                   SEXP progress) {
  ode::Task task;
  task.data = series_from_r(series);
  task.spec = legible::specification_from_r(settings);
  const legible::Template pattern = std::exchange(task.spec.pattern, {});
  task.spec.rules.operators = pattern.operators;
  task.spec.rules.max_size = pattern.max_size;
  task.form = form_from_r(form, pattern, task.data);
  task.noise = codes_in<ode::NoiseKind>(series, "noise", task.data.states);
  task.settings = legible::settings_from_r(settings);
  const double seconds = legible::number_in(settings, "max_time", 1e-6, R_PosInf);
  legible::Workers workers(legible::count_in(settings, "threads", 1, 1024));
  legible::Cancellation cancellation(legible::r_host(progress), seconds);
  ode::Findings findings = ode::find_systems(task, workers, cancellation);

  const bool was_stopped = cancellation.reason() != legible::StopReason::kNone;
  const double left = was_stopped ? 0.0 : std::max(seconds - cancellation.elapsed_seconds(), 0.0);
  legible::Cancellation deadline(legible::r_host(R_NilValue), left + kSecondsToPolish);
  Rcpp::List systems;
  for (const ode::Reported& system : ode::report_systems(task, findings, workers, deadline))
    systems.push_back(write_system(system));
  const bool was_interrupted = cancellation.reason() == legible::StopReason::kInterrupt ||
                               deadline.reason() == legible::StopReason::kInterrupt;
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("systems") = systems, Named("floors") = findings.noise.floors,
      Named("ambiguous") = findings.ambiguous,
      Named("first_rows") = legible::column_of(
          findings.pieces,
          [](const ode::Piece& piece) { return static_cast<int>(piece.first) + 1; }),
      Named("ending") = was_interrupted ? "interrupt"
                        : was_stopped   ? "time limit"
                                        : "budget");
}
