#include "fit/template_polisher.h"

#include <algorithm>
#include <cmath>

#include "fit/shortcuts.h"
#include "formula/natural.h"

namespace legible {

namespace {

constexpr SeparateFit::Effort kAlone{30, 1e-5, 18};
constexpr EquationFitter::Effort kTogether{40, 1e-7, false};
constexpr EquationFitter::Effort kToConvergence{1000, 1e-15, false};

void set_shared(Solution& solution, std::size_t value, double shared) {
  for (std::size_t cell = value; cell < solution.values.size(); cell += solution.differs.size())
    solution.values[cell] = shared;
  solution.differs[value] = false;
}

std::size_t count_differing(const Solution& solution) {
  return static_cast<std::size_t>(
      std::count(solution.differs.begin(), solution.differs.end(), true));
}

}  // namespace

TermSum as_formula(const Template& pattern, const Filling& filling, const Equation& equation,
                   const double* values) {
  if (pattern.is_open()) {
    Filling own = filling;
    store_values(values, own);
    return own.holes.front();
  }
  TermSum whole = as_one_term(equation.with(values));
  whole.has_intercept = false;
  return whole;
}

double raw_null_error(const Problem& problem) {
  const double unit = problem.spec.family.is_additive() ? problem.target.view.scale : 1.0;
  return problem.target.null_error * unit * unit;
}

TemplatePolisher::TemplatePolisher(const Problem& problem, const Template& pattern,
                                   const Dataset<float>& rough, const SegmentedRows& rows,
                                   Cancellation& deadline)
    : problem_(problem),
      pattern_(pattern),
      deadline_(deadline),
      score_(problem),
      fitter_(rows, problem.spec.family, raw_null_error(problem), problem.target.shapes),
      simplifier_(pattern.operators),
      gate_(problem.raw_gate_context(rough)) {}

// A constant that simplifying moves out of a hole without an intercept is dropped.
bool TemplatePolisher::tidy(Filling& filling) {
  for (TermSum& hole : filling.holes) {
    if (!simplifier_.read(hole)) return false;
    simplifier_.write(hole);
    for (Node& node : hole.nodes)
      node.fixed |= node.op == Op::kConstant && std::abs(node.value) == 1.0;
    if (hole.terms.empty() && hole.intercept == 1.0 && !hole.has_intercept)
      hole.add_term({Node{1.0, 0, 1, Op::kConstant, true}}, 0, 1.0);
  }
  return true;
}

bool TemplatePolisher::fits_groups_alone(std::size_t values) const {
  return fitter_.rows().segments.size() == 1 || values + 2 <= fitter_.rows().median_rows();
}

bool TemplatePolisher::is_admitted(const FittedFilling& one) {
  const std::size_t count = one.equation.values.size();
  const auto admits = [&](const double* values) {
    return gate_.check_finished(as_formula(pattern_, one.filling, one.equation, values)) ==
           Objection::kNone;
  };
  for (std::size_t place = 0; place < one.solution.segments && count_differing(one.solution) > 0;
       ++place) {
    if (!admits(one.solution.values.data() + place * count)) return false;
  }
  // New groups get the typical values.
  return admits(typical_values(one.solution).data());
}

std::vector<std::vector<double>> TemplatePolisher::group_spreads(const FittedFilling& one) {
  if (count_differing(one.solution) == 0) return {};
  const std::vector<double> curvature = fitter_.curvature(one.solution);
  const std::vector<double> typical = typical_values(one.solution);
  const auto segments = static_cast<double>(one.solution.segments);
  std::vector<std::vector<double>> spreads;
  for (std::size_t value = 0; value < typical.size(); ++value) {
    if (!one.solution.differs[value]) continue;
    double spread = 0.0;
    for (std::size_t cell = value; cell < curvature.size(); cell += typical.size())
      spread += std::pow(one.solution.values[cell] - typical[value], 2) / segments;
    spreads.emplace_back();
    for (std::size_t cell = value; cell < curvature.size(); cell += typical.size())
      spreads.back().push_back(curvature[cell] * spread);
  }
  return spreads;
}

void TemplatePolisher::describe(FittedFilling& one) {
  one.description = kUnfit;
  if (!std::isfinite(one.error)) return;
  store_values(one.solution.values.data(), one.filling);
  const std::size_t count = one.equation.values.size();
  const TermSum formula =
      as_formula(pattern_, one.filling, one.equation, one.solution.values.data());
  Measurements fit;
  fit.error = one.error;
  fit.other_numbers = count;
  fit.numbers_with_units = gate_.count_units(formula);
  fit.group_spreads = group_spreads(one);
  one.price = score_.price(pattern_.is_open() ? formula : as_summands(formula.nodes), fit);
  // What the user wrote was not searched for.
  one.freedom = 0.0;
  for (const TermSum& hole : one.filling.holes) one.freedom += score_.freedom_of(hole);
  // Of two optima that mirror each other, people expect the one with the signs of their starts.
  for (std::size_t named = 0; named < pattern_.named.size(); ++named) {
    one.price += has_odd_sign(pattern_.named[named], one.filling.named[named]) ? 0.01 : 0.0;
  }
  one.optimism = fitter_.optimism(one.solution, problem_.spec.observations);
  const double length = score_.length(one.price, one.error, one.optimism);
  if (std::isfinite(length) && is_admitted(one)) one.description = length;
}

FittedFilling TemplatePolisher::fit(Filling filling, const std::vector<Filling>& hints,
                                    bool as_written) {
  FittedFilling one;
  if (!as_written && !tidy(filling)) return one;
  one.equation = fill_template(pattern_, filling);
  one.filling = std::move(filling);
  const std::size_t count = one.equation.values.size();
  fitter_.load(one.equation);
  SeparateFit alone(fitter_, one.equation);
  if (fits_groups_alone(count)) {
    for (std::size_t segment = 0; segment < hints.size(); ++segment) {
      Filling hint = hints[segment];
      if (!as_written && !tidy(hint)) continue;
      const Equation own = fill_template(pattern_, hint);
      if (same_structure(own, one.equation)) alone.suggest(segment, own.values);
    }
    SeparateFit::Effort effort = kAlone;
    if (!hints.empty()) effort.retries = 3;
    Random random(problem_.spec.seed);
    alone.fit_first({effort.steps, effort.tolerance, true});
    alone.fit_others(effort, random);
    alone.align(effort);
    one.solution = alone.solution();
  } else {
    one.solution = alone.solution();
    for (std::size_t value = 0; value < count; ++value)
      set_shared(one.solution, value, one.equation.values[value]);
  }
  one.error =
      fitter_.fit(one.solution, {kTogether.steps, kTogether.tolerance, !fits_groups_alone(count)});
  describe(one);
  return one;
}

FittedFilling TemplatePolisher::changed(const FittedFilling& from, std::size_t hole,
                                        const Change& change, bool as_written) {
  std::vector<Filling> hints(from.solution.segments, from.filling);
  for (std::size_t segment = 0; segment < hints.size(); ++segment) {
    store_values(from.solution.values.data() + segment * from.equation.values.size(),
                 hints[segment]);
    change(hints[segment].holes[hole]);
  }
  return fit(hints.front(), hints, as_written);
}

// Each is made to every group's own copy of the hole.
std::vector<TemplatePolisher::Change> TemplatePolisher::changes_to(const TermSum& hole) const {
  std::vector<Change> changes;
  const auto drop_intercept = [](TermSum& sum) {
    sum.has_intercept = false;
    sum.intercept = sum.terms.empty() ? 1.0 : 0.0;
  };
  const bool may_drop =
      hole.has_intercept && (!pattern_.is_open() ||
                             (problem_.spec.family.link == Link::kIdentity && !hole.terms.empty()));
  if (may_drop) changes.emplace_back(drop_intercept);
  for (std::size_t term = 0; term < hole.terms.size(); ++term) {
    if (hole.terms.size() > 1) changes.emplace_back([=](TermSum& sum) { sum.remove_term(term); });
    if (pattern_.is_open() || std::abs(hole.terms[term].coefficient) == 1.0) continue;
    // Alone, or with the whole hole rescaled, for a named factor to make up.
    for (const bool whole : {false, true}) {
      changes.emplace_back([=](TermSum& sum) {
        const double size = std::abs(sum.terms[term].coefficient);
        for (TermSum::Term& one : sum.terms)
          one.coefficient /= whole || &one == &sum.terms[term] ? size : 1.0;
        sum.intercept /= whole ? size : 1.0;
      });
    }
  }
  for (std::size_t node = 0; node < hole.nodes.size(); ++node) {
    if (!is_free(hole.nodes[node])) continue;
    const double value = hole.nodes[node].value;
    const auto offer = [&](double round) {
      changes.emplace_back([=](TermSum& sum) { sum.nodes[node].value = round; });
    };
    offer(hole.nodes[node + 1].op == Op::kPower ? std::round(2 * value) / 2 : 0.0);
    if (std::abs(std::abs(value) - 1.0) < 0.1) offer(std::copysign(1.0, value));
  }
  const auto other_forms = [this](const TermSum& sum) {
    std::vector<TermSum> forms = other_fractions(sum);
    for (TermSum& form : plainer_forms(sum, problem_.scaling.core_domain()))
      forms.push_back(std::move(form));
    return forms;
  };
  for (std::size_t form = other_forms(hole).size(); form-- > 0;) {
    const auto rewrite = [=](TermSum& sum) {
      if (const std::vector<TermSum> forms = other_forms(sum); form < forms.size())
        sum = forms[form];
    };
    changes.emplace_back(rewrite);
    if (!may_drop) continue;
    changes.emplace_back([=](TermSum& sum) {
      rewrite(sum);
      drop_intercept(sum);
    });
  }
  return changes;
}

FittedFilling TemplatePolisher::shorten(FittedFilling best) {
  best.filling.keeps_ones = !pattern_.is_open();
  // Coefficients that happen to be 1 are in the equation already.
  Filling marked = best.filling;
  for (TermSum& hole : marked.holes) {
    for (TermSum::Term& term : hole.terms) term.coefficient = 2.0;
  }
  store_values(best.solution.values.data(), marked);
  best.filling = marked;
  for (bool improved = true; improved;) {
    improved = false;
    const FittedFilling before = best;
    for (std::size_t hole = 0; hole < before.filling.holes.size(); ++hole) {
      for (const Change& change : changes_to(before.filling.holes[hole])) {
        if (deadline_.requested()) return best;
        FittedFilling trial = changed(before, hole, change, false);
        if (!(trial.description < best.description - 1e-3)) continue;
        best = std::move(trial);
        improved = true;
      }
    }
  }
  return best;
}

FittedFilling TemplatePolisher::present(FittedFilling best) {
  const Change rewrite = [&](TermSum& sum) {
    sum = natural_form(sum, problem_.scaling.core_domain(), true);
  };
  for (std::size_t hole = 0; hole < best.filling.holes.size() && !deadline_.requested(); ++hole) {
    FittedFilling natural = changed(best, hole, rewrite, true);
    if (natural.error <= 1.001 * best.error && std::isfinite(natural.description))
      best = std::move(natural);
  }
  return best;
}

FittedFilling TemplatePolisher::share(FittedFilling best) {
  fitter_.load(best.equation);
  for (bool improved = best.solution.segments > 1; improved && !deadline_.requested();) {
    improved = false;
    const FittedFilling before = best;
    const std::vector<double> typical = typical_values(before.solution);
    for (std::size_t value = 0; value < typical.size(); ++value) {
      FittedFilling trial = before;
      if (before.solution.differs[value]) {
        set_shared(trial.solution, value, typical[value]);
      } else if (count_differing(before.solution) + 1 < fitter_.rows().median_rows()) {
        trial.solution.differs[value] = true;
      } else {
        continue;
      }
      trial.error = fitter_.fit(trial.solution, kTogether);
      describe(trial);
      // Groups that the gate refuses one by one may pass once they share more.
      const bool is_rescue = !std::isfinite(best.description) && before.solution.differs[value] &&
                             (!improved || trial.error < best.error);
      if (!(trial.description < best.description - 1e-3) && !is_rescue) continue;
      best = std::move(trial);
      improved = true;
    }
  }
  return best;
}

FittedFilling TemplatePolisher::refit(const FittedFilling& earlier,
                                      const SegmentedRows& earlier_rows) {
  FittedFilling one = earlier;
  const std::size_t count = one.equation.values.size();
  const std::vector<double> typical = typical_values(earlier.solution);
  const std::vector<SegmentedRows::Segment>& segments = fitter_.rows().segments;
  if (segments.size() != earlier_rows.segments.size()) {
    // The shared values are held while each group finds its own.
    Equation held = one.equation;
    held.values = typical;
    for (std::size_t value = 0; value < count; ++value) {
      if (!one.solution.differs[value]) held.limits[value] = {typical[value], typical[value]};
    }
    fitter_.load(held);
    SeparateFit alone(fitter_, held);
    for (std::size_t segment = 0; segment < segments.size(); ++segment)
      alone.suggest(segment, typical);
    SeparateFit::Effort effort = kAlone;
    if (deadline_.requested()) effort.retries = 0;
    Random random(problem_.spec.seed);
    alone.fit_first({effort.steps, effort.tolerance, true});
    alone.fit_others(effort, random);
    one.solution.segments = segments.size();
    one.solution.values = alone.solution().values;
  }
  fitter_.load(one.equation);
  EquationFitter::Effort effort = kToConvergence;
  if (deadline_.requested() || (!pattern_.holes.empty() && fitter_.rows().data.rows > 2000))
    effort = {deadline_.requested() ? 1 : 20, 1e-10, false};
  one.error = fitter_.fit(one.solution, effort);
  describe(one);
  return one;
}

}  // namespace legible
