// The columns of the operator table.
#ifndef LEGIBLE_FORMULA_OPERATOR_ENTRY_H
#define LEGIBLE_FORMULA_OPERATOR_ENTRY_H

#include <cstdint>
#include <string_view>

#include "data/interval.h"

namespace legible {

enum class Op : std::uint8_t;

// How R writes it.
enum class Syntax : std::uint8_t { kLeaf, kSum, kProduct, kSign, kPower, kComparison, kCall };

struct Spelling {
  constexpr Spelling(std::string_view its_name, Syntax its_syntax, std::string_view in_r,
                     std::string_view in_latex, std::string_view its_example)
      : name(its_name), syntax(its_syntax), r(in_r), latex(in_latex), example(its_example) {}

  std::string_view name;  // In stored fits, and in `operators`.
  Syntax syntax;
  std::string_view r;
  std::string_view latex;
  std::string_view example;  // Empty if users cannot ask for it in `operators`.
};

// The derivative by one operand is `factor` times or over a formula. That is in postfix order, in
// the operands `a` and `b` and the result `r`; empty, it is 1.
struct SlopeRule {
  double factor;
  bool divides;
  std::string_view formula;
};

constexpr SlopeRule times(std::string_view formula, double factor = 1.0) {
  return {factor, false, formula};
}
constexpr SlopeRule over(std::string_view formula, double factor = 1.0) {
  return {factor, true, formula};
}
constexpr SlopeRule kFlat = times("", 0.0);

enum class Curve : std::uint8_t { kSmooth, kPeriodic, kKinked, kStepped };

struct Calculus {
  using Value = double (*)(double, double);
  using Bounds = Interval (*)(Interval, Interval);

  constexpr Calculus(Value its_value, Bounds its_bounds, SlopeRule by_a, SlopeRule by_b,
                     Curve its_curve)
      : value(its_value), bounds(its_bounds), left(by_a), right(by_b), curve(its_curve) {}

  Value value;
  Bounds bounds;
  SlopeRule left;
  SlopeRule right;
  Curve curve;
};

// The rules of Algebra that apply to it.
enum class Identities : std::uint8_t {
  kLeaf,
  kSum,
  kProduct,
  kNegation,
  kPower,
  kRoot,
  kExponential,
  kLogarithm,
  kWave,
  kMagnitude,
  kOdd,        // f(-x) = -f(x)
  kSymmetric,  // f(x, y) = f(y, x)
  kNone,
  kOpaque,  // Not even its operands may be rewritten.
};

// How physical units pass through it.
enum class UnitRule : std::uint8_t {
  kLeaf,
  kSame,  // The operands and the result have the same units.
  kProduct,
  kQuotient,
  kPower,
  kSquare,
  kRoot,
  kPure,        // It takes and gives pure numbers.
  kComparison,  // It takes the same units, and gives a pure number.
};

// No column has a default, so an entry that lacks one does not compile.
struct OperatorEntry {
  constexpr OperatorEntry(Op its_op, int its_arity, bool is_arithmetic, double its_rarity,
                          Identities its_identities, UnitRule its_units, Spelling its_spelling,
                          Calculus its_calculus)
      : op(its_op),
        arity(its_arity),
        arithmetic(is_arithmetic),
        rarity(its_rarity),
        identities(its_identities),
        units(its_units),
        spelling(its_spelling),
        calculus(its_calculus) {}

  Op op;
  int arity;
  bool arithmetic;  // As phi counts it.
  double rarity;    // What it adds to a formula's description length, in nats.
  Identities identities;
  UnitRule units;
  Spelling spelling;
  Calculus calculus;
};

}  // namespace legible

#endif
