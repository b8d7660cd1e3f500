#include "fit/score.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "fit/prior.h"

namespace legible {

namespace {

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

double log_of_variables(const Problem& problem) {
  std::size_t variables = 0;
  for (std::size_t column = 0; column < problem.training.columns.size(); ++column) {
    variables += problem.scaling.first_view(column) ? 1 : 0;
  }
  return std::log(static_cast<double>(std::max<std::size_t>(variables, 1)));
}

double count_predictors(const Problem& problem, const Sources& sources) {
  std::set<std::size_t> varying;
  for (std::size_t column = 0; column < sources.size(); ++column) {
    if (problem.scaling.first_view(column)) varying.insert(sources[column].predictor);
  }
  return static_cast<double>(std::max<std::size_t>(varying.size(), 1));
}

}  // namespace

Score::Score(const Problem& problem)
    : prices_(problem.spec.prices),
      likelihood_(problem),
      per_variable_(log_of_variables(problem)),
      groups_(static_cast<double>(problem.spec.groups)),
      sources_(sources_of(problem.training)),
      predictors_(count_predictors(problem, sources_)),
      penalty_(problem.spec.penalty),
      reading_(std::sqrt(std::max(1.0, likelihood_.rows() / 100))),
      ranges_(problem.scaling.tight_core_domain().ranges),
      log_link_(problem.spec.family.traits.is_relative ? prices_.relative_link : prices_.log_link),
      has_template_(!problem.spec.pattern.tree.empty()) {}

double Score::of_fixed_number(double value) {
  if (std::abs(value) == 1.0) return 0.4;
  return value == std::round(value) ? 1.25 : 2 * value == std::round(2 * value) ? 1.6 : 2.5;
}

double Score::of_tree(const Tree& nodes, std::size_t root, int nesting) const {
  const Node& node = nodes[root];
  if (node.op == Op::kVariable) return prices_.per_choice * per_variable_;
  if (node.op == Op::kConstant) return node.fixed ? of_fixed_number(node.value) : 0.0;
  const OperatorEntry& entry = entry_of(node.op);
  const std::size_t left = left_of(nodes, root);
  const bool on_number = nodes[root - 1].op == Op::kConstant || nodes[left].op == Op::kConstant;
  double own = prices_.operation + prices_.per_rarity * entry.rarity;
  if (is_binary(node.op) && !on_number) own += prices_.second_operand;
  // Scaling by a number is free, and shifting by one is cheap.
  if (on_number && node.op == Op::kMultiply) own = 0.0;
  if (on_number && is_sum(node.op)) own = prices_.shift;
  if (is_periodic(node.op)) own += prices_.wave;
  if (node.op == Op::kPower) {
    const Node& exponent = nodes[root - 1];
    own +=
        exponent.op == Op::kConstant
            ? prices_.power_beyond_cube * std::clamp(std::abs(exponent.value) - 3, 0.0, 15.0)
            : 4 * prices_.per_rarity * entry.rarity + (on_number ? 0.0 : prices_.variable_exponent);
  }
  if (!entry.arithmetic && node.op != Op::kSquare) own += prices_.nesting * nesting;
  if (!entry.arithmetic) ++nesting;
  // Factors may come in any order too.
  if (is_product(node.op) && !on_number)
    own -=
        prices_.per_linear_choice * std::min(std::log(count_factors(nodes, root)), per_variable_);
  own += of_tree(nodes, root - 1, nesting);
  return is_binary(node.op) ? own + of_tree(nodes, left, nesting) : own;
}

// Terms may come in any order, so each later one is a narrower choice.
double Score::in_free_code(const TermSum& sum) const {
  double length = sum.terms.empty() ? 0.0 : prices_.any_terms;
  double count = 0.0;
  for (const TermSum::Term& one : sum.terms) {
    const bool is_linear = sum.nodes[one.root].op == Op::kVariable;
    length += prices_.term + (is_linear ? prices_.per_linear_choice * per_variable_
                                        : of_tree(sum.nodes, one.root, 0));
    length -= prices_.per_linear_choice * std::min(std::log(++count), per_variable_);
  }
  return length + prices_.repeat * count_repeats(sum.nodes);
}

// People read a sum one term at a time, so phi counts for its hardest term.
double Score::of_structure(const TermSum& sum, double error) const {
  if (has_template_ || sum.terms.empty()) return in_free_code(sum);
  const std::vector<std::size_t> terms = summands_of(sum, sources_);
  double hardest = 0.0;
  bool are_plain = true;
  for (const std::size_t term : terms) {
    Features features = term_features(sum.nodes, term, sources_);
    --features.size;
    hardest = std::max(hardest, penalty_.of(features));
    are_plain = are_plain && is_plain(sum.nodes, term, sources_);
  }
  return prices_.readability * hardest * reading_ + of_conventions(sum.nodes, terms) +
         std::min(in_free_code(sum),
                  are_plain ? in_plain_code(sum, terms, error, reading_) : kUnfit);
}

double Score::freedom_of(const TermSum& sum) const {
  const double freedom = in_free_code(sum) - prices_.any_terms - prices_.term;
  if (has_template_) return std::max(0.0, freedom);
  const std::vector<std::size_t> terms = summands_of(sum, sources_);
  const auto plain = [&](std::size_t term) { return is_plain(sum.nodes, term, sources_); };
  if (!std::all_of(terms.begin(), terms.end(), plain)) return std::max(0.0, freedom);
  const double rebates = prices_.rebate * static_cast<double>(terms.size());
  return std::max(
      0.0, std::min(freedom, in_plain_code(sum, terms, 1.0, 0.0) - prices_.any_sum + rebates));
}

// A number of little importance still costs something, as it was sought over a wide range.
double Score::of_number(double importance, double error) const {
  return 0.5 * std::log1p(prices_.precision * likelihood_.slope(error) * (importance + 0.2));
}

// With the error at the penalised fit, this is Laplace's approximation to the marginal likelihood.
std::pair<double, double> Score::of_effects(const Measurements& fit) const {
  const double slope = likelihood_.slope(fit.error);
  std::pair best{1.0, kUnfit};
  for (const double width : {1.0, 2.0, 4.0}) {
    const Prior prior(prices_, width);
    double length = prices_.prior_width * std::log2(width);
    for (const auto [size, importance] : fit.effects) {
      const double information = size > 0 ? 2 * slope * importance / (size * size) : 0.0;
      const double own = prior.nats(size) + 0.5 * std::log1p(information / prior.precision());
      // The rebates must not pay a term for doing nothing.
      length += std::max(own - prices_.shrunk_rebate, prices_.rebate);
    }
    if (length < best.second) best = {width, length};
  }
  return best;
}

// Each is taken to explain an equal share.
double Score::of_numbers(std::size_t count, double error) const {
  const auto numbers = static_cast<double>(count);
  return count == 0 ? 0.0 : numbers * of_number(std::max(error, 1.0 - error) / numbers, error);
}

// Each group's value, to the precision that its rows need, within the spread of them all. It costs
// at least what it gains by chance.
double Score::of_group_values(const std::vector<double>& spreads, double error) const {
  const double share = static_cast<double>(spreads.size()) / groups_;
  const double evidence = likelihood_.slope(error) / likelihood_.discount() * share;
  double own = 0.0;
  for (const double spread : spreads)
    own += std::max(prices_.value_of_group, 0.5 * std::log1p(2 * evidence * spread));
  return prices_.by_group + likelihood_.discount() * own / share;
}

double Score::price(const TermSum& sum, const Measurements& fit) const {
  // The numbers of a law are mostly round, and cheaper than their precision says.
  const double error = fit.is_law ? 1e-3 : fit.error;
  double price = of_structure(sum, fit.error) + prices_.unit * fit.numbers_with_units +
                 prices_.excursion * std::min(std::log1p(std::max(0.0, fit.excursion - 0.5)), 2.5) +
                 of_numbers(fit.other_numbers, error) + of_effects(fit).second;
  for (const double importance : fit.importances) price += of_number(importance, error);
  for (const std::vector<double>& spreads : fit.group_spreads)
    price += of_group_values(spreads, fit.error);
  return price;
}

// Leaving a row out also charges for the constants, which have their own price, so it counts in
// part.
double Score::length(double price, double error, double optimism) const {
  const double total = price + likelihood_.nats(error * std::pow(optimism, prices_.leave_one_out));
  return std::isfinite(total) ? total : kUnfit;
}

double Score::estimate(const TermSum& sum, double error, int numbers_with_units) const {
  const auto numbers = static_cast<double>(sum.count_free());
  const double optimism = 1.0 / std::max(0.1, 1.0 - numbers / likelihood_.rows());
  return likelihood_.nats(error * optimism) + in_free_code(sum) +
         of_numbers(sum.count_free(), error) + prices_.unit * numbers_with_units +
         likelihood_.discount() * (groups_ - 1) * numbers;
}

}  // namespace legible
