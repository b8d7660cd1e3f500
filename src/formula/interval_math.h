// Interval arithmetic on finite intervals. Where a function may be undefined or unbounded, the
// result is not finite.
#ifndef LEGIBLE_FORMULA_INTERVAL_MATH_H
#define LEGIBLE_FORMULA_INTERVAL_MATH_H

#include "data/interval.h"

namespace legible {

constexpr double kPi = 3.14159265358979323846;

inline Interval operator+(Interval x, Interval y) { return {x.low + y.low, x.high + y.high}; }
inline Interval operator-(Interval x) { return {-x.high, -x.low}; }
inline Interval operator-(Interval x, Interval y) { return x + -y; }
inline Interval operator*(Interval x, double factor) {
  return between(x.low * factor, x.high * factor);
}
inline Interval operator*(Interval x, Interval y) { return hull(y * x.low, y * x.high); }

Interval quotient(Interval x, Interval y);
Interval magnitude(Interval x);
Interval whole_power(Interval x, double exponent);
Interval real_power(Interval base, Interval exponent);
Interval cosine(Interval x);
Interval tangent(Interval x);

}  // namespace legible

#endif
