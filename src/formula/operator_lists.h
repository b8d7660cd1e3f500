#ifndef LEGIBLE_FORMULA_OPERATOR_LISTS_H
#define LEGIBLE_FORMULA_OPERATOR_LISTS_H

#include <algorithm>
#include <vector>

#include "formula/tree.h"

namespace legible {

// The user's operators, as lists to draw from.
struct OperatorLists {
  explicit OperatorLists(const OpSet& allowed) : set(allowed) {
    for (std::size_t index = index_of(Op::kAdd); index < kOpCount; ++index) {
      const auto op = static_cast<Op>(index);
      if (!allowed.has(op)) continue;
      all.push_back(op);
      (is_binary(op) ? binary : unary).push_back(op);
    }
  }

  // A minus sign comes with subtraction.
  bool cover(const Tree& tree) const {
    return std::all_of(tree.begin(), tree.end(), [&](const Node& node) {
      return is_leaf(node.op) || set.has(node.op == Op::kNegate ? Op::kSubtract : node.op);
    });
  }

  OpSet set;
  std::vector<Op> all;
  std::vector<Op> unary;
  std::vector<Op> binary;
};

}  // namespace legible

#endif
