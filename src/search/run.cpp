#include "search/run.h"

#include <algorithm>
#include <utility>

namespace legible {

namespace {

// How long finishing may go on after the search was told to stop.
constexpr double kSecondsOfGrace = 0.25;

// Roughly what it takes to polish a front on the sample and score it on every row.
double seconds_to_finish(double rows) { return 0.02 + std::min(8e-6 * rows, 0.15) + 3e-7 * rows; }

// A template needs a column that varies in each hole, and one in all.
bool has_nothing_to_fill(const Problem& problem) {
  const auto is_flat = [&](const std::vector<std::size_t>& columns) {
    return std::none_of(columns.begin(), columns.end(), [&](std::size_t column) {
      return problem.scaling.first_view(column).has_value();
    });
  };
  const Template& pattern = problem.pattern;
  return !problem.is_plain() && (is_flat(pattern.columns_read()) ||
                                 std::any_of(pattern.holes.begin(), pattern.holes.end(), is_flat));
}

Ending search(Strategy& strategy, std::size_t generations, Cancellation& cancellation,
              std::vector<Snapshot>& history) {
  strategy.begin();
  history.push_back(strategy.snapshot());
  std::optional<Ending> ending;
  while (history.size() <= generations && !ending && !cancellation.requested()) {
    ending = strategy.step();
    cancellation.set_progress(static_cast<double>(history.size()) /
                              static_cast<double>(generations));
    history.push_back(strategy.snapshot());
  }
  if (cancellation.reason() == StopReason::kNone) return ending.value_or(Ending::kBudget);
  return cancellation.reason() == StopReason::kTimeLimit ? Ending::kTimeLimit : Ending::kInterrupt;
}

}  // namespace

Outcome run_nsgp(Request request) {
  const auto rows = static_cast<double>(request.training.rows.size());
  const double reserved = std::min(0.3 * request.max_seconds, seconds_to_finish(rows));
  Cancellation cancellation(request.host, request.max_seconds - reserved);
  Workers workers(request.threads);
  const Problem problem(std::move(request.training), request.spec);

  Outcome outcome;
  const double sd = summarise(problem.training.outcome, problem.training.rows).sd;
  const double unit = problem.spec.family.is_additive() ? problem.target.view.scale : 1.0;
  outcome.outcome_variance = sd * sd;
  outcome.outcome_scale = unit;
  outcome.null_loss = problem.raw_null_error();
  if (problem.is_trivial() || has_nothing_to_fill(problem)) {
    outcome.candidates = {Reporter(problem, request.validation, {}).constant()};
    return outcome;
  }

  const std::unique_ptr<Strategy> strategy =
      request.make_strategy({problem, request.settings, workers, cancellation});
  outcome.objections = strategy->resume(request.state, request.starts);
  if (std::any_of(outcome.objections.begin(), outcome.objections.end(),
                  [](Objection objection) { return objection != Objection::kNone; })) {
    return outcome;
  }
  outcome.ending = search(*strategy, request.settings.generations, cancellation, outcome.history);
  outcome.state = strategy->suspend();
  outcome.tally = strategy->tally();

  const double left = outcome.ending == Ending::kInterrupt
                          ? 0.0
                          : request.max_seconds - cancellation.elapsed_seconds();
  Cancellation deadline(request.host, std::max(left, 0.0) + kSecondsOfGrace);
  deadline.set_progress(1.0);
  outcome.candidates = strategy->finish(request.validation, deadline);
  if (deadline.reason() == StopReason::kInterrupt) outcome.ending = Ending::kInterrupt;
  return outcome;
}

}  // namespace legible
