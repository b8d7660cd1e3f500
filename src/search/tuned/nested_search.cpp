#include "search/tuned/nested_search.h"

#include <algorithm>

#include "formula/evaluator.h"
#include "search/tuned/strategy.h"

namespace legible {

std::vector<double> values_of(const Tree& formula, const Dataset<double>& data) {
  Evaluator<double> evaluator(data, data.rows);
  evaluator.load(formula);
  evaluator.forward(0, padded(data.rows));
  const Operand<double> operand = evaluator.values(formula.size() - 1);
  std::vector<double> values(data.rows);
  for (std::size_t row = 0; row < data.rows; ++row) values[row] = operand.data[row & operand.mask];
  return values;
}

std::vector<Candidate> run_nested_search(const SearchContext& at, Table table,
                                         const Specification& spec, std::size_t most_generations,
                                         const SearchState& from) {
  const Problem problem(std::move(table), spec);
  if (problem.is_trivial() || at.cancellation.requested()) return {};
  Settings settings = at.settings;
  settings.generations = std::min(most_generations, settings.generations / 2);
  settings.may_nest = settings.seeks_law = false;
  const std::unique_ptr<Strategy> strategy =
      make_tuned_strategy({problem, settings, at.workers, at.cancellation});
  strategy->resume(from, {});
  strategy->begin();
  // An exact fit gets longer, as it must be short enough to be part of a larger formula.
  const auto budget = [&] {
    return settings.generations * (strategy->snapshot().best_error < 1e-9 ? 3 : 1);
  };
  for (std::size_t done = 0; done < budget(); ++done) {
    if (at.cancellation.requested() || strategy->step()) break;
  }
  strategy->suspend();
  Table no_rows = problem.sample;
  no_rows.rows.clear();
  std::vector<Candidate> found = strategy->finish(no_rows, at.cancellation);
  std::stable_sort(found.begin(), found.end(), [](const Candidate& a, const Candidate& b) {
    return a.description < b.description;
  });
  return found;
}

}  // namespace legible
