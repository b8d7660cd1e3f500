#include "search/run.h"

#include <algorithm>
#include <utility>

#include "formula/simplifier.h"

namespace legible {

namespace {

// How long finishing may go on after the search was told to stop.
constexpr double kSecondsOfGrace = 0.25;
// Roughly what it takes to polish a front on the sample and score it on every row.
double seconds_to_finish(double rows) { return 0.02 + std::min(8e-6 * rows, 0.15) + 3e-7 * rows; }

TermSum as_one_term(const Tree& tree) {
  TermSum sum;
  sum.add_term(tree, tree.size() - 1, 1.0);
  return sum;
}

void add_summands(const Tree& tree, std::size_t root, TermSum& sum) {
  if (is_sum(tree[root].op)) {
    add_summands(tree, left_of(tree, root), sum);
    add_summands(tree, root - 1, sum);
  } else {
    sum.add_term(tree, root, 1.0);
  }
}

// A start joins twice: as written, and with a coefficient for every summand.
std::vector<Objection> adopt_given(Search& search, const Problem& problem, const Request& request) {
  std::vector<TermSum> given;
  for (const Tree& start : request.starts) {
    problem.units.raw_to_search(as_one_term(start), given.emplace_back());
  }
  for (const Tree& start : request.starts) {
    if (problem.settings.paper) break;
    TermSum summands;
    add_summands(start, start.size() - 1, summands);
    problem.units.raw_to_search(summands, given.emplace_back());
  }
  for (const Tree& core : request.survivors) {
    problem.units.core_to_search(as_one_term(core), given.emplace_back());
  }
  std::vector<Objection> objections = search.adopt(given);
  objections.resize(request.starts.size());
  return objections;
}

std::vector<Tree> cores_of(const std::vector<TermSum>& sums, const Problem& problem) {
  std::vector<Tree> cores;
  Simplifier simplifier(problem.settings.notation());
  TermSum converted;
  for (const TermSum& sum : sums) {
    problem.units.search_to_core(sum, converted);
    if (problem.units.is_rescaled(sum.nodes) && simplifier.read(converted))
      simplifier.write(converted);
    write_core(converted, cores.emplace_back());
  }
  return cores;
}

// The paper's whole population is scored, since any of it may be on the validation front.
std::size_t most_finalists(const Problem& problem) {
  return std::min<std::size_t>(100, 20000000 / problem.training.rows.size());
}

}  // namespace

Outcome run_nsgp(Request request) {
  const auto rows = static_cast<double>(request.training.rows.size());
  const double reserved = std::min(0.3 * request.max_seconds, seconds_to_finish(rows));
  Cancellation cancellation(request.host, request.max_seconds - reserved);
  Workers workers(request.threads);
  const Problem problem(std::move(request.training), request.settings);

  Outcome outcome;
  std::vector<TermSum> finalists;
  if (!problem.is_trivial()) {
    Search search(problem, workers, cancellation);
    outcome.objections = adopt_given(search, problem, request);
    if (std::any_of(outcome.objections.begin(), outcome.objections.end(),
                    [](Objection objection) { return objection != Objection::kNone; })) {
      return outcome;
    }
    outcome.ending = search.run();
    outcome.survivors = cores_of(search.survivors(), problem);
    outcome.history = search.history();
    outcome.tally = search.tally();
    finalists = search.finalists(most_finalists(problem));
  }
  const double sd = problem.units.outcome_view().scale;
  outcome.outcome_variance = sd * sd;
  for (Snapshot& snapshot : outcome.history) snapshot.best_error *= sd * sd;
  if (!problem.settings.paper || finalists.empty()) finalists.emplace(finalists.begin());

  const double left = outcome.ending == Ending::kInterrupt
                          ? 0.0
                          : request.max_seconds - cancellation.elapsed_seconds();
  Cancellation hurry(request.host, std::max(left, 0.0) + kSecondsOfGrace);
  hurry.set_progress(1.0);
  outcome.candidates = report(problem, request.validation, std::move(finalists), workers, hurry);
  if (hurry.reason() == StopReason::kInterrupt) outcome.ending = Ending::kInterrupt;
  return outcome;
}

}  // namespace legible
