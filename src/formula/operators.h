// The operator table. C++, R's parser, LaTeX, the help page and the tests all read it. An entry
// also needs a vector kernel in kernel_operators.h, without which the package does not compile.
#ifndef LEGIBLE_FORMULA_OPERATORS_H
#define LEGIBLE_FORMULA_OPERATORS_H

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "formula/interval_math.h"
#include "formula/operator_entry.h"

namespace legible {

enum class Op : std::uint8_t {
  kConstant,
  kVariable,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kProtectedDivide,
  kPower,
  kNegate,
  kSquare,
  kSqrt,
  kExp,
  kLog,
  kProtectedLog,
  kSin,
  kCos,
  kAbs,
  kTanh,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kMin,
  kMax,
  kAbove,
  kLogistic,
  kNormal,
  kWhen,
  kCount,
};

constexpr std::size_t index_of(Op op) { return static_cast<std::size_t>(op); }
constexpr std::size_t kOpCount = index_of(Op::kCount);

// The paper's guard in protected division and logarithm.
constexpr double kProtection = 1e-6;

// The bounds of an operator that never falls as an operand rises.
template <Op Operation>
Interval rising(Interval a, Interval b);

// Each entry: operator, arity, arithmetic, rarity, identities, units,
//             {name, syntax, R, LaTeX, example},
//             {value, bounds, slope by a, slope by b, curve}.
// clang-format off
inline constexpr std::array<OperatorEntry, kOpCount> kOperators = {{
    {Op::kConstant, 0, true, 0.0, Identities::kLeaf, UnitRule::kLeaf,
     {"constant", Syntax::kLeaf, "", "", ""},
     {nullptr, nullptr, kFlat, kFlat, Curve::kSmooth}},
    {Op::kVariable, 0, true, 0.0, Identities::kLeaf, UnitRule::kLeaf,
     {"variable", Syntax::kLeaf, "", "", ""},
     {nullptr, nullptr, kFlat, kFlat, Curve::kSmooth}},
    {Op::kAdd, 2, true, 2.5, Identities::kSum, UnitRule::kSame,
     {"+", Syntax::kSum, "+", "+", "a + b"},
     {[](double a, double b) { return a + b; }, rising<Op::kAdd>,
      times(""), times(""), Curve::kSmooth}},
    {Op::kSubtract, 2, true, 2.5, Identities::kSum, UnitRule::kSame,
     {"-", Syntax::kSum, "-", "-", "a - b"},
     {[](double a, double b) { return a - b; }, [](Interval a, Interval b) { return a - b; },
      times(""), times("", -1), Curve::kSmooth}},
    {Op::kMultiply, 2, true, 1.5, Identities::kProduct, UnitRule::kProduct,
     {"*", Syntax::kProduct, "*", "\\cdot", "a * b"},
     {[](double a, double b) { return a * b; }, [](Interval a, Interval b) { return a * b; },
      times("b"), times("a"), Curve::kSmooth}},
    {Op::kDivide, 2, true, 1.8, Identities::kProduct, UnitRule::kQuotient,
     {"/", Syntax::kProduct, "/", "/", "a / b"},
     {[](double a, double b) { return a / b; }, quotient,
      over("b"), times("r b /", -1), Curve::kSmooth}},
    {Op::kProtectedDivide, 2, true, 1.8, Identities::kOpaque, UnitRule::kQuotient,
     {"protected_div", Syntax::kCall, "protected_div", "\\mathrm{pdiv}", ""},
     {[](double a, double b) { return (b < 0 ? -a : a) / (std::abs(b) + kProtection); },
      [](Interval a, Interval b) {
        const Interval size = quotient(a, magnitude(b) + Interval{kProtection, kProtection});
        return b.low >= 0 ? size : b.high < 0 ? -size : hull(size, -size);
      },
      over("b"), times("r b /", -1), Curve::kStepped}},
    {Op::kPower, 2, false, 2.0, Identities::kPower, UnitRule::kPower,
     {"^", Syntax::kPower, "^", "^", "a^b"},
     {[](double a, double b) { return std::pow(a, b); }, real_power,
      times("b a / r *"), times("a log r *"), Curve::kSmooth}},
    {Op::kNegate, 1, true, 0.7, Identities::kNegation, UnitRule::kSame,
     {"negate", Syntax::kSign, "-", "-", ""},
     {[](double a, double) { return -a; }, [](Interval a, Interval) { return -a; },
      times("", -1), kFlat, Curve::kSmooth}},
    {Op::kSquare, 1, false, 1.8, Identities::kProduct, UnitRule::kSquare,
     {"square", Syntax::kPower, "^", "^", "a^2"},
     {[](double a, double) { return a * a; },
      [](Interval a, Interval) { return whole_power(a, 2); },
      times("a", 2), kFlat, Curve::kSmooth}},
    {Op::kSqrt, 1, false, 2.5, Identities::kRoot, UnitRule::kRoot,
     {"sqrt", Syntax::kCall, "sqrt", "\\sqrt", "sqrt(a)"},
     {[](double a, double) { return std::sqrt(a); }, rising<Op::kSqrt>,
      over("r", 0.5), kFlat, Curve::kSmooth}},
    {Op::kExp, 1, false, 2.0, Identities::kExponential, UnitRule::kPure,
     {"exp", Syntax::kCall, "exp", "\\exp", "exp(a)"},
     {[](double a, double) { return std::exp(a); }, rising<Op::kExp>,
      times("r"), kFlat, Curve::kSmooth}},
    {Op::kLog, 1, false, 2.0, Identities::kLogarithm, UnitRule::kPure,
     {"log", Syntax::kCall, "log", "\\log", "log(a)"},
     {[](double a, double) { return std::log(a); }, rising<Op::kLog>,
      over("a"), kFlat, Curve::kSmooth}},
    {Op::kProtectedLog, 1, false, 2.0, Identities::kOpaque, UnitRule::kPure,
     {"protected_log", Syntax::kCall, "protected_log", "\\mathrm{plog}", ""},
     {[](double a, double) { return std::log(std::abs(a) + kProtection); },
      [](Interval a, Interval b) { return rising<Op::kProtectedLog>(magnitude(a), b); },
      over("a"), kFlat, Curve::kKinked}},
    {Op::kSin, 1, false, 5.0, Identities::kWave, UnitRule::kPure,
     {"sin", Syntax::kCall, "sin", "\\sin", "sin(a)"},
     {[](double a, double) { return std::sin(a); },
      [](Interval a, Interval) { return cosine({a.low - kPi / 2, a.high - kPi / 2}); },
      times("a cos"), kFlat, Curve::kPeriodic}},
    {Op::kCos, 1, false, 5.0, Identities::kWave, UnitRule::kPure,
     {"cos", Syntax::kCall, "cos", "\\cos", "cos(a)"},
     {[](double a, double) { return std::cos(a); }, [](Interval a, Interval) { return cosine(a); },
      times("a sin", -1), kFlat, Curve::kPeriodic}},
    {Op::kAbs, 1, false, 3.0, Identities::kMagnitude, UnitRule::kSame,
     {"abs", Syntax::kCall, "abs", "|", "abs(a)"},
     {[](double a, double) { return std::abs(a); },
      [](Interval a, Interval) { return magnitude(a); },
      times("a r /"), kFlat, Curve::kKinked}},
    {Op::kTanh, 1, false, 3.0, Identities::kOdd, UnitRule::kPure,
     {"tanh", Syntax::kCall, "tanh", "\\tanh", "tanh(a)"},
     {[](double a, double) { return std::tanh(a); }, rising<Op::kTanh>,
      times("1 r square -"), kFlat, Curve::kSmooth}},
    {Op::kTan, 1, false, 5.5, Identities::kOdd, UnitRule::kPure,
     {"tan", Syntax::kCall, "tan", "\\tan", "tan(a)"},
     {[](double a, double) { return std::tan(a); }, [](Interval a, Interval) { return tangent(a); },
      times("1 r square +"), kFlat, Curve::kPeriodic}},
    {Op::kAsin, 1, false, 4.0, Identities::kOdd, UnitRule::kPure,
     {"asin", Syntax::kCall, "asin", "\\arcsin", "asin(a)"},
     {[](double a, double) { return std::asin(a); }, rising<Op::kAsin>,
      over("1 a square - sqrt"), kFlat, Curve::kSmooth}},
    {Op::kAcos, 1, false, 4.0, Identities::kNone, UnitRule::kPure,
     {"acos", Syntax::kCall, "acos", "\\arccos", "acos(a)"},
     {[](double a, double) { return std::acos(a); },
      [](Interval a, Interval) { return Interval{std::acos(a.high), std::acos(a.low)}; },
      over("1 a square - sqrt", -1), kFlat, Curve::kSmooth}},
    {Op::kAtan, 1, false, 3.5, Identities::kOdd, UnitRule::kPure,
     {"atan", Syntax::kCall, "atan", "\\arctan", "atan(a)"},
     {[](double a, double) { return std::atan(a); }, rising<Op::kAtan>,
      over("1 a square +"), kFlat, Curve::kSmooth}},
    {Op::kMin, 2, false, 3.0, Identities::kSymmetric, UnitRule::kSame,
     {"pmin", Syntax::kCall, "pmin", "\\min", "pmin(a, b)"},
     {[](double a, double b) { return a < b || std::isnan(a) ? a : b; }, rising<Op::kMin>,
      times("b a >"), times("1 b a > -"), Curve::kKinked}},
    {Op::kMax, 2, false, 3.0, Identities::kSymmetric, UnitRule::kSame,
     {"pmax", Syntax::kCall, "pmax", "\\max", "pmax(a, b)"},
     {[](double a, double b) { return a > b || std::isnan(a) ? a : b; }, rising<Op::kMax>,
      times("a b >"), times("1 a b > -"), Curve::kKinked}},
    {Op::kAbove, 2, false, 3.0, Identities::kNone, UnitRule::kComparison,
     {">", Syntax::kComparison, ">", ">", "(a > b)"},
     {[](double a, double b) { return a > b ? 1.0 : a <= b ? 0.0 : a + b; },
      [](Interval a, Interval b) {
        return Interval{a.low > b.high ? 1.0 : 0.0, a.high > b.low ? 1.0 : 0.0};
      },
      kFlat, kFlat, Curve::kStepped}},
    {Op::kLogistic, 1, false, 2.5, Identities::kNone, UnitRule::kPure,
     {"plogis", Syntax::kCall, "plogis", "\\mathrm{logistic}", "plogis(a)"},
     {[](double a, double) { return 1.0 / (1.0 + std::exp(-a)); }, rising<Op::kLogistic>,
      times("a negate plogis r *"), kFlat, Curve::kSmooth}},
    {Op::kNormal, 1, false, 3.5, Identities::kNone, UnitRule::kPure,
     {"pnorm", Syntax::kCall, "pnorm", "\\Phi", "pnorm(a)"},
     {[](double a, double) { return 0.5 * std::erfc(-0.7071067811865476 * a); },
      rising<Op::kNormal>, times("a square -0.5 * exp", 0.3989422804014327), kFlat,
      Curve::kSmooth}},
    // One branch of a template's ifelse(): a product that is 0 wherever its condition is.
    {Op::kWhen, 2, true, 1.5, Identities::kNone, UnitRule::kProduct,
     {"when", Syntax::kCall, "when", "\\mathrm{when}", ""},
     {[](double a, double b) { return a == 0 ? 0.0 : a * b; },
      [](Interval a, Interval b) { return a * b; }, times("b"), times("a"), Curve::kSmooth}},
}};
// clang-format on

constexpr const OperatorEntry& entry_of(Op op) { return kOperators[index_of(op)]; }

template <Op Operation>
Interval rising(Interval a, Interval b) {
  const Calculus::Value value = entry_of(Operation).calculus.value;
  return {value(a.low, b.low), value(a.high, b.high)};
}

}  // namespace legible

#endif
