// The rules of Algebra for powers and functions.
#include <cmath>
#include <utility>

#include "formula/algebra.h"

namespace legible {

namespace {

constexpr double kLargestWholeExponent = 64.0;
constexpr double kLargestHoistedExponent = 20.0;
constexpr double kQuarterTurn = 1.5707963267948966;
constexpr double kPhaseRounding = 1e-11;
constexpr double kMostQuarters = 1e4;

}  // namespace

Algebra::Id Algebra::call(Op op, Part argument, Part second) {
  const std::size_t begin = pending_.size();
  pending_.push_back(argument);
  if (is_binary(op)) pending_.push_back(second);
  return add_form(op, begin, 0.0);
}

Algebra::Part Algebra::power(Part base, Part exponent) {
  const std::size_t begin = pending_.size();
  double coefficient = 1.0;
  if (exponent.form == kOne) {
    const double value = exponent.weight;
    if (base.form == kOne) return checked({std::pow(base.weight, value), kOne});
    if (value == std::round(value) && std::abs(value) <= kLargestWholeExponent) {
      push_factor(base, value, coefficient);
      return finish_product(begin, coefficient);
    }
    if (operators_.has(Op::kPower)) {
      if (value < 0 && is_simple_exponent(value)) {
        push_factor(power(base, {-value, kOne}), -1.0, coefficient);
        return finish_product(begin, coefficient);
      }
      const Raised inner = as_raised({1.0, base.form});
      if (base.weight > 0 && inner.base.form != base.form) {
        const Part merged = power(inner.base, {inner.exponent * value, kOne});
        return checked({std::pow(base.weight, value) * merged.weight, merged.form});
      }
      if (base.weight > 0 && forms_[base.form].op == Op::kExp) {
        const Part argument = part(base.form, 0);
        const Part merged = exponential(checked({value * argument.weight, argument.form}));
        return checked({std::pow(base.weight, value) * merged.weight, merged.form});
      }
      if (base.weight == 1.0 && forms_[base.form].op == Op::kPower) {
        const Part old = part(base.form, 1);
        return power(part(base.form, 0), checked({value * old.weight, old.form}));
      }
      if (value == 0.5 && operators_.has(Op::kSqrt)) return function(Op::kSqrt, base);
    }
    if (hoist_constants_) {
      coefficient = std::pow(std::abs(base.weight), value);
      base.weight = std::copysign(1.0, base.weight);
    }
  } else if (base.form == kOne && base.weight == 1.0) {
    return base;
  } else if (base.form == kOne && base.weight > 0 && operators_.has(Op::kExp)) {
    return exponential(checked({std::log(base.weight) * exponent.weight, exponent.form}));
  }
  return checked({coefficient, call(Op::kPower, base, exponent)});
}

// exp(2 * log(a) + b + 1) = e * a^2 * exp(b)
Algebra::Part Algebra::exponential(Part argument) {
  if (argument.form == kOne) return checked({std::exp(argument.weight), kOne});
  const Form inner = forms_[argument.form];
  const std::size_t count = inner.op == Op::kAdd ? inner.part_count : 1;
  const auto term_at = [&](std::size_t index) {
    const Part term = inner.op == Op::kAdd ? part(argument.form, index) : Part{1.0, argument.form};
    return Part{unit_if_close(argument.weight * term.weight), term.form};
  };
  const auto cancels = [&](Part term) {
    const bool whole =
        term.weight == std::round(term.weight) && std::abs(term.weight) <= kLargestWholeExponent;
    return forms_[term.form].op == Op::kLog && (whole || operators_.has(Op::kPower));
  };
  const double offset = argument.weight * inner.constant;
  const bool hoisted =
      hoist_constants_ && offset != 0.0 && std::abs(offset) < kLargestHoistedExponent;
  double coefficient = hoisted ? std::exp(offset) : 1.0;
  const std::size_t factors = pending_.size();
  bool changed = hoisted;
  for (std::size_t index = 0; index < count; ++index) {
    if (!cancels(term_at(index))) continue;
    const Part term = term_at(index);
    push_factor(power(part(term.form, 0), {term.weight, kOne}), 1.0, coefficient);
    changed = true;
  }
  if (!changed) return {1.0, call(Op::kExp, argument)};
  const std::size_t terms = pending_.size();
  for (std::size_t index = 0; index < count; ++index) {
    if (!cancels(term_at(index))) pending_.push_back(term_at(index));
  }
  push_factor(exponential(finish_sum(terms, hoisted ? 0.0 : offset)), 1.0, coefficient);
  return finish_product(factors, coefficient);
}

Algebra::Part Algebra::logarithm(Part argument) {
  if (forms_[argument.form].op == Op::kExp && argument.weight == 1.0) return part(argument.form, 0);
  if (const Raised inner = as_raised({1.0, argument.form});
      hoist_constants_ && argument.weight == 1.0 && inner.base.form != argument.form) {
    const Part of_base = logarithm(inner.base);
    return checked({inner.exponent * of_base.weight, of_base.form});
  }
  if (!hoist_constants_ || std::abs(argument.weight) == 1.0) return {1.0, call(Op::kLog, argument)};
  const std::size_t begin = pending_.size();
  double constant = std::log(std::abs(argument.weight));
  push_term(logarithm({std::copysign(1.0, argument.weight), argument.form}), constant);
  return finish_sum(begin, constant);
}

// sin(-x) = -sin(x), and sin(x + pi / 2) = cos(x)
Algebra::Part Algebra::wave(Op op, Part argument) {
  const Form inner = forms_[argument.form];
  const double quarters = argument.weight * inner.constant / kQuarterTurn;
  const double whole = std::round(quarters);
  if (whole == 0.0 || !(std::abs(quarters - whole) < kPhaseRounding) ||
      std::abs(whole) > kMostQuarters) {
    const double sign = op == Op::kSin ? std::copysign(1.0, argument.weight) : 1.0;
    return {sign, call(op, {std::abs(argument.weight), argument.form})};
  }
  const std::size_t begin = pending_.size();
  for (std::size_t index = 0; index < inner.part_count; ++index) {
    pending_.push_back(part(argument.form, index));
  }
  const Part rest = finish_sum(begin, 0.0);
  const int phase = (static_cast<int>(whole) % 4 + 4 + (op == Op::kCos ? 1 : 0)) % 4;
  const Part result = function(phase % 2 == 0 ? Op::kSin : Op::kCos,
                               checked({argument.weight * rest.weight, rest.form}));
  return {phase < 2 ? result.weight : -result.weight, result.form};
}

Algebra::Part Algebra::function(Op op, Part argument, Part second) {
  // The rules hold only for numbers, and could otherwise undo each other for ever.
  if (!finite_) return {1.0, kOne};
  if (argument.form == kOne && second.form == kOne) {
    return checked({apply_op(op, argument.weight, second.weight), kOne});
  }
  // 2 * x + 1 > 7 is x > 3.
  if (op == Op::kAbove && (argument.form == kOne || second.form == kOne)) {
    const bool is_above = second.form == kOne;
    Part side = is_above ? argument : second;
    double bound = is_above ? second.weight : argument.weight;
    if (const Form sum = forms_[side.form]; sum.op == Op::kAdd && sum.constant != 0.0) {
      bound -= side.weight * sum.constant;
      const std::size_t begin = pending_.size();
      for (std::size_t index = 0; index < sum.part_count; ++index) {
        pending_.push_back(part(side.form, index));
      }
      const Part rest = finish_sum(begin, 0.0);
      side = checked({side.weight * rest.weight, rest.form});
    }
    const Part bare{1.0, side.form};
    const Part cut = checked({bound / side.weight, kOne});
    return {1.0, is_above == (side.weight > 0) ? call(op, bare, cut) : call(op, cut, bare)};
  }
  const double sign = std::copysign(1.0, argument.weight);
  const double magnitude = std::abs(argument.weight);
  const Op inner = forms_[argument.form].op;
  switch (entry_of(op).identities) {
    case Identities::kNegation:
      return {-argument.weight, argument.form};
    case Identities::kPower:
      return power(argument, second);
    case Identities::kExponential:
      return exponential(argument);
    case Identities::kLogarithm:
      return logarithm(argument);
    case Identities::kOdd:
      return {sign, call(op, {magnitude, argument.form})};
    case Identities::kWave:
      return wave(op, argument);
    case Identities::kMagnitude:
      if (inner == op || inner == Op::kExp || inner == Op::kSqrt) return {magnitude, argument.form};
      return {magnitude, call(op, {1.0, argument.form})};
    case Identities::kRoot:
      if (!hoist_constants_) break;
      if ((has_constant_exponent(argument.form) || inner == Op::kExp) && argument.weight > 0 &&
          operators_.has(Op::kPower)) {
        return power(argument, {0.5, kOne});
      }
      return {std::sqrt(magnitude), call(op, {sign, argument.form})};
    case Identities::kSymmetric:
      if (argument.form == second.form && argument.weight == second.weight) return argument;
      if (forms_[second.form].variable < forms_[argument.form].variable) {
        std::swap(argument, second);
      }
      break;
    case Identities::kNone:
    case Identities::kLeaf:
    case Identities::kSum:
    case Identities::kProduct:
    case Identities::kOpaque:
      break;
  }
  return {1.0, call(op, argument, second)};
}

}  // namespace legible
