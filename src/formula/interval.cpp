#include "formula/interval.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

constexpr double kPi = 3.14159265358979323846;

Interval between(double first, double second) {
  return {std::min(first, second), std::max(first, second)};
}

Interval scaled(Interval x, double factor) { return between(x.low * factor, x.high * factor); }

Interval product(Interval x, Interval y) {
  const Interval low = scaled(y, x.low);
  const Interval high = scaled(y, x.high);
  return {std::min(low.low, high.low), std::max(low.high, high.high)};
}

bool holds_zero(Interval x) { return x.low <= 0 && x.high >= 0; }

Interval magnitude(Interval x) {
  const Interval ends = between(std::abs(x.low), std::abs(x.high));
  return {holds_zero(x) ? 0.0 : ends.low, ends.high};
}

Interval cosine(Interval x) {
  const double first_turn = std::ceil(x.low / kPi);
  const double turns = std::floor(x.high / kPi) - first_turn + 1;
  if (turns >= 2) return {-1.0, 1.0};
  Interval result = between(std::cos(x.low), std::cos(x.high));
  if (turns == 1 && std::fmod(first_turn, 2.0) == 0.0) result.high = 1.0;
  if (turns == 1 && std::fmod(first_turn, 2.0) != 0.0) result.low = -1.0;
  return result;
}

class Bounder {
 public:
  Bounder(const Algebra& algebra, const Domain& domain) : algebra_(algebra), domain_(domain) {}

  bool sound() const { return sound_; }

  Interval of(Algebra::Id id) {
    if (!sound_) return {1.0, 1.0};
    const Interval result = compute(id);
    sound_ = sound_ && std::isfinite(result.low) && std::isfinite(result.high);
    return result;
  }

 private:
  Interval of(Algebra::Part part) { return scaled(of(part.form), part.weight); }

  Interval whole_power(Interval x, double exponent) {
    if (exponent == 1.0) return x;
    if (exponent < 0 && holds_zero(x)) sound_ = false;
    if (exponent == -1.0) return {1.0 / x.high, 1.0 / x.low};
    if (std::fmod(exponent, 2.0) == 0.0) x = magnitude(x);
    return between(std::pow(x.low, exponent), std::pow(x.high, exponent));
  }

  Interval real_power(Interval base, Interval exponent) {
    if (base.low < 0 || (base.low == 0 && exponent.low <= 0)) sound_ = false;
    const Interval low =
        between(std::pow(base.low, exponent.low), std::pow(base.low, exponent.high));
    const Interval high =
        between(std::pow(base.high, exponent.low), std::pow(base.high, exponent.high));
    return {std::min(low.low, high.low), std::max(low.high, high.high)};
  }

  Interval compute(Algebra::Id id) {
    const Algebra::Form& form = algebra_.form(id);
    if (form.op == Op::kConstant) return {1.0, 1.0};
    if (form.op == Op::kVariable) return domain_.ranges[form.variable];
    if (form.op == Op::kAdd || form.op == Op::kMultiply) return combine(id);
    const Interval x = of(algebra_.part(id, 0));
    const bool periodic = form.op == Op::kSin || form.op == Op::kCos;
    if (periodic && x.high - x.low > domain_.widest_angle) sound_ = false;
    switch (form.op) {
      case Op::kPower:
        return real_power(x, of(algebra_.part(id, 1)));
      case Op::kSin:
        return cosine({x.low - kPi / 2, x.high - kPi / 2});
      case Op::kCos:
        return cosine(x);
      case Op::kAbs:
        return magnitude(x);
      default:  // The rest increase, and are not finite below their domain.
        return {apply_op(form.op, x.low, 0.0), apply_op(form.op, x.high, 0.0)};
    }
  }

  Interval combine(Algebra::Id id) {
    const Algebra::Form& form = algebra_.form(id);
    const double start = form.op == Op::kAdd ? form.constant : 1.0;
    Interval result{start, start};
    for (std::size_t index = 0; index < form.part_count; ++index) {
      const Algebra::Part part = algebra_.part(id, index);
      if (form.op == Op::kAdd) {
        const Interval term = of(part);
        result = {result.low + term.low, result.high + term.high};
      } else {
        result = product(result, whole_power(of(part.form), part.weight));
      }
    }
    return result;
  }

  const Algebra& algebra_;
  const Domain& domain_;
  bool sound_ = true;
};

}  // namespace

std::optional<Interval> bounds_of(const Algebra& algebra, Algebra::Id form, const Domain& domain) {
  Bounder bounder(algebra, domain);
  const Interval result = bounder.of(form);
  return bounder.sound() ? std::optional<Interval>(result) : std::nullopt;
}

}  // namespace legible
