#include "fit/description.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

// Beyond this many rows the evidence counts as their geometric mean with it. Otherwise a gain too
// small to matter would pay for any formula, however long.
constexpr double kRowsInFull = 1000.0;
constexpr double kPriceOfUnit = 3.0;
// Smaller errors are rounding.
constexpr double kLeastError = 1e-24;
// With its likeliest shape, a gamma likelihood goes nearly as a normal one of variance d * (6 + d),
// for a mean deviance d.
constexpr double kSkew = 6.0;

// Prices in nats. They were chosen together on noisy laws, pure noise and real tables, none of them
// among those that vignette("benchmarks") reports as kept out.
constexpr double kAnyTerms = 2.5;
constexpr double kTerm = 1.25;
constexpr double kOperation = 0.85;
constexpr double kSecondOperand = 1.2;  // Unless it is a number.
constexpr double kShift = 0.8;
constexpr double kRepeat = 1.3;
constexpr double kNesting = 1.5;
constexpr double kWave = 3.5;  // A sine is not to serve as just any bend.
constexpr double kVariableExponent = 5.0;
constexpr double kPowerBeyondCube = 0.85;
// Multiples of an operator's rarity, and of the log of the number of variables. A search that may
// combine variables freely has more ways to be lucky than their count alone says.
constexpr double kPerRarity = 1.35;
constexpr double kPerChoice = 1.5;
constexpr double kPerLinearChoice = 1.15;

double of_fixed_number(double value) {
  if (std::abs(value) == 1.0) return 0.4;
  return value == std::round(value) ? 1.25 : 2 * value == std::round(2 * value) ? 1.6 : 2.5;
}

// Of variables that have occurred before.
int count_repeats(const Tree& nodes) {
  int repeats = 0;
  for (auto node = nodes.begin(); node != nodes.end(); ++node) {
    const auto is_same = [&](const Node& other) {
      return other.op == Op::kVariable && other.variable == node->variable;
    };
    if (node->op == Op::kVariable && std::any_of(nodes.begin(), node, is_same)) ++repeats;
  }
  return repeats;
}

double count_factors(const Tree& nodes, std::size_t root) {
  if (!is_product(nodes[root].op)) return nodes[root].op == Op::kConstant ? 0.0 : 1.0;
  return count_factors(nodes, left_of(nodes, root)) + count_factors(nodes, root - 1);
}

}  // namespace

Description::Description(const Problem& problem)
    : rows_(
          std::min(problem.spec.observations, std::sqrt(problem.spec.observations * kRowsInFull))),
      discount_(rows_ / problem.spec.observations),
      has_scale_(problem.spec.family.has_scale()),
      is_gamma_(problem.spec.family.noise == Noise::kGamma ||
                problem.spec.family.noise == Noise::kRelative) {
  std::size_t variables = 0;
  for (std::size_t column = 0; column < problem.training.columns.size(); ++column) {
    variables += problem.scaling.first_view(column) ? 1 : 0;
  }
  per_variable_ = std::log(static_cast<double>(std::max<std::size_t>(variables, 1)));
  double weight = 0.0;
  bool is_binary = problem.spec.family.noise == Noise::kBinomial;
  for (const WeightedRow& row : problem.training.rows) {
    const double outcome = problem.training.outcome[row.index];
    weight += row.weight;
    is_binary = is_binary && (outcome == 0.0 || outcome == 1.0);
  }
  may_be_overdispersed_ = !is_binary;
  null_deviance_ = problem.target.null_error * weight / problem.spec.observations;
}

// Counts that scatter more than their family allows get a scale, as in a quasi-likelihood.
double Description::of_data(double error) const {
  if (has_scale_) {
    const double skew = is_gamma_ ? (kSkew + error * null_deviance_) / (kSkew + null_deviance_) : 1;
    return rows_ / 2 * std::log(std::max(error, kLeastError) * skew);
  }
  const auto per_row = [&](double deviance) {
    return may_be_overdispersed_ && deviance > 1.0 ? 1.0 + std::log(deviance) : deviance;
  };
  return rows_ / 2 * (per_row(error * null_deviance_) - per_row(null_deviance_));
}

double Description::slope(double error) const {
  const bool is_scaled = has_scale_ || (may_be_overdispersed_ && error * null_deviance_ > 1.0);
  const double skew = is_gamma_ ? null_deviance_ / (kSkew + error * null_deviance_) : 0.0;
  return rows_ / 2 * (is_scaled ? 1.0 / std::max(error, kLeastError) + skew : null_deviance_);
}

// Leaving a row out also charges for the constants, which have their own price, so it counts in
// part.
double Description::guarded(double error, double optimism) {
  return error * std::pow(optimism, 0.35);
}

double Description::of_tree(const Tree& nodes, std::size_t root, int nesting) const {
  const Node& node = nodes[root];
  if (node.op == Op::kVariable) return kPerChoice * per_variable_;
  if (node.op == Op::kConstant) return node.fixed ? of_fixed_number(node.value) : 0.0;
  const OperatorEntry& entry = entry_of(node.op);
  const std::size_t left = left_of(nodes, root);
  const bool on_number = nodes[root - 1].op == Op::kConstant || nodes[left].op == Op::kConstant;
  double own = kOperation + kPerRarity * entry.rarity;
  if (is_binary(node.op) && !on_number) own += kSecondOperand;
  // A change of scale or origin is hardly a choice, and a variable exponent is a rare one.
  if (on_number && node.op == Op::kMultiply) own = 0.0;
  if (on_number && is_sum(node.op)) own = kShift;
  if (is_periodic(node.op)) own += kWave;
  if (node.op == Op::kPower) {
    const Node& exponent = nodes[root - 1];
    own += exponent.op == Op::kConstant
               ? kPowerBeyondCube * std::clamp(std::abs(exponent.value) - 3, 0.0, 15.0)
               : 4 * kPerRarity * entry.rarity + (on_number ? 0.0 : kVariableExponent);
  }
  if (!entry.arithmetic && node.op != Op::kSquare) own += kNesting * nesting;
  if (!entry.arithmetic) ++nesting;
  // Factors may come in any order too.
  if (is_product(node.op) && !on_number)
    own -= kPerLinearChoice * std::min(std::log(count_factors(nodes, root)), per_variable_);
  own += of_tree(nodes, root - 1, nesting);
  return is_binary(node.op) ? own + of_tree(nodes, left, nesting) : own;
}

// Terms may come in any order, so each later one is a narrower choice.
double Description::of_structure(const TermSum& sum) const {
  double length = sum.terms.empty() ? 0.0 : kAnyTerms;
  double count = 0.0;
  for (const TermSum::Term& one : sum.terms) {
    const bool is_linear = sum.nodes[one.root].op == Op::kVariable;
    length +=
        kTerm + (is_linear ? kPerLinearChoice * per_variable_ : of_tree(sum.nodes, one.root, 0));
    length -= kPerLinearChoice * std::min(std::log(++count), per_variable_);
  }
  return length + kRepeat * count_repeats(sum.nodes);
}

double Description::freedom_of(const TermSum& sum) const {
  return std::max(0.0, of_structure(sum) - kAnyTerms - kTerm);
}

// A number that changes little still had to be looked for over a wider range.
double Description::of_number(double stake, double error) const {
  return 0.5 * std::log1p(0.6 * slope(error) * (stake + 0.2));
}

double Description::of_units(int numbers) { return kPriceOfUnit * numbers; }
double Description::of_numbers(std::size_t count, double error) const {
  const auto numbers = static_cast<double>(count);
  return count == 0 ? 0.0 : numbers * of_number(std::max(error, 1.0 - error) / numbers, error);
}

double Description::of_excursion(double widths) const {
  return 1.8 * std::min(std::log1p(std::max(0.0, widths - 0.5)), 2.5);
}

double Description::roughly(const TermSum& sum, double error) const {
  const auto numbers = static_cast<double>(sum.count_free());
  const double optimism = 1.0 / std::max(0.1, 1.0 - numbers / rows_);
  return of_data(error * optimism) + of_structure(sum) + of_numbers(sum.count_free(), error);
}

}  // namespace legible
