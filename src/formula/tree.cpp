#include "formula/tree.h"

#include <array>
#include <cmath>
#include <cstring>

#include "support/random.h"

namespace legible {

namespace {
constexpr std::array<std::string_view, kOpCount> kSymbols = {
    "constant", "variable", "+",      "-",    "*",   "/",   "protected_div",
    "^",        "negate",   "square", "sqrt", "exp", "log", "protected_log",
    "sin",      "cos",      "abs",    "tanh"};
}

std::string_view symbol_of(Op op) { return kSymbols[index_of(op)]; }

std::optional<Op> op_named(std::string_view symbol) {
  for (std::size_t index = 0; index < kOpCount; ++index) {
    if (kSymbols[index] == symbol) return static_cast<Op>(index);
  }
  return std::nullopt;
}

double apply_op(Op op, double left, double right) {
  switch (op) {
    case Op::kAdd:
      return left + right;
    case Op::kSubtract:
      return left - right;
    case Op::kMultiply:
      return left * right;
    case Op::kDivide:
      return left / right;
    case Op::kProtectedDivide:
      return (right < 0 ? -left : left) / (std::abs(right) + kProtection);
    case Op::kPower:
      return std::pow(left, right);
    case Op::kNegate:
      return -left;
    case Op::kSquare:
      return left * left;
    case Op::kSqrt:
      return std::sqrt(left);
    case Op::kExp:
      return std::exp(left);
    case Op::kLog:
      return std::log(left);
    case Op::kProtectedLog:
      return std::log(std::abs(left) + kProtection);
    case Op::kSin:
      return std::sin(left);
    case Op::kCos:
      return std::cos(left);
    case Op::kAbs:
      return std::abs(left);
    case Op::kTanh:
      return std::tanh(left);
    default:
      return left;
  }
}

void splice(Tree& out, const Tree& tree, std::size_t root, const Tree& donor,
            std::size_t donor_root) {
  out.assign(tree.data(), tree.data() + first_of(tree, root));
  push_subtree(out, donor, donor_root);
  for (std::size_t node = root + 1; node < tree.size(); ++node) push_node(out, tree[node]);
}

std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

std::uint64_t exact_hash(const Tree& tree) {
  std::uint64_t hash = tree.size();
  for (const Node& node : tree) {
    hash = hash_combine(hash, bits_of(node.value) + node.variable * kOpCount + index_of(node.op));
  }
  return hash;
}

}  // namespace legible
