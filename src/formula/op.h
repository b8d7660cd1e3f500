// Questions about operators, answered from their table.
#ifndef LEGIBLE_FORMULA_OP_H
#define LEGIBLE_FORMULA_OP_H

#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>

#include "formula/operators.h"

namespace legible {

// A bit for each operator that passes the test, so that the hot questions need no memory.
template <typename Test>
constexpr std::uint64_t operator_bits(const Test& test) {
  std::uint64_t bits = 0;
  for (std::size_t index = 0; index < kOpCount; ++index) {
    if (test(kOperators[index], index)) bits |= std::uint64_t{1} << index;
  }
  return bits;
}

static_assert(kOpCount <= 64 && operator_bits([](const OperatorEntry& entry, std::size_t index) {
                                  return index_of(entry.op) != index;
                                }) == 0,
              "The table must be in the order of Op");

constexpr std::uint64_t kBinaryBits =
    operator_bits([](const OperatorEntry& entry, std::size_t) { return entry.arity == 2; });

constexpr bool is_leaf(Op op) { return op == Op::kConstant || op == Op::kVariable; }
constexpr bool is_binary(Op op) { return ((kBinaryBits >> index_of(op)) & 1U) != 0; }
constexpr bool is_sum(Op op) { return op == Op::kAdd || op == Op::kSubtract; }
constexpr bool is_product(Op op) { return op == Op::kMultiply || op == Op::kDivide; }
constexpr bool is_periodic(Op op) { return entry_of(op).calculus.curve == Curve::kPeriodic; }

constexpr std::string_view name_of(Op op) { return entry_of(op).spelling.name; }

constexpr std::optional<Op> op_named(std::string_view name) {
  for (const OperatorEntry& entry : kOperators) {
    if (entry.spelling.name == name) return entry.op;
  }
  return std::nullopt;
}

// One operation on plain numbers, by libm. A unary operation ignores `right`.
inline double apply_op(Op op, double left, double right) {
  return entry_of(op).calculus.value(left, right);
}

class OpSet {
 public:
  void add(Op op) { members_.set(index_of(op)); }
  bool has(Op op) const { return members_[index_of(op)]; }
  static OpSet all() {
    OpSet set;
    set.members_.set();
    return set;
  }

 private:
  std::bitset<kOpCount> members_;
};

}  // namespace legible

#endif
