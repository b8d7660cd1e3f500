// The part of Score that spells a sum of plain terms.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "fit/score.h"

namespace legible {

namespace {

bool are_alike(const Tree& nodes, std::size_t first, std::size_t second) {
  return std::equal(&nodes[first_of(nodes, first)], &nodes[first] + 1,
                    &nodes[first_of(nodes, second)], &nodes[second] + 1,
                    [](const Node& a, const Node& b) {
                      return a.op == b.op && a.variable == b.variable && a.value == b.value;
                    });
}

// Whether two factors are a set of levels and the set of the others.
bool are_complements(const Tree& nodes, std::size_t first, std::size_t second,
                     const Sources& sources) {
  std::set<std::uint32_t> members;
  std::size_t count = 0;
  for (const std::size_t root : {first, second}) {
    if (nodes[root].op == Op::kAbove || !is_condition(nodes, root, sources)) return false;
    for (std::size_t node = first_of(nodes, root); node <= root; ++node) {
      if (nodes[node].op != Op::kVariable) continue;
      members.insert(nodes[node].variable);
      ++count;
    }
  }
  const Source& source = sources[*members.begin()];
  return source.predictor == sources[*members.rbegin()].predictor && members.size() == count &&
         count == source.levels;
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

bool is_line(const Tree& nodes, std::size_t factor) {
  return nodes[factor].op == Op::kVariable ||
         (is_sum(nodes[factor].op) && nodes[factor].length == 3 &&
          (nodes[factor - 1].op == Op::kConstant || nodes[factor - 2].op == Op::kConstant));
}

// A term in the plain code.
struct PlainTerm {
  // Each predictor, and its factors' places among all that are spelt.
  std::map<std::size_t, std::multiset<std::size_t>> factors;
  // The same for the predictors that have no levels, with one place for all straight lines.
  std::map<std::size_t, std::multiset<std::size_t>> shapes;
  double repeating = 0.0;  // The price of having its factors again in another term.

  bool has_levels() const { return shapes.size() < factors.size(); }

  // A part of a curve is no base, or it would be added for the discount alone.
  bool extends(const PlainTerm& other) const {
    return factors.size() == other.factors.size() + 1 &&
           std::includes(factors.begin(), factors.end(), other.factors.begin(),
                         other.factors.end());
  }
};

// To see what a number does, a reader must put all its functions together. Two may make one curve,
// but one that occurs only in products is a further thing to follow.
double count_spare_shapes(const std::vector<PlainTerm>& terms) {
  std::map<std::size_t, std::set<std::multiset<std::size_t>>> shapes;
  double spare = 0.0;
  for (const bool in_products : {false, true}) {
    for (const PlainTerm& term : terms) {
      if ((term.factors.size() > 1) != in_products) continue;
      for (const auto& [number, shape] : term.shapes) {
        auto& known = shapes[number];
        if (!known.insert(shape).second) continue;
        spare += std::max(static_cast<double>(known.size()) - (in_products ? 1 : 2), 0.0);
      }
    }
  }
  return spare;
}

}  // namespace

double Score::of_set(std::size_t members, std::size_t levels) {
  // A set says as much as its complement.
  double length = levels <= 2 ? -std::log(static_cast<double>(levels)) : 0.0;
  for (std::size_t taken = 0; taken < std::min(members, levels - members); ++taken) {
    length += std::log(static_cast<double>(levels - taken) / static_cast<double>(taken + 1));
  }
  return length;
}

double Score::of_levels(const std::vector<std::size_t>& columns) const {
  const Source& source = sources_[columns.front()];
  if (!source.is_ordered || !is_run(columns)) return of_set(columns.size(), source.levels);
  const auto [first, last] = std::minmax_element(columns.begin(), columns.end());
  const auto is_level = [&](std::size_t column) {
    return column < sources_.size() && sources_[column].predictor == source.predictor;
  };
  const bool is_inside = *first > 0 && is_level(*first - 1) && is_level(*last + 1);
  const auto cuts = static_cast<double>(std::max<std::size_t>(source.levels, 2) - 1);
  return std::log(is_inside ? cuts * (cuts - 1) / 2 : cuts);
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
    std::vector<std::size_t> columns;
    for (std::size_t inner = first_of(nodes, root); inner <= root; ++inner) {
      if (nodes[inner].op == Op::kVariable) columns.push_back(nodes[inner].variable);
    }
    return of_levels(columns);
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
double Score::in_plain_code(const TermSum& sum, const std::vector<std::size_t>& terms, double error,
                            double reading) const {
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
      const auto is_same = [&](std::size_t other) {
        return are_alike(nodes, factor, other) || are_complements(nodes, factor, other, sources_);
      };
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
        const std::size_t spelling = 2 * place + (divides ? 1 : 0);
        plain.factors[source.predictor].insert(spelling);
        if (source.levels == 0) {
          plain.shapes[source.predictor].insert(!divides && is_line(nodes, factor) ? 0
                                                                                   : spelling + 1);
        }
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
      const Source& source = sources_[nodes[first_of(nodes, factor)].variable];
      if (shifting.insert(source.predictor).second) return;
      // A further step along ordered levels only refines a trend.
      const double paid = source.is_ordered ? 0.0 : prices_.later_set;
      length -= among_used + (1 - paid) * of_functions(nodes, factor);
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
    length += of_product(factors - 1) + of_extension(factors, one.has_levels());
    // A term that a level scales is pointed to, and not spelt again. So is the level, if it is a
    // term too.
    const auto others = static_cast<double>(terms.size() - 1);
    const bool is_pair = std::any_of(base + 1, plain_terms.end(), is_base);
    const double spelling =
        base->repeating + further * (per_repeat + among_used / 2) + (is_pair ? per_repeat : 0.0);
    const double pointing = std::log(is_pair ? others * (others - 1) / 2 : others);
    if (one.has_levels()) length += std::min(pointing - spelling, 0.0);
  }
  return length + prices_.spare_shape * reading * count_spare_shapes(plain_terms);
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

}  // namespace legible
