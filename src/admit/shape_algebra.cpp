#include "admit/shape_algebra.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formula/slopes.h"

namespace legible {

namespace {

using Polynomial = ShapeAlgebra::Polynomial;
using Powers = ShapeAlgebra::Powers;

constexpr double kInfinity = kWholeLine.high;
constexpr std::size_t kMostExpandedTerms = 150;
constexpr double kHighestExpandedPower = 8.0;

bool is_whole(double value) { return value == std::round(value); }

// On this grid sums of exponents are exact, so like terms are found.
double on_grid(double exponent) { return std::round(exponent * 0x1p42) * 0x1p-42; }

void add_term(Polynomial& to, const Powers& powers, double coefficient) {
  const auto term = to.try_emplace(powers, 0.0).first;
  term->second += coefficient;
  const bool cancels = std::abs(term->second) <= 1e-14 * std::abs(coefficient);
  if (cancels && std::isfinite(coefficient)) to.erase(term);
}

void add_power(Powers& to, ShapeAlgebra::Id atom, double exponent) {
  if ((to[atom] += exponent) == 0.0) to.erase(atom);
}

double exponent_in(const Powers& powers, ShapeAlgebra::Id atom) {
  const auto found = powers.find(atom);
  return found == powers.end() ? 0.0 : found->second;
}

double least_exponent(const Polynomial& of, ShapeAlgebra::Id atom) {
  double least = kInfinity;
  for (const auto& term : of) least = std::min(least, exponent_in(term.first, atom));
  return least;
}

bool is_constant(const Polynomial& of) {
  return of.empty() || (of.size() == 1 && of.begin()->first.empty());
}

Interval widened(Interval x) {
  return {std::isnan(x.low) ? -kInfinity : x.low, std::isnan(x.high) ? kInfinity : x.high};
}

// An infinite end stands for large numbers, so zero times it is zero.
Interval open_product(Interval x, Interval y) {
  const auto times = [](double a, double b) { return a == 0.0 || b == 0.0 ? 0.0 : a * b; };
  return hull(between(times(x.low, y.low), times(x.low, y.high)),
              between(times(x.high, y.low), times(x.high, y.high)));
}

Interval open_power(Interval x, double exponent) {
  if (!is_whole(exponent)) x = {std::max(x.low, 0.0), std::max(x.high, 0.0)};
  if (exponent < 0 && x.high == 0.0) return kWholeLine;
  if (exponent < 0 && x.low == 0.0) return {std::pow(x.high, exponent), kInfinity};
  return is_whole(exponent) ? whole_power(x, exponent)
                            : between(std::pow(x.low, exponent), std::pow(x.high, exponent));
}

}  // namespace

Polynomial ShapeAlgebra::constant(double value) {
  return value == 0.0 ? Polynomial{} : Polynomial{{Powers{}, value}};
}

Polynomial ShapeAlgebra::sum(Polynomial left, const Polynomial& right, double factor) {
  for (const auto& [powers, coefficient] : right) add_term(left, powers, factor * coefficient);
  return left;
}

Polynomial ShapeAlgebra::multiplied_out(const Polynomial& left, const Polynomial& right) {
  Polynomial out;
  for (const auto& first : left) {
    for (const auto& second : right) {
      Powers both = first.first;
      for (const auto& [id, exponent] : second.first) add_power(both, id, exponent);
      const double coefficient = first.second * second.second;
      // A term that underflows must not pass for zero.
      add_term(out, both, coefficient == 0.0 ? std::nan("") : coefficient);
    }
  }
  return out;
}

Polynomial ShapeAlgebra::divided(const Polynomial& of, const Powers& factor) {
  Powers inverse = factor;
  for (auto& power : inverse) power.second = -power.second;
  return multiplied_out(of, {{inverse, 1.0}});
}

Polynomial ShapeAlgebra::atom(Atom made) {
  const auto same = std::find_if(atoms_.begin(), atoms_.end(),
                                 [&](const Atom& one) { return one.key() == made.key(); });
  const auto id = static_cast<Id>(same - atoms_.begin());
  if (id == atoms_.size()) {
    if (made.kind == Kind::kVariable) variables_.push_back(made.variable);
    atoms_.push_back(std::move(made));
    ranges_.emplace_back();
  }
  return {{Powers{{id, 1.0}}, 1.0}};
}

// The factors that every term has, times a bracket around the rest.
Polynomial ShapeAlgebra::as_one_product(const Polynomial& of) {
  if (of.size() <= 1) return of;
  Powers common;
  for (const auto& power : of.begin()->first) {
    const double least = least_exponent(of, power.first);
    const auto has_it = [&](const auto& term) { return term.first.count(power.first) > 0; };
    if (std::all_of(of.begin(), of.end(), has_it)) common[power.first] = least;
  }
  return multiplied_out({{common, 1.0}}, atom({Kind::kBracket, Op::kAdd, 0, divided(of, common)}));
}

Polynomial ShapeAlgebra::product(const Polynomial& left, const Polynomial& right) {
  if (is_constant(left) || is_constant(right)) return multiplied_out(left, right);
  const Polynomial first = as_one_product(left);
  return multiplied_out(first, as_one_product(right));
}

Polynomial ShapeAlgebra::power(const Polynomial& base, double exponent) {
  if (base.empty()) return constant(std::pow(0.0, exponent));
  if (exponent == 0.0) return constant(1.0);
  Polynomial packed = as_one_product(base);
  if (!is_whole(exponent)) {
    radicands_.push_back(base);
    const auto [powers, coefficient] = *packed.begin();
    const bool is_lone = powers.size() == 1 && powers.begin()->second == 1.0;
    const bool splits = is_lone || std::all_of(powers.begin(), powers.end(), [&](const auto& one) {
                          return whole_range_of_atom(one.first).low >= 0;
                        });
    if (!splits || coefficient < 0) packed = atom({Kind::kBracket, Op::kAdd, 0, base});
  }
  Powers raised;
  for (const auto& [id, own] : packed.begin()->first)
    add_power(raised, id, on_grid(own * exponent));
  return multiplied_out({{raised, 1.0}}, {{Powers{}, std::pow(packed.begin()->second, exponent)}});
}

Polynomial ShapeAlgebra::apply(Op op, const Polynomial& left, const Polynomial& right) {
  if (is_sum(op)) return sum(left, right, op == Op::kAdd ? 1.0 : -1.0);
  if (is_product(op)) return product(left, op == Op::kMultiply ? right : power(right, -1.0));
  if (op == Op::kNegate) return sum({}, left, -1.0);
  if (op == Op::kSquare || op == Op::kSqrt) return power(left, op == Op::kSquare ? 2.0 : 0.5);
  if (op == Op::kPower && is_constant(right)) {
    return power(left, right.empty() ? 0.0 : right.begin()->second);
  }
  if (op == Op::kPower) radicands_.push_back(left);
  return atom({Kind::kCall, op, 0, left, right});
}

Polynomial ShapeAlgebra::read(const Tree& tree, std::size_t root,
                              const std::vector<Polynomial>& inputs) {
  const Node& node = tree[root];
  if (node.op == Op::kConstant) return constant(node.value);
  if (node.op == Op::kVariable) {
    return inputs.empty() ? atom({Kind::kVariable, node.op, node.variable}) : inputs[node.variable];
  }
  const Polynomial left = read(tree, left_of(tree, root), inputs);
  return apply(node.op, left, is_binary(node.op) ? read(tree, root - 1, inputs) : Polynomial{});
}

Polynomial ShapeAlgebra::slope_by_operand(Id id, bool by_left) {
  const Atom call = atoms_[id];
  if (call.op == Op::kAbove) {
    const Polynomial gap = sum(call.left, call.right, -1.0);
    return sum({}, atom({Kind::kImpulse, call.op, 0, gap}), by_left ? 1.0 : -1.0);
  }
  // Written with a step, so that the kink shows in the second derivative.
  if (call.op == Op::kAbs) return sum(constant(-1.0), apply(Op::kAbove, call.left, {}), 2.0);
  const SlopeFormula& rule = slope_of(call.op, by_left);
  if (rule.formula.empty()) return constant(rule.factor);
  const Polynomial local = read(rule.formula, rule.formula.size() - 1,
                                {call.left, call.right, {{Powers{{id, 1.0}}, 1.0}}});
  return sum({}, rule.divides ? power(local, -1.0) : local, rule.factor);
}

Polynomial ShapeAlgebra::slope_of_atom(Id id, std::size_t variable) {
  if (const auto known = slopes_.find({id, variable}); known != slopes_.end()) return known->second;
  const Atom one = atoms_[id];
  Polynomial found = slope(one.left, variable);
  if (one.kind == Kind::kVariable) {
    found = constant(one.variable == variable ? 1.0 : 0.0);
  } else if (one.kind == Kind::kCall) {
    if (!found.empty()) found = product(slope_by_operand(id, true), found);
    const Polynomial of_right = slope(one.right, variable);
    if (!of_right.empty()) found = sum(found, product(slope_by_operand(id, false), of_right));
  } else if (one.kind != Kind::kBracket && !found.empty()) {
    found = atom({Kind::kJolt, one.op, 0, one.left});
  }
  return slopes_[{id, variable}] = found;
}

Polynomial ShapeAlgebra::slope(const Polynomial& of, std::size_t variable) {
  Polynomial out;
  for (const auto& [powers, coefficient] : of) {
    for (const auto& [id, exponent] : powers) {
      const Polynomial inner = slope_of_atom(id, variable);
      if (inner.empty()) continue;
      Powers rest = powers;
      add_power(rest, id, -1.0);
      out = sum(std::move(out), product({{rest, coefficient * exponent}}, inner));
    }
  }
  return out;
}

Polynomial ShapeAlgebra::without_factors(const Polynomial& of) {
  Powers factor;
  double sign = 1.0;
  for (const auto& term : of) {
    for (const auto& power : term.first) {
      const double least = least_exponent(of, power.first);
      if (least == 0.0 || factor.count(power.first) > 0) continue;
      const Interval known = whole_range_of_atom(power.first);
      const bool is_odd = is_whole(least) && std::fmod(least, 2.0) != 0.0;
      if (is_odd && known.low < 0 && known.high > 0) continue;
      factor[power.first] = least;
      if (is_odd && known.low < 0) sign = -sign;
    }
  }
  return sum({}, divided(of, factor), sign);
}

std::optional<Polynomial> ShapeAlgebra::expanded(const Polynomial& of) const {
  Polynomial out;
  for (const auto& [powers, coefficient] : of) {
    Polynomial term{{Powers{}, coefficient}};
    for (const auto& [id, exponent] : powers) {
      const bool opens = atoms_[id].kind == Kind::kBracket && is_whole(exponent) && exponent > 0 &&
                         exponent <= kHighestExpandedPower;
      const std::optional<Polynomial> inner =
          opens ? expanded(atoms_[id].left) : Polynomial{{Powers{{id, exponent}}, 1.0}};
      for (int copies = opens ? static_cast<int>(exponent) : 1; copies > 0; --copies) {
        if (!inner || term.size() > kMostExpandedTerms) return std::nullopt;
        term = multiplied_out(term, *inner);
      }
    }
    out = sum(std::move(out), term);
  }
  return out.size() <= kMostExpandedTerms ? std::optional(out) : std::nullopt;
}

void ShapeAlgebra::look_at(const Box& box) {
  box_ = &box;
  std::fill(ranges_.begin(), ranges_.end(), std::nullopt);
}

Interval ShapeAlgebra::whole_range_of_atom(Id id) {
  if (box_ != &whole_) look_at(whole_);
  return range_of_atom(id);
}

Interval ShapeAlgebra::range_of_atom(Id id) {
  if (const std::optional<Interval> known = ranges_[id]) return *known;
  const Atom& one = atoms_[id];
  Interval found = one.kind == Kind::kVariable ? (*box_)[one.variable] : range(one.left);
  if (one.kind == Kind::kCall) {
    const Interval right = range(one.right);
    const bool is_known = found.is_finite() && right.is_finite();
    found = is_known ? widened(entry_of(one.op).calculus.bounds(found, right)) : kWholeLine;
  } else if (one.kind == Kind::kImpulse || one.kind == Kind::kJolt) {
    const Interval at_step{one.kind == Kind::kJolt ? -kInfinity : 0.0, kInfinity};
    found = found.holds(0.0) ? at_step : Interval{0.0, 0.0};
  }
  ranges_[id] = found;
  return found;
}

Interval ShapeAlgebra::range(const Polynomial& of) {
  Interval total{0.0, 0.0};
  for (const auto& [powers, coefficient] : of) {
    if (!std::isfinite(coefficient)) return kWholeLine;
    Interval term{coefficient, coefficient};
    for (const auto& [id, exponent] : powers) {
      term = open_product(term, open_power(range_of_atom(id), exponent));
    }
    total = widened(total + term);
  }
  return total;
}

}  // namespace legible
