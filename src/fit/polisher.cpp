#include "fit/polisher.h"

#include <algorithm>
#include <cmath>

#include "fit/rounding.h"
#include "fit/shortcuts.h"
#include "formula/conversion.h"
#include "formula/natural.h"

namespace legible {

namespace {

constexpr int kSteps = 25;
constexpr int kStepsAfterShortcut = 8;
constexpr double kTolerance = 1e-7;
constexpr double kLawError = 1e-12;

// Under a link, zero is no special value of the intercept. With two outcomes, it is what makes the
// mean prediction equal the rate.
bool needs_intercept(const Problem& problem) {
  const Table& sample = problem.sample;
  const Interval range = summarise(sample.outcome, sample.rows).range;
  return problem.spec.family.link != Link::kIdentity ||
         std::all_of(sample.rows.begin(), sample.rows.end(), [&](const WeightedRow& row) {
           return sample.outcome[row.index] == range.low || sample.outcome[row.index] == range.high;
         });
}

}  // namespace

Polisher::Polisher(const Problem& problem, const PolishingData& data, Cancellation& deadline)
    : problem_(problem),
      deadline_(deadline),
      rows_(data.core.rows),
      null_error_(problem.final_null_error()),
      needs_intercept_(needs_intercept(problem)),
      score_(problem),
      search_fitter_(data.search, problem.target),
      core_fitter_(data.core, problem.final_target),
      meter_(data.core, problem.final_target, problem.spec.observations),
      gate_(problem.gate_context(data.rough)) {}

// It may give up what its constants gained by fitting the rounding of the data.
std::optional<double> Polisher::exact_allowance(double error) const {
  if (error > kLawError * null_error_) return std::nullopt;
  const View view = problem_.target.view;
  return 1.1 * error + 1e-28 * null_error_ * (1.0 + std::pow(view.shift / view.scale, 2));
}

// With nearly as many numbers as rows, any formula is exact.
bool Polisher::is_law(const TermSum& sum, double error) const {
  return exact_allowance(error) && 2 * sum.count_free() <= rows_ + 1;
}

// A 1 can only have been put there on purpose.
bool Polisher::tidy(TermSum& sum) {
  if (!gate_.simplify(sum) || sum.terms.empty()) return false;
  for (Node& node : sum.nodes)
    node.fixed |= node.op == Op::kConstant && std::abs(node.value) == 1.0;
  return true;
}

double Polisher::refit(TermSum& sum, int steps, double useless_above) {
  core_fitter_.fit(sum, {rows_, steps, kTolerance, useless_above, true});
  const double error = core_fitter_.error_of(sum, rows_);
  if (!exact_allowance(error)) return error;
  core_fitter_.fit(sum, {rows_, steps, kTolerance, kUnfit, true});
  return core_fitter_.error_of(sum, rows_);
}

Polished Polisher::assess(TermSum sum) {
  Polished one;
  one.error = core_fitter_.error_of(sum, rows_) / null_error_;
  one.sensitivity = meter_.measure(sum);
  Measurements fit = measurements_of(problem_, sum, one.error, one.sensitivity);
  fit.is_law = is_law(sum, one.error * null_error_);
  fit.numbers_with_units = gate_.count_units(sum);
  for (Sensitivity::Number& number : one.sensitivity.numbers) number.curvature /= null_error_;
  one.optimism = fit.optimism;
  one.price = score_.price(sum, fit);
  one.description = score_.length(one.price, one.error, one.optimism);
  one.sum = std::move(sum);
  return one;
}

std::optional<TermSum> Polisher::on_core_scale(const TermSum& found) {
  TermSum sum;
  search_to_core(problem_.scaling, found, sum);
  const View view = problem_.target.view;
  const double unit = problem_.final_target.view.scale;
  sum.intercept = (sum.intercept * view.scale + view.shift) / unit;
  for (TermSum::Term& term : sum.terms) term.coefficient *= view.scale / unit;
  if (!tidy(sum) || gate_.check_unfinished(sum) != Objection::kNone) return std::nullopt;
  return sum;
}

std::optional<Polished> Polisher::polish(const TermSum& found) {
  std::optional<TermSum> sum;
  if (deadline_.requested()) {
    gate_.note_error(search_fitter_.error_of(found, rows_));
  } else {
    TermSum tuned = found;
    search_fitter_.fit(tuned, {rows_, kSteps, kTolerance, kUnfit, true});
    gate_.note_error(search_fitter_.error_of(tuned, rows_));
    sum = on_core_scale(tuned);
  }
  // Tuning may have moved a pole into range.
  if (!sum) sum = on_core_scale(found);
  if (!sum) return std::nullopt;
  return polish_core(*sum);
}

std::optional<Polished> Polisher::polish_core(TermSum sum) {
  const double error = refit(sum, 0);
  if (!std::isfinite(error)) return std::nullopt;
  if (is_law(sum, error) && !deadline_.requested()) {
    TermSum rounded = sum;
    const double allowed = exact_allowance(std::min(error, refit(rounded, kSteps))).value_or(0.0);
    round_constants(rounded, core_fitter_, rows_, allowed);
    if (tidy(rounded) && gate_.check_unfinished(rounded) == Objection::kNone &&
        refit(rounded, 0) <= 10 * allowed && gate_.has_shapes(rounded)) {
      sum = rounded;
    }
  }
  if (!gate_.has_shapes(sum)) return std::nullopt;
  const Polished whole = assess(sum);
  if (!sum.has_intercept || deadline_.requested()) return whole;
  sum.has_intercept = false;
  const std::optional<Polished> bare = try_shortcut(sum, whole);
  return bare && bare->description < whole.description && bare->error < 1.5 * whole.error + 1e-24
             ? bare
             : whole;
}

std::optional<Polished> Polisher::try_shortcut(TermSum trial, const Polished& best) {
  const double most_error = best.error + best.price / score_.likelihood().slope(best.error);
  const bool is_exact = exact_allowance(best.error * null_error_).has_value();
  const bool drops_intercept = best.sum.has_intercept && !trial.has_intercept;
  if ((drops_intercept && needs_intercept_ && !(is_exact && problem_.spec.family.has_scale())) ||
      !tidy(trial))
    return std::nullopt;
  // Rounded constants stay as they are, if they can.
  double error = refit(trial, 0);
  if (!is_exact || !exact_allowance(error)) {
    error = refit(trial, kStepsAfterShortcut, 3 * most_error * null_error_);
  }
  if (!(score_.likelihood().nats(error / null_error_) < best.description)) return std::nullopt;
  gate_.note_error(error / null_error_);
  if (gate_.check_finished(trial) != Objection::kNone) return std::nullopt;
  return assess(std::move(trial));
}

Polished Polisher::sharpen(const Polished& close) {
  Polished best = close;
  if (close.error < 1e-24) return best;
  for (TermSum& trial : freer_forms(close.sum)) {
    if (deadline_.requested() || !tidy(trial) ||
        !(refit(trial, 2 * kSteps) < 1e-3 * best.error * null_error_))
      continue;
    gate_.note_error(core_fitter_.error_of(trial, rows_) / null_error_);
    if (gate_.check_unfinished(trial) != Objection::kNone) continue;
    const std::optional<Polished> sharper = polish_core(trial);
    if (sharper && sharper->description < best.description) best = *sharper;
  }
  return best;
}

Polished Polisher::shorten(Polished best) {
  for (bool improved = true; improved && !deadline_.requested();) {
    std::vector<TermSum> trials =
        shortcuts(best.sum, best.sensitivity, score_.likelihood().slope(best.error));
    std::vector<TermSum> others = other_fractions(best.sum);
    for (TermSum& other : plainer_forms(best.sum, problem_.scaling.core_domain()))
      others.push_back(std::move(other));
    for (TermSum& other : others) {
      if (!tidy(other)) continue;
      core_fitter_.fit(other, {rows_, 0, kTolerance, kUnfit, false});
      trials.push_back(other);
      trials.emplace_back(other).has_intercept = false;
    }
    improved = false;
    const Polished before = best;
    for (TermSum& trial : trials) {
      const std::optional<Polished> shorter = try_shortcut(std::move(trial), before);
      if (!shorter || !(shorter->description < best.description - 1e-3)) continue;
      best = *shorter;
      improved = true;
    }
  }
  return best;
}

TermSum Polisher::present(const Polished& polished) {
  gate_.note_error(polished.error);
  TermSum sum = polished.sum;
  const double allowed = (1.0001 * polished.error + 1e-26) * null_error_;
  for (const bool may_grow : {true, false}) {
    TermSum natural = natural_form(polished.sum, problem_.scaling.core_domain(), may_grow);
    if (exact_hash(natural.nodes) == exact_hash(sum.nodes) || deadline_.requested()) break;
    if (may_grow) core_fitter_.fit(natural, {rows_, 0, kTolerance, kUnfit, false});
    if (refit(natural, 0) > allowed || gate_.check_finished(natural) != Objection::kNone) continue;
    sum = std::move(natural);
    break;
  }
  for (const Sensitivity::Number& number : meter_.measure(sum).numbers) {
    if (number.is_inner && number.is_redundant) sum.nodes[number.node].fixed = true;
  }
  return sum;
}

}  // namespace legible
