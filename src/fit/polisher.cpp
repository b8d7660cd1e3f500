#include "fit/polisher.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "fit/rounding.h"
#include "fit/shortcuts.h"
#include "formula/natural.h"

namespace legible {

namespace {

constexpr int kPolishingSteps = 25;
constexpr int kStepsAfterShortcut = 8;
constexpr int kStepsAfterRounding = 6;
constexpr double kLeastSaving = 1e-3;  // In nats.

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

// A hole that is only a constant becomes 1.
void drop_intercept(TermSum& sum) {
  sum.has_intercept = false;
  if (sum.terms.empty()) sum.intercept = 1.0;
}

bool are_alike(const TermSum& first, const TermSum& second) {
  return first.has_intercept == second.has_intercept && same_structure(first.nodes, second.nodes);
}

}  // namespace

Polisher::Polisher(const FinishingContext& at, ModelFitter& fitter)
    : at_(at), fitter_(fitter), needs_intercept_(needs_intercept(at.problem)) {}

Polished Polisher::judge(Model model, double error) {
  if (std::isfinite(error) && fitter_.admits(model, error))
    return fitter_.assess(std::move(model), error);
  return {std::move(model), {}, error};
}

// Tuning may move a pole into range, and then the formula stays as it was found.
Polished Polisher::polish(const Filling& found) {
  Model model = fitter_.from_search(found, !at_.deadline.requested());
  const auto is_sound = [&] {
    return fitter_.gate().check_unfinished(as_formula(at_.pattern, model.groups.front())) ==
           Objection::kNone;
  };
  if (!fitter_.simplify(model) || !is_sound()) {
    model = fitter_.from_search(found, false);
    if (!fitter_.simplify(model)) return {};
  }
  return choose_sharing(polish_core(std::move(model))).front();
}

void Polisher::round_constants(Model& model, double allowed) {
  for (std::size_t hole = 0; hole < model.count_holes(); ++hole) {
    for (std::size_t node = 0; node < model.hole(hole).nodes.size(); ++node) {
      if (!is_free(model.hole(hole).nodes[node])) continue;
      std::vector<double> values = round_numbers_near(model.hole(hole).nodes[node].value);
      values.insert(values.begin(), 0.0);
      for (const double value : values) {
        Model trial = model;
        trial.edit(hole, [&](TermSum& sum) { sum.nodes[node] = fixed_constant(value); });
        if (!(fitter_.fit(trial, {kStepsAfterRounding, allowed}) <= allowed)) continue;
        model = std::move(trial);
        break;
      }
    }
  }
}

Polished Polisher::polish_core(Model model) {
  double error = fitter_.fit(model, {0});
  if (fitter_.is_law(model, error) && !at_.deadline.requested()) {
    Model rounded = model;
    const double least = std::min(error, fitter_.fit(rounded, {kPolishingSteps}));
    const double allowed = fitter_.exact_allowance(least).value_or(0.0);
    round_constants(rounded, allowed);
    const double rounded_error = fitter_.simplify(rounded) ? fitter_.fit(rounded, {0}) : kUnfit;
    if (rounded_error <= 10 * allowed && fitter_.admits(rounded, rounded_error)) {
      model = std::move(rounded);
      error = rounded_error;
    }
  }
  Polished whole = judge(model, error);
  // With groups, the intercept may be what they differ in.
  if (!at_.pattern.is_open() || model.groups.size() > 1 || !std::isfinite(whole.description) ||
      !may_drop_intercept(whole, 0) || at_.deadline.requested())
    return whole;
  model.edit(0, drop_intercept);
  Polished bare = try_simpler({model, true}, whole);
  const bool is_better = bare.description < whole.description && bare.error < 1.5 * error + 1e-24;
  return is_better ? std::move(bare) : std::move(whole);
}

bool Polisher::may_drop_intercept(const Polished& from, std::size_t hole) const {
  if (!from.model.hole(hole).has_intercept) return false;
  if (!at_.pattern.is_open()) return true;
  const bool is_exact = fitter_.exact_allowance(from.error) && at_.problem.spec.family.has_scale();
  const std::size_t terms = from.model.hole().terms.size();
  // Beside separate effects zero is no special value, and fixing it would narrow their intervals.
  const bool has_effects = terms > 1 && from.error > kNoisyError;
  return terms > 0 && (!(needs_intercept_ || has_effects) || is_exact);
}

Polished Polisher::try_simpler(Trial trial, const Polished& best) {
  const Likelihood& likelihood = fitter_.score().likelihood();
  const double most_error = std::isfinite(best.description)
                                ? best.error + best.price / likelihood.slope(best.error)
                                : kUnfit;
  if (!fitter_.simplify(trial.model)) return {};
  // Rounded constants stay as they are, if they can.
  double error = fitter_.fit(trial.model, {0, kUnfit, trial.warm});
  if (!fitter_.exact_allowance(best.error) || !fitter_.exact_allowance(error))
    error = fitter_.fit(trial.model, {kStepsAfterShortcut, 3 * most_error});
  if (!(likelihood.nats(error) < best.description)) return {};
  return judge(std::move(trial.model), error);
}

// The other groups start from the same change to their own copy of the hole.
std::vector<Polisher::Trial> Polisher::simpler_models(const Polished& from) const {
  const double slope = fitter_.score().likelihood().slope(from.error);
  std::vector<Trial> trials;
  for (std::size_t hole = 0; hole < from.model.count_holes(); ++hole) {
    std::vector<std::vector<Shortcut>> forms;
    for (const Filling& filling : from.model.groups) {
      const TermSum& sum = filling.holes[hole];
      std::vector<Shortcut>& own =
          forms.emplace_back(shortcuts(sum, from.sensitivities[hole], forms.empty() ? slope : 0.0,
                                       at_.problem.scaling.core_domain(), filling.keeps_ones));
      if (!may_drop_intercept(from, hole)) continue;
      for (std::size_t form = 0, count = own.size(); form < count; ++form) {
        if (!own[form].keeps_coefficients) drop_intercept(own.emplace_back(own[form]).sum);
      }
      drop_intercept(own.insert(own.begin(), {sum, true})->sum);
    }
    for (const Shortcut& form : forms.front()) {
      Model model{from.model.groups};
      model.hole(hole) = form.sum;
      for (std::size_t group = 1; group < forms.size(); ++group) {
        const auto like =
            std::find_if(forms[group].begin(), forms[group].end(),
                         [&](const auto& own) { return are_alike(own.sum, form.sum); });
        if (like != forms[group].end()) model.groups[group].holes[hole] = like->sum;
      }
      trials.push_back({std::move(model), form.keeps_coefficients});
    }
  }
  return trials;
}

// While the form changes, each group has all its own values.
Polished Polisher::shorten(Polished best) {
  Polished given = best;
  if (at_.problem.spec.groups > 1 || best.sensitivities.empty()) {
    best.model.differs.clear();
    const double error = fitter_.fit(best.model, {0});
    best = fitter_.assess(best.model, error);
    if (!std::isfinite(error)) return given;
    if (!fitter_.admits(best.model, error)) best.description = kUnfit;
  }
  // Each real step drops or fixes a node. Beyond that, two forms only take turns at being tuned.
  std::size_t rounds = core_of(at_.pattern, best.model).size() + 1;
  for (bool improved = true; improved && rounds > 0; --rounds) {
    improved = false;
    const Polished before = best;
    for (Trial& trial : simpler_models(before)) {
      if (at_.deadline.requested()) break;
      Polished simpler = try_simpler(std::move(trial), before);
      if (!(simpler.description < best.description - kLeastSaving)) continue;
      best = std::move(simpler);
      improved = true;
    }
  }
  if (at_.problem.spec.groups == 1) return best;
  // The form in which it is written decides what there is for groups to share.
  best = choose_sharing(present(std::move(best))).front();
  return best.description < given.description ? best : given;
}

Polished Polisher::present(Polished polished) {
  const Domain& domain = at_.problem.scaling.core_domain();
  const double allowed = (at_.problem.is_plain() ? 1.0001 : 1.001) * polished.error + 1e-26;
  for (std::size_t hole = 0; hole < polished.model.count_holes(); ++hole) {
    for (const bool may_grow : {true, false}) {
      Model natural = polished.model;
      natural.edit(hole, [&](TermSum& sum) { sum = natural_form(sum, domain, may_grow); });
      if (exact_hash(natural.hole(hole).nodes) == exact_hash(polished.model.hole(hole).nodes) ||
          at_.deadline.requested())
        break;
      const double error = fitter_.fit(natural, {0, kUnfit, !may_grow});
      if (!(error <= allowed) || !fitter_.admits(natural, error)) continue;
      Polished rewritten = fitter_.assess(std::move(natural), error);
      // With groups the form changes what they can share. Otherwise the price stays.
      if (rewritten.model.groups.size() > 1) polished = rewritten;
      polished.model = std::move(rewritten.model);
      polished.sensitivities = std::move(rewritten.sensitivities);
      break;
    }
  }
  // A redundant number becomes part of the form, unless it has a unit or groups to be listed with.
  if (polished.model.groups.size() > 1 || at_.problem.spec.rules.units.any()) return polished;
  for (std::size_t hole = 0; hole < polished.sensitivities.size(); ++hole) {
    for (const Sensitivity::Number& number : polished.sensitivities[hole].numbers) {
      if (number.is_inner && number.is_redundant)
        polished.model.edit(hole, [&](TermSum& sum) { sum.nodes[number.node].fixed = true; });
    }
  }
  return polished;
}

// From the best so far, tries each value the other way, and then swaps of two.
std::vector<Polished> Polisher::choose_sharing(const Polished& start) {
  std::vector<Polished> tried{start};
  if (start.model.groups.size() < 2 || !std::isfinite(start.error)) return tried;
  const std::vector<Template::Named>& named = at_.pattern.named;
  const auto is_given = [&](std::size_t value) {
    return value < named.size() && named[value].differs;
  };
  std::set<std::vector<bool>> seen{start.model.differs};
  const auto try_sharing = [&](Model model) {
    if (!seen.insert(model.differs).second) return;
    const double error = fitter_.fit(model, {kPolishingSteps});
    tried.push_back(judge(std::move(model), error));
  };
  const auto attempt = [&](Model model, std::initializer_list<std::size_t> values) {
    for (const std::size_t value : values) model.differs[value].flip();
    if (model.count_differing() <= fitter_.most_differing() && !at_.deadline.requested() &&
        std::none_of(values.begin(), values.end(), is_given))
      try_sharing(std::move(model));
  };
  Model as_given = start.model;
  for (std::size_t value = 0; value < named.size(); ++value)
    as_given.differs[value] = named[value].differs.value_or(as_given.differs[value]);
  try_sharing(as_given);
  tried.erase(tried.begin(), tried.end() - 1);
  // Groups that the gate refuses one by one may pass once they share more.
  const auto is_better = [](const Polished& a, const Polished& b) {
    return std::make_tuple(a.description, a.model.count_differing(), a.error) <
           std::make_tuple(b.description, b.model.count_differing(), b.error);
  };
  const std::size_t count = start.model.differs.size();
  for (bool swaps = false;;) {
    const Model from = tried.front().model;
    for (std::size_t first = 0; first < count; ++first) {
      attempt(from, {first});
      for (std::size_t second = 0; swaps && second < first; ++second) {
        if (from.differs[first] != from.differs[second]) attempt(from, {first, second});
      }
    }
    std::stable_sort(tried.begin(), tried.end(), is_better);
    const bool improved = tried.front().model.differs != from.differs;
    if (!improved && (swaps || from.count_holes() > 0)) return tried;
    swaps = !improved;
  }
}

}  // namespace legible
