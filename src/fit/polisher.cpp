#include "fit/polisher.h"

#include <algorithm>
#include <cmath>

#include "formula/conversion.h"

namespace legible {

namespace {

constexpr int kSteps = 25;
constexpr int kStepsAfterRounding = 6;

// The round numbers near `value`, roundest first: short decimals, simple fractions, and simple
// multiples of pi and 1 / pi.
std::vector<double> round_numbers_near(double value) {
  constexpr double kNear = 2e-3;
  std::vector<double> found;
  const auto offer = [&](double candidate) {
    const bool near = std::abs(candidate - value) <= kNear * std::abs(value);
    if (near && std::find(found.begin(), found.end(), candidate) == found.end()) {
      found.push_back(candidate);
    }
  };
  const auto offer_digits = [&](int digits) {
    const double places = digits - 1 - std::floor(std::log10(std::abs(value)));
    const double scale = std::pow(10.0, std::abs(places));
    offer(places > 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale);
  };
  offer_digits(1);
  offer_digits(2);
  for (const double unit : {kPi, 1.0, 1.0 / kPi}) {
    for (const double denominator : {1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0}) {
      const double numerator = std::round(value * denominator / unit);
      if (std::abs(numerator) <= 16) offer(numerator * unit / denominator);
    }
  }
  offer_digits(3);
  offer_digits(4);
  return found;
}

// "No cost" is a millionth of the error. A fit that is exact but for the rounding of the data may
// give up what its constants gained by fitting that rounding.
double allowed_error(double error, View outcome) {
  const double variance = outcome.scale * outcome.scale;
  const double rounding = 1e-28 * (variance + outcome.shift * outcome.shift);
  return error + std::max(1e-6 * error, std::min(0.1 * error, 1e-13 * variance)) + rounding;
}

// From the search's outcome to the final one.
View final_view(const Problem& problem) {
  const double unit = problem.final_target.view.scale;
  return {0, problem.target.view.shift / unit, problem.target.view.scale / unit};
}

}  // namespace

Polisher::Polisher(const Problem& problem, const Dataset<double>& search_data,
                   const Dataset<double>& core_data, Cancellation& hurry)
    : problem_(problem),
      hurry_(hurry),
      rows_(core_data.rows),
      search_fitter_(search_data, problem.target),
      core_fitter_(core_data, problem.final_target),
      gate_(problem.spec.rules, problem.scaling) {}

double Polisher::refit(TermSum& sum, int steps) {
  core_fitter_.fit(sum, {rows_, steps, 1e-8, kUnfit, true});
  core_fitter_.fit(sum, {rows_, 0, 0.0, kUnfit, true});
  return core_fitter_.error_of(sum, rows_);
}

bool Polisher::accept(TermSum trial, TermSum& sum, double allowed) {
  if (hurry_.requested()) return false;
  core_fitter_.fit(trial, {rows_, kStepsAfterRounding, 1e-8, allowed, true});
  if (!(core_fitter_.error_of(trial, rows_) <= allowed)) return false;
  TermSum tidied = trial;
  if (!tidy(tidied)) return false;
  sum = std::move(trial);
  return true;
}

void Polisher::drop_terms(TermSum& sum, double allowed) {
  for (std::size_t dropped = sum.terms.size(); dropped-- > 0 && sum.terms.size() > 1;) {
    TermSum trial;
    trial.intercept = sum.intercept;
    for (std::size_t term = 0; term < sum.terms.size(); ++term) {
      if (term != dropped)
        trial.add_term(sum.nodes, sum.terms[term].root, sum.terms[term].coefficient);
    }
    accept(std::move(trial), sum, allowed);
  }
}

// x / (x + k) and 1 / (x + k) differ only by a factor and an intercept, and are equally complex.
// The one that leaves the smaller intercept is likelier to be the law.
void Polisher::shrink_intercept(TermSum& sum, double allowed) {
  constexpr std::size_t kFractionNodes = 5;
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    const std::size_t root = sum.terms[term].root;
    const Tree& nodes = sum.nodes;
    if (nodes[root].op != Op::kDivide || nodes[root].length != kFractionNodes ||
        !is_sum(nodes[root - 1].op))
      continue;
    TermSum trial = sum;
    Node& numerator = trial.nodes[first_of(nodes, root)];
    const Node& variable = nodes[nodes[root - 2].op == Op::kVariable ? root - 2 : root - 3];
    numerator = numerator.op == Op::kVariable ? Node{1.0, 0, 1, Op::kConstant, true} : variable;
    refit(trial, 0);
    if (std::abs(trial.intercept) < std::abs(sum.intercept)) accept(std::move(trial), sum, allowed);
  }
}

void Polisher::round_constants(TermSum& sum, double allowed) {
  for (std::size_t node = 0; node < sum.nodes.size(); ++node) {
    if (sum.nodes[node].op != Op::kConstant || sum.nodes[node].fixed) continue;
    std::vector<double> values = round_numbers_near(sum.nodes[node].value);
    values.insert(values.begin(), 0.0);
    for (const double value : values) {
      TermSum trial = sum;
      trial.nodes[node].value = value;
      trial.nodes[node].fixed = true;
      if (accept(std::move(trial), sum, allowed)) break;
    }
  }
}

void Polisher::round_coefficients(TermSum& sum, Fitter<double>& fitter, const Problem& problem) {
  const std::size_t rows = problem.sample.rows.size();
  const View outcome = final_view(problem);
  const double error = fitter.error_of(sum, rows);
  // Some of the rows can vouch for a rounding only if the fit is exact.
  if (problem.is_sampled() && error > kExactError * outcome.scale * outcome.scale) return;
  const double allowed = allowed_error(error, outcome);
  const auto round = [&](double& number, const std::vector<double>& values) {
    const double fitted = number;
    for (const double value : values) {
      number = value;
      if (fitter.error_of(sum, rows) <= allowed) return;
    }
    number = fitted;
  };
  for (TermSum::Term& term : sum.terms)
    round(term.coefficient, round_numbers_near(term.coefficient));
  round(sum.intercept, {0.0});
  if (sum.intercept != 0.0) round(sum.intercept, round_numbers_near(sum.intercept));
}

TermSum Polisher::in_core_units(const TermSum& found) {
  TermSum sum;
  search_to_core(problem_.scaling, found, sum);
  const View outcome = final_view(problem_);
  sum.intercept = sum.intercept * outcome.scale + outcome.shift;
  for (TermSum::Term& term : sum.terms) term.coefficient *= outcome.scale;
  if (!tidy(sum)) sum.clear();
  return sum;
}

TermSum Polisher::polish(const TermSum& found) {
  TermSum sum;
  if (!hurry_.requested()) {
    TermSum tuned = found;
    search_fitter_.fit(tuned, {rows_, kSteps, 1e-8, kUnfit, true});
    sum = in_core_units(tuned);
  }
  if (sum.terms.empty()) sum = in_core_units(found);
  const double error = refit(sum, 0);
  if (hurry_.requested() || !std::isfinite(error)) return sum;

  const double allowed = allowed_error(error, final_view(problem_));
  drop_terms(sum, allowed);
  shrink_intercept(sum, allowed);
  round_constants(sum, allowed);
  tidy(sum);
  refit(sum, 0);
  return sum;
}

}  // namespace legible
