#include "fit/finisher.h"

#include "fit/polisher.h"
#include "formula/conversion.h"

namespace legible {

std::vector<Candidate> finish_formulas(const Problem& problem, const Table& validation,
                                       const std::vector<TermSum>& found, Workers& workers,
                                       Cancellation& hurry) {
  const Table& sample = problem.sample;
  const InstructionSet instruction_set = problem.spec.instruction_set;
  Dataset<double> search_data = target_data<double>(sample, problem.target, instruction_set);
  Dataset<double> core_data = target_data<double>(sample, problem.final_target, instruction_set);
  ColumnSet columns;
  for (const std::size_t variable : columns_of(found)) {
    const View view = problem.scaling.search_views()[variable];
    add_view(search_data, variable, sample, view);
    add_view(core_data, view.column, sample, problem.scaling.core_view(view.column));
    columns.insert(view.column);
  }
  const Reporter reporter(problem, validation, columns);
  std::vector<Candidate> candidates(1 + found.size(), reporter.constant());
  Cancellation never;
  // The most accurate formulas go first, in case time runs short.
  workers.for_each(found.size(), never, [&](std::size_t task, std::size_t /*worker*/) {
    const std::size_t index = found.size() - 1 - task;
    TermSum sum = Polisher(problem, search_data, core_data, hurry).polish(found[index]);
    if (sum.terms.empty()) return;
    TermSum raw;
    core_to_raw(problem.scaling, sum, raw);
    if (!hurry.requested()) {
      Fitter<double> fitter(reporter.training(), problem.final_target);
      if (problem.is_sampled()) fitter.fit(raw, {reporter.training().rows, 0, 0.0, kUnfit, true});
      Polisher::round_coefficients(raw, fitter, problem);
    }
    for (std::size_t term = 0; term < sum.terms.size(); ++term) {
      sum.terms[term].coefficient = raw.terms[term].coefficient;
    }
    Tree core;
    write_core(sum, core);
    candidates[1 + index] = reporter.score(raw, core);
  });
  return candidates;
}

}  // namespace legible
