// The fast path of ModelFitter: one sum of terms, whose coefficients least squares can solve.
#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/model_fitter.h"
#include "fit/prior.h"
#include "fit/rounding.h"
#include "formula/conversion.h"
#include "formula/natural.h"

namespace legible {

namespace {

constexpr int kStepsOnSearchScale = 25;
constexpr double kSumTolerance = 1e-7;
constexpr std::size_t kFewRows = 1024;

struct SumRows {
  Dataset<double> search;
  Dataset<double> core;
  std::optional<Reporter> reporter;
};

class SumFitter final : public ModelFitter {
 public:
  SumFitter(const FinishingContext& at, const std::shared_ptr<SumRows>& rows)
      : ModelFitter(at, at.problem.final_target.view.scale),
        problem_(at.problem),
        rows_(rows),
        count_(rows->core.rows),
        null_error_(problem_.final_null_error()),
        search_fitter_(rows->search, problem_.target),
        core_fitter_(rows->core, problem_.final_target),
        meter_(rows->core, problem_.final_target, problem_.spec.family.counted_rows) {}

  Model from_search(const Filling& found, bool tunes) override {
    TermSum tuned = found.holes.front();
    if (tunes) {
      search_fitter_.fit(tuned, {count_, kStepsOnSearchScale, kSumTolerance, kUnfit, true});
      gate().note_error(search_fitter_.error_of(tuned, count_));
    }
    Model model{{found}};
    TermSum& sum = model.hole();
    search_to_core(problem_.scaling, tuned, sum);
    const View view = problem_.target.view;
    const double unit = problem_.final_target.view.scale;
    sum.intercept = (sum.intercept * view.scale + view.shift) / unit;
    for (TermSum::Term& term : sum.terms) term.coefficient *= view.scale / unit;
    return model;
  }

  double fit(Model& model, const Effort& effort) override {
    TermSum& sum = model.hole();
    if (sum.terms.empty()) return kUnfit;
    if (!effort.warm) core_fitter_.fit(sum, {count_, 0, kSumTolerance, kUnfit, false});
    const auto fit_once = [&](double useless_above) {
      core_fitter_.fit(sum, {count_, effort.steps, kSumTolerance, useless_above, true});
      return core_fitter_.error_of(sum, count_) / null_error_;
    };
    const double error = fit_once(effort.useless_above * null_error_);
    return exact_allowance(error) ? fit_once(kUnfit) : error;
  }

  void load_all_rows(const Table& validation, const ColumnSet& columns) override {
    rows_->reporter.emplace(problem_, validation, columns);
  }

  Candidate report(const Polished& polished, bool may_be_chosen) override {
    if (polished.model.hole().terms.empty()) return report_constant();
    Model model = polished.model;
    TermSum raw;
    core_to_raw(problem_.scaling, model.hole(), raw);
    const auto is_disguised = [&](const TermSum& sum) {
      return polished.start == 0 &&
             hides_step(sum.nodes, rows_->reporter->training(), polished.error);
    };
    if (!polished.is_shrunk && !at_.deadline.requested()) {
      TermSum fitted = raw;
      fit_every_row(fitted, polished.error, may_be_chosen);
      Model updated = model;
      copy_fitted_numbers(fitted, updated.hole());
      if (admits(updated, polished.error) && !is_disguised(fitted) &&
          count_plain(updated.hole()) >= count_plain(model.hole())) {
        raw = std::move(fitted);
        model = std::move(updated);
      }
    }
    const OpSet& operators = problem_.spec.rules.operators;
    if (operators.has(Op::kAdd) && operators.has(Op::kSubtract)) {
      move_signs_out(model.hole().nodes);
      move_signs_out(raw.nodes);
    }
    Candidate candidate = rows_->reporter->score(raw, core_of(at_.pattern, model));
    candidate.is_admitted = candidate.is_admitted && !is_disguised(raw);
    copy_score(polished, candidate);
    return candidate;
  }

 private:
  std::ptrdiff_t count_plain(const TermSum& sum) const {
    const std::vector<std::size_t> roots = summands_of(sum, score().sources());
    return std::count_if(roots.begin(), roots.end(), [&](std::size_t root) {
      return is_plain(sum.nodes, root, score().sources());
    });
  }

  // Moves the coefficients from among the `importances` to the `effects`.
  void measure_effects(const TermSum& sum, Measurements& fit) const {
    const std::size_t first = sum.has_intercept ? 1 : 0;
    if (fit.importances.size() < first + sum.terms.size() || sum.terms.empty()) return;
    const std::size_t rows = padded(std::min(kFewRows, count_));
    Evaluator<double> evaluator(rows_->core, rows);
    evaluator.load(sum.nodes);
    evaluator.forward(0, rows);
    for (const TermSum::Term& term : sum.terms) {
      const Operand<double> values = evaluator.values(term.root);
      const double departure = typical_departure(values.data, rows_->core.root_weights.data(),
                                                 values.mask == 0 ? 1 : rows);
      fit.effects.push_back({std::abs(term.coefficient) * departure, fit.importances[first]});
      fit.importances.erase(fit.importances.begin() + static_cast<std::ptrdiff_t>(first));
    }
  }

  Measurements measure(Polished& one) override {
    Sensitivity& sensitivity = one.sensitivities.emplace_back(meter_.measure(one.model.hole()));
    Measurements fit = measurements_of(problem_, one.model.hole(), one.error, sensitivity);
    if (has_prior(problem_.spec.family)) measure_effects(one.model.hole(), fit);
    for (Sensitivity::Number& number : sensitivity.numbers) number.curvature /= null_error_;
    return fit;
  }

  Candidate report_constant() {
    const bool has_intercept = problem_.spec.family.intercept;
    const TermSum constant{
        {}, {}, has_intercept ? problem_.final_target.null_intercept : 0.0, has_intercept};
    Candidate candidate = rows_->reporter->constant();
    copy_score(assess({{{{constant}}}}, core_fitter_.error_of(constant, count_) / null_error_),
               candidate);
    return candidate;
  }

  void fit_every_row(TermSum& raw, double error, bool may_be_chosen) const {
    const Dataset<double>& training = rows_->reporter->training();
    Fitter<double> fitter(training, problem_.final_target);
    if (exact_allowance(error)) {
      if (problem_.is_sampled()) fitter.fit(raw, {training.rows, 0, 1e-6, kUnfit, true});
      const double allowed =
          exact_allowance(fitter.error_of(raw, count_) / null_error_).value_or(0.0);
      round_coefficients(raw, fitter, count_, allowed * null_error_);
    } else if (may_be_chosen || training.rows <= kFewRows) {
      fitter.fit_fully(raw, true);
    } else {
      fitter.fit(raw, {training.rows, 0, problem_.is_sampled() ? 1e-3 : 1e-12, kUnfit, true});
    }
  }

  const Problem& problem_;
  std::shared_ptr<SumRows> rows_;
  std::size_t count_;  // Of the sample's rows.
  double null_error_;
  Fitter<double> search_fitter_;
  Fitter<double> core_fitter_;
  SensitivityMeter meter_;
};

}  // namespace

ModelFitters make_sum_fitters(const FinishingContext& at, const ColumnSet& variables,
                              std::size_t count) {
  const Problem& problem = at.problem;
  const auto rows = std::make_shared<SumRows>();
  rows->search = target_data<double>(problem.sample, problem.target, problem.spec.instruction_set);
  rows->core =
      target_data<double>(problem.sample, problem.final_target, problem.spec.instruction_set);
  for (const std::size_t variable : variables) {
    const View view = problem.scaling.search_views()[variable];
    add_view(rows->search, variable, problem.sample, view);
    add_view(rows->core, view.column, problem.sample, problem.scaling.core_view(view.column));
  }
  ModelFitters fitters;
  while (fitters.size() < count) fitters.push_back(std::make_unique<SumFitter>(at, rows));
  return fitters;
}

}  // namespace legible
