// Each operator on one vector. Like kernel_math.h, this is compiled once for each instruction set.
#ifndef LEGIBLE_FORMULA_KERNEL_OPERATORS_H
#define LEGIBLE_FORMULA_KERNEL_OPERATORS_H

#include "formula/kernel_math.h"
#include "formula/op.h"

namespace legible {
namespace {

template <Op Operation>
struct Is {};

template <typename T, std::size_t Bytes>
struct Operations {
  using M = Math<T, Bytes>;
  using V = typename M::Vector;
  static constexpr T kGuard = static_cast<T>(kProtection);

  // A unary operator gets its operand twice.
  // clang-format off
  static LEGIBLE_INLINE V of(Is<Op::kAdd>, V a, V b) { return a + b; }
  static LEGIBLE_INLINE V of(Is<Op::kSubtract>, V a, V b) { return a - b; }
  static LEGIBLE_INLINE V of(Is<Op::kMultiply>, V a, V b) { return a * b; }
  static LEGIBLE_INLINE V of(Is<Op::kDivide>, V a, V b) { return a / b; }
  static LEGIBLE_INLINE V of(Is<Op::kProtectedDivide>, V a, V b) {
    return M::flip(a, recast<typename M::Words>(b < T{0}) & M::kSignBit) / (M::abs(b) + kGuard);
  }
  static LEGIBLE_INLINE V of(Is<Op::kPower>, V a, V b) { return M::power(a, b); }
  static LEGIBLE_INLINE V of(Is<Op::kNegate>, V a, V) { return -a; }
  static LEGIBLE_INLINE V of(Is<Op::kSquare>, V a, V) { return a * a; }
  static LEGIBLE_INLINE V of(Is<Op::kSqrt>, V a, V) { return vector_sqrt(a); }
  static LEGIBLE_INLINE V of(Is<Op::kExp>, V a, V) { return M::exp(a); }
  static LEGIBLE_INLINE V of(Is<Op::kLog>, V a, V) { return M::log(a); }
  static LEGIBLE_INLINE V of(Is<Op::kProtectedLog>, V a, V) { return M::log(M::abs(a) + kGuard); }
  static LEGIBLE_INLINE V of(Is<Op::kSin>, V a, V) { return M::template sine<false>(a); }
  static LEGIBLE_INLINE V of(Is<Op::kCos>, V a, V) { return M::template sine<true>(a); }
  static LEGIBLE_INLINE V of(Is<Op::kAbs>, V a, V) { return M::abs(a); }
  static LEGIBLE_INLINE V of(Is<Op::kTanh>, V a, V) { return M::tanh(a); }
  static LEGIBLE_INLINE V of(Is<Op::kTan>, V a, V) {
    return M::template sine<false>(a) / M::template sine<true>(a);
  }
  static LEGIBLE_INLINE V of(Is<Op::kAsin>, V a, V) {
    return M::atan(a / vector_sqrt((T{1} - a) * (a + T{1})));
  }
  static LEGIBLE_INLINE V of(Is<Op::kAcos>, V a, V) {
    return M::atan(vector_sqrt((T{1} - a) / (a + T{1}))) * T{2};
  }
  static LEGIBLE_INLINE V of(Is<Op::kAtan>, V a, V) { return M::atan(a); }
  static LEGIBLE_INLINE V of(Is<Op::kMin>, V a, V b) {
    return choose(a < b, a, choose(a >= b, b, a + b));
  }
  static LEGIBLE_INLINE V of(Is<Op::kMax>, V a, V b) {
    return choose(a > b, a, choose(a <= b, b, a + b));
  }
  static LEGIBLE_INLINE V of(Is<Op::kAbove>, V a, V b) {
    return choose(a > b, M::all(1), choose(a <= b, V{}, a + b));
  }
  static LEGIBLE_INLINE V of(Is<Op::kLogistic>, V a, V) { return T{1} / (M::exp(-a) + T{1}); }
  static LEGIBLE_INLINE V of(Is<Op::kNormal>, V a, V) { return M::normal(a); }
  static LEGIBLE_INLINE V of(Is<Op::kWhen>, V a, V b) { return choose(a == T{0}, V{}, a * b); }
  // clang-format on
};

}  // namespace
}  // namespace legible

#endif
