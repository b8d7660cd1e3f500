#include "fit/model_fitter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace legible {

namespace {

constexpr double kLawError = 1e-12;

}  // namespace

ModelFitter::ModelFitter(const FinishingContext& at, double unit)
    : at_(at),
      score_(at.problem),
      gate_({at.problem.spec.rules, at.problem.scaling, at.rows, at.problem.probes, unit}),
      simplifier_(at.pattern.operators) {}

// A 1 can only have been put there on purpose, so it is fixed.
bool ModelFitter::simplify(Model& model) {
  bool is_finite = true;
  for (std::size_t index = 0; index < model.count_holes(); ++index) {
    model.edit(index, [&](TermSum& hole) {
      if (!simplifier_.read(hole)) {
        is_finite = is_finite && &hole != &model.hole(index);
        return;
      }
      simplifier_.write(hole);
      for (Node& node : hole.nodes)
        node.fixed |= node.op == Op::kConstant && std::abs(node.value) == 1.0;
      if (!at_.pattern.is_open() && hole.terms.empty() && hole.intercept == 1.0 &&
          !hole.has_intercept)
        hole.add_term({fixed_constant(1.0)}, 0, 1.0);
    });
  }
  return is_finite;
}

bool ModelFitter::admits(const Model& model, double error) {
  gate_.note_error(error);
  const auto passes = [&](const Filling& filling) {
    return gate_.check_finished(as_formula(at_.pattern, filling)) == Objection::kNone;
  };
  return passes(typical_filling(at_.pattern, model)) &&
         (model.count_differing() == 0 ||
          std::all_of(model.groups.begin(), model.groups.end(), passes));
}

// It may give up what its constants gained by fitting the rounding of the data.
std::optional<double> ModelFitter::exact_allowance(double error) const {
  if (!(error <= kLawError)) return std::nullopt;
  const View view = at_.problem.target.view;
  return 1.1 * error + 1e-28 * (1.0 + std::pow(view.shift / view.scale, 2));
}

// With nearly as many numbers as rows, any formula is exact.
bool ModelFitter::is_law(const Model& model, double error) const {
  const std::size_t numbers =
      model.groups.front().count_free() + model.count_differing() * (model.groups.size() - 1);
  return exact_allowance(error) && 2 * numbers <= at_.rows.rows + 1;
}

Polished ModelFitter::assess(Model model, double error) {
  Polished one{std::move(model), {}, error};
  if (std::isfinite(error)) assess(one, measure(one));
  return one;
}

void ModelFitter::assess(Polished& one, Measurements fit) {
  const Filling& filling = one.model.groups.front();
  const TermSum formula = as_formula(at_.pattern, filling);
  fit.is_law = is_law(one.model, one.error);
  fit.numbers_with_units = gate_.count_units(formula);
  one.optimism = fit.optimism;
  one.price = score_.price(at_.pattern.is_open() ? formula : as_summands(formula.nodes), fit);
  one.price += 0.01 * distance_from_starts(at_.pattern, filling);
  for (const TermSum& hole : filling.holes) one.freedom += score_.freedom_of(hole);
  one.description = score_.length(one.price, one.error, one.optimism);
}

void ModelFitter::copy_score(const Polished& polished, Candidate& candidate) const {
  candidate.start = polished.start;
  candidate.price = polished.price;
  candidate.freedom = polished.freedom;
  candidate.optimism = polished.optimism;
  candidate.description =
      score_.length(polished.price, candidate.training.share, polished.optimism);
}

}  // namespace legible
