#include "formula/interval_math.h"

namespace legible {

Interval quotient(Interval x, Interval y) {
  return y.holds(0.0) ? kWholeLine : x * Interval{1.0 / y.high, 1.0 / y.low};
}

Interval magnitude(Interval x) {
  const Interval ends = between(std::abs(x.low), std::abs(x.high));
  return {x.holds(0.0) ? 0.0 : ends.low, ends.high};
}

Interval whole_power(Interval x, double exponent) {
  if (exponent == 1.0) return x;
  if (exponent < 0 && x.holds(0.0)) return kWholeLine;
  if (exponent == -1.0) return {1.0 / x.high, 1.0 / x.low};
  if (std::fmod(exponent, 2.0) == 0.0) x = magnitude(x);
  if (exponent == 2.0) return {x.low * x.low, x.high * x.high};
  return between(std::pow(x.low, exponent), std::pow(x.high, exponent));
}

Interval real_power(Interval base, Interval exponent) {
  const bool is_fixed = exponent.low == exponent.high;
  if (is_fixed && exponent.low == std::round(exponent.low)) return whole_power(base, exponent.low);
  if (base.low < 0 || (base.low == 0 && exponent.low <= 0)) return kWholeLine;
  const auto raised_to = [&](double power) {
    return between(std::pow(base.low, power), std::pow(base.high, power));
  };
  return is_fixed ? raised_to(exponent.low)
                  : hull(raised_to(exponent.low), raised_to(exponent.high));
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

Interval tangent(Interval x) {
  if (cosine(x).holds(0.0)) return kWholeLine;
  return {std::tan(x.low), std::tan(x.high)};
}

}  // namespace legible
