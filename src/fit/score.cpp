#include "fit/score.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "fit/prior.h"

namespace legible {

namespace {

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

bool are_alike(const Tree& nodes, std::size_t first, std::size_t second) {
  return std::equal(&nodes[first_of(nodes, first)], &nodes[first] + 1,
                    &nodes[first_of(nodes, second)], &nodes[second] + 1,
                    [](const Node& a, const Node& b) {
                      return a.op == b.op && a.variable == b.variable && a.value == b.value;
                    });
}

// Whether a factor of the term is the variable itself.
bool is_multiplied_by(const Tree& nodes, std::size_t term, std::uint32_t variable) {
  bool found = false;
  for_each_factor(nodes, term, [&](std::size_t factor, bool divides) {
    found = found ||
            (!divides && nodes[factor].op == Op::kVariable && nodes[factor].variable == variable);
  });
  return found;
}

// Whether the term has the factor x / (k + x), for a positive k and an x that is never negative.
bool saturates(const Tree& nodes, std::size_t term, const std::vector<Interval>& ranges) {
  bool found = false;
  for_each_factor(nodes, term, [&](std::size_t factor, bool divides) {
    if (!divides || nodes[factor].op != Op::kAdd || nodes[factor].length != 3) return;
    const bool is_number_last = is_free(nodes[factor - 1]);
    const Node& number = nodes[factor - (is_number_last ? 1 : 2)];
    const Node& x = nodes[factor - (is_number_last ? 2 : 1)];
    found = found || (is_free(number) && number.value > 0 && x.op == Op::kVariable &&
                      ranges[x.variable].low >= 0 && is_multiplied_by(nodes, term, x.variable));
  });
  return found;
}

// A term in the plain code.
struct PlainTerm {
  // Each predictor, and its factors' places among all that are spelt.
  std::map<std::size_t, std::multiset<std::size_t>> factors;
  bool has_levels = false;
  double repeating = 0.0;  // The price of having its factors again in another term.

  // A part of a curve is no base, or it would be added for the discount alone.
  bool extends(const PlainTerm& other) const {
    return factors.size() == other.factors.size() + 1 &&
           std::includes(factors.begin(), factors.end(), other.factors.begin(),
                         other.factors.end());
  }
};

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

double Score::of_set(std::size_t members, std::size_t levels) {
  // A set says as much as its complement.
  double length = levels <= 2 ? -std::log(static_cast<double>(levels)) : 0.0;
  for (std::size_t taken = 0; taken < std::min(members, levels - members); ++taken) {
    length += std::log(static_cast<double>(levels - taken) / static_cast<double>(taken + 1));
  }
  return length;
}

double Score::of_product(std::size_t factors) const {
  const auto further = static_cast<double>(std::max<std::size_t>(factors, 1) - 1);
  return further * (prices_.product + further * prices_.crowding * reading_);
}

double Score::of_extension(std::size_t factors, bool has_levels) const {
  return (of_product(factors) - of_product(factors - 1)) *
         (has_levels ? prices_.by_level : prices_.extension);
}

double Score::of_plain_term(double error) const {
  return std::clamp(std::log(kNoisyError / error) / 2, 0.0, 2.0) - prices_.rebate;
}

double Score::of_term(double error) const { return of_number(0.0, error) + of_plain_term(error); }

double Score::of_functions(const Tree& nodes, std::size_t root) const {
  const Node& node = nodes[root];
  if (node.op == Op::kAbove) return prices_.step;
  if (is_condition(nodes, root, sources_)) {
    return of_set((node.length + 1U) / 2, sources_[nodes[first_of(nodes, root)].variable].levels);
  }
  if (is_leaf(node.op)) return node.fixed ? of_fixed_number(node.value) / 2 : 0.0;
  const std::size_t left = left_of(nodes, root);
  const bool on_number = nodes[root - 1].op == Op::kConstant || nodes[left].op == Op::kConstant;
  if ((node.op == Op::kMax || node.op == Op::kMin) && on_number && node.length <= 5) {
    return prices_.hinge;
  }
  if (node.op == Op::kLog && nodes[left].op == Op::kVariable) {
    constexpr double kWideRatio = 30.0;
    const Interval range = ranges_[nodes[left].variable];
    if (range.high > kWideRatio * range.low) return prices_.wide_log;
  }
  double own = prices_.curve + std::max(0.0, entry_of(node.op).rarity - 2.5) * prices_.per_rarity;
  if (entry_of(node.op).arithmetic) {
    own = node.op == Op::kDivide ? prices_.ratio : is_sum(node.op) ? prices_.shift / 2 : 0.0;
  }
  const auto is_curve = [](const Node& inner) { return !entry_of(inner.op).arithmetic; };
  if (is_curve(node) && std::any_of(&nodes[first_of(nodes, root)], &node, is_curve)) {
    own += prices_.nesting;
  }
  if (is_sum(node.op) && !on_number) own = prices_.inner_sum;
  if (node.op == Op::kPower) {
    own +=
        prices_.power_beyond_cube * reading_ * std::max(std::abs(nodes[root - 1].value) - 3, 0.0);
  }
  return own + of_functions(nodes, left) + (is_binary(node.op) ? of_functions(nodes, root - 1) : 0);
}

// In one variable a division makes a curve. Among several it is only the choice of a sign.
double Score::of_divisor(const Tree& nodes, std::size_t term) const {
  std::set<std::uint32_t> variables;
  for (std::size_t node = first_of(nodes, term); node <= term; ++node) {
    if (nodes[node].op == Op::kVariable) variables.insert(nodes[node].variable);
  }
  return variables.size() > 1 ? prices_.ratio : prices_.curve;
}

double Score::of_factors(const Tree& nodes, std::size_t root) const {
  double length = saturates(nodes, root, ranges_) ? -prices_.saturation : 0.0;
  for_each_factor(nodes, root, [&](std::size_t factor, bool divides) {
    length += of_functions(nodes, factor) + (divides ? of_divisor(nodes, root) : 0.0);
  });
  return length;
}

// It names the predictors that occur, and then makes terms of them. A factor is spelt out once.
double Score::in_plain_code(const TermSum& sum, const std::vector<std::size_t>& terms,
                            double error) const {
  const Tree& nodes = sum.nodes;
  double length = prices_.any_sum + (is_log_linear(sum) ? log_link_ : 0.0);
  // Where little noise is left a short formula may be a law, and those are told apart in the free
  // code. A long sum still gains by this one.
  length += 5 * std::clamp(std::log(0.2 / error), 0.0, 2.0);
  // Terms that share a coefficient are a sum within a term.
  const auto has_coefficient = [&](std::size_t term) {
    return is_product(nodes[term].op) && nodes[first_of(nodes, term)].op == Op::kConstant;
  };
  const auto coefficients = is_log_linear(sum)
                                ? std::count_if(terms.begin(), terms.end(), has_coefficient)
                                : static_cast<std::ptrdiff_t>(sum.terms.size());
  length += prices_.inner_sum *
            std::max(0.0, static_cast<double>(terms.size()) - static_cast<double>(coefficients));
  std::vector<std::size_t> spelt;
  std::vector<std::size_t> used;
  std::vector<PlainTerm> plain_terms;
  for (const std::size_t term : terms) {
    const auto first_own = static_cast<std::ptrdiff_t>(used.size());
    PlainTerm& plain = plain_terms.emplace_back();
    for_each_factor(nodes, term, [&](std::size_t factor, bool divides) {
      const auto is_same = [&](std::size_t other) { return are_alike(nodes, factor, other); };
      const auto place = static_cast<std::size_t>(
          std::find_if(spelt.begin(), spelt.end(), is_same) - spelt.begin());
      const double own = of_functions(nodes, factor);
      const bool is_known = place < spelt.size();
      length += is_known ? std::min(own, prices_.plain_repeat) : own;
      plain.repeating += std::min(own, prices_.plain_repeat);
      if (divides && (!is_known || is_leaf(nodes[factor].op))) length += of_divisor(nodes, term);
      if (!is_known) spelt.push_back(factor);
      for (std::size_t node = first_of(nodes, factor); node <= factor; ++node) {
        if (nodes[node].op != Op::kVariable) continue;
        const Source& source = sources_[nodes[node].variable];
        plain.has_levels = plain.has_levels || source.levels > 0;
        plain.factors[source.predictor].insert(2 * place + (divides ? 1 : 0));
        if (std::find(used.begin() + first_own, used.end(), source.predictor) == used.end()) {
          used.push_back(source.predictor);
        } else if (source.levels == 0) {
          length += prices_.plain_repeat;
        }
      }
    });
  }
  const auto occurrences = static_cast<double>(used.size());
  std::sort(used.begin(), used.end());
  const auto distinct = static_cast<double>(std::unique(used.begin(), used.end()) - used.begin());
  for (int taken = 0; taken < distinct; ++taken) {
    length += (taken == 0 ? 1.0 : prices_.later_choice) *
              std::log(std::max(1.0, (predictors_ - taken) / (taken + 1)));
  }
  const double among_used = std::log(std::max(distinct, 1.0));
  const double per_repeat = prices_.plain_repeat + among_used;
  length += (occurrences - distinct) * per_repeat;
  // The sets of levels of one factor are read as one term, so the later ones are not named again.
  std::set<std::size_t> shifting;
  for (const std::size_t term : terms) {
    if (count_factors(nodes, term) != 1) continue;
    for_each_factor(nodes, term, [&](std::size_t factor, bool /*divides*/) {
      if (nodes[factor].op == Op::kAbove || !is_condition(nodes, factor, sources_)) return;
      if (shifting.insert(sources_[nodes[first_of(nodes, factor)].variable].predictor).second)
        return;
      length -= among_used + (1 - prices_.later_set) * of_functions(nodes, factor);
    });
  }
  for (const PlainTerm& one : plain_terms) {
    const std::size_t factors = std::max<std::size_t>(one.factors.size(), 1);
    const auto further = static_cast<double>(factors - 1);
    const auto is_base = [&](const PlainTerm& other) { return one.extends(other); };
    const auto base = std::find_if(plain_terms.begin(), plain_terms.end(), is_base);
    length += of_plain_term(error) + further * among_used / 2;
    if (factors == 1 || base == plain_terms.end()) {
      length += of_product(factors);
      continue;
    }
    length += of_product(factors - 1) + of_extension(factors, one.has_levels);
    // A term that a level scales is pointed to, and not spelt again. So is the level, if it is a
    // term too.
    const auto others = static_cast<double>(terms.size() - 1);
    const bool is_pair = std::any_of(base + 1, plain_terms.end(), is_base);
    const double spelling =
        base->repeating + further * (per_repeat + among_used / 2) + (is_pair ? per_repeat : 0.0);
    const double pointing = std::log(is_pair ? others * (others - 1) / 2 : others);
    if (one.has_levels) length += std::min(pointing - spelling, 0.0);
  }
  return length;
}

// What people expect of a term, in either code. A variable that is always negative is a coordinate
// rather than an amount, so its zero means nothing, and a product with it little.
double Score::of_conventions(const Tree& nodes, const std::vector<std::size_t>& terms) const {
  const auto is_saturating = [&](std::size_t term) { return saturates(nodes, term, ranges_); };
  double length = std::any_of(terms.begin(), terms.end(), is_saturating) ? -prices_.saturation : 0;
  for (const std::size_t term : terms) {
    if (count_factors(nodes, term) < 2) continue;
    for_each_factor(nodes, term, [&](std::size_t factor, bool /*divides*/) {
      if (nodes[factor].op == Op::kVariable && ranges_[nodes[factor].variable].high < 0) {
        length += prices_.coordinate;
      }
    });
  }
  return length;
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
         std::min(in_free_code(sum), are_plain ? in_plain_code(sum, terms, error) : kUnfit);
}

double Score::freedom_of(const TermSum& sum) const {
  const double freedom = in_free_code(sum) - prices_.any_terms - prices_.term;
  if (has_template_) return std::max(0.0, freedom);
  const std::vector<std::size_t> terms = summands_of(sum, sources_);
  const auto plain = [&](std::size_t term) { return is_plain(sum.nodes, term, sources_); };
  if (!std::all_of(terms.begin(), terms.end(), plain)) return std::max(0.0, freedom);
  const double rebates = prices_.rebate * static_cast<double>(terms.size());
  return std::max(0.0,
                  std::min(freedom, in_plain_code(sum, terms, 1.0) - prices_.any_sum + rebates));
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
