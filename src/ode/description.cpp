#include "ode/description.h"

#include <algorithm>
#include <set>
#include <utility>

namespace legible::ode {

namespace {

// A system is scored as a template with holes. Its series' initial states are no evidence.
Specification for_systems(Specification spec, const Data& data, const Form& form, double evidence) {
  const auto is_fitted = [](const Tree& tree) { return tree.empty(); };
  const auto fitted = std::count_if(form.initial.begin(), form.initial.end(), is_fitted);
  const double left = data.measurements - static_cast<double>(fitted * data.series.size());
  spec.observations = std::max(evidence * left, 1.0);
  spec.groups = data.series.size();
  spec.pattern = Template::open(form.columns, spec.rules.operators, spec.rules.max_size);
  return spec;
}

}  // namespace

Description::Description(const Data& data, const Form& form, Specification spec, double evidence)
    : data_(data),
      evidence_(evidence),
      problem_(as_table(data.filled, data.times),
               for_systems(std::move(spec), data, form, evidence)),
      score_(problem_) {}

double Description::of_term(const Tree& shape) const {
  return score_.of_structure(as_one_term(shape), 1.0) - problem_.spec.prices.any_terms;
}

double Description::length(const Fit& fit, double error, const Pieces& pieces) const {
  Measurements measured;
  measured.error = error;
  measured.group_spreads = fit.spreads;
  const std::size_t restarts = (pieces.size() - data_.series.size()) * data_.states;
  double values = 0.0;
  double numbers = static_cast<double>(restarts);
  for_each_number(fit.system, [&](const Number& number, Role /*role*/) {
    values += static_cast<double>(std::max<std::size_t>(number.by_series.size(), 1));
    ++numbers;
  });
  values += static_cast<double>(restarts);
  // As in the search for formulas, each number needs two measurements.
  const double left = data_.measurements - static_cast<double>(data_.series.size() * data_.states);
  if (!fit.system.terms.empty() && 2 * values > left) return kUnfit;
  // The series' own values grow with the measurements, and so are discounted as those are.
  double price = evidence_ * score_.price(TermSum{}, measured) + numbers * of_number(error);
  for (const double importance : fit.importances)
    price += of_number(error, importance) - of_number(error);
  std::set<std::size_t> filled;
  for (const Term& term : fit.system.terms) {
    price += of_term(term.tree()) + static_cast<double>(term.uses.size() - 1) * of_further_use();
    for (const Use& use : term.uses) filled.insert(use.hole);
  }
  price += problem_.spec.prices.any_terms * static_cast<double>(filled.size());
  return score_.length(price, error, std::pow(std::max(0.1, 1 - values / data_.measurements), -2));
}

}  // namespace legible::ode
