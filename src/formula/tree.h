#ifndef LEGIBLE_FORMULA_TREE_H
#define LEGIBLE_FORMULA_TREE_H

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "formula/op.h"

namespace legible {

struct Node {
  double value = 0.0;
  std::uint32_t variable = 0;
  std::uint16_t length = 1;  // Nodes in the subtree that ends here.
  Op op = Op::kConstant;
  bool fixed = false;  // A constant that tuning must leave alone.
};

// Nodes in postfix order, so a subtree is a contiguous range that ends at its root. A Tree may
// hold several formulas one after another.
using Tree = std::vector<Node>;

inline std::size_t first_of(const Tree& tree, std::size_t root) {
  return root + 1 - tree[root].length;
}
inline std::size_t left_of(const Tree& tree, std::size_t root) {
  return is_binary(tree[root].op) ? root - 1 - tree[root - 1].length : root - 1;
}

inline void push_constant(Tree& tree, double value) {
  tree.push_back({value, 0, 1, Op::kConstant, false});
}
inline Node fixed_constant(double value) { return {value, 0, 1, Op::kConstant, true}; }

inline void push_fixed(Tree& tree, double value) { tree.push_back(fixed_constant(value)); }

// A whole number, or a number of halves, thirds or quarters. Tuning never lands on one by chance.
inline bool is_simple_exponent(double value) {
  return std::abs(12.0 * value - std::round(12.0 * value)) < 1e-13;
}

inline bool is_free(const Node& node) { return node.op == Op::kConstant && !node.fixed; }

inline void push_variable(Tree& tree, std::size_t variable) {
  tree.push_back({0.0, static_cast<std::uint32_t>(variable), 1, Op::kVariable, false});
}

// Applies `op` to the last one or two subtrees.
inline void push_op(Tree& tree, Op op) {
  std::size_t length = 1 + tree.back().length;
  if (is_binary(op)) length += tree[tree.size() - length].length;
  tree.push_back({0.0, 0, static_cast<std::uint16_t>(length), op, false});
}

// Appends a node of another tree, whose operands may have changed length.
inline void push_node(Tree& tree, const Node& node) {
  if (is_leaf(node.op)) {
    tree.push_back(node);
  } else {
    push_op(tree, node.op);
  }
}

inline void push_subtree(Tree& tree, const Tree& source, std::size_t root) {
  tree.insert(tree.end(), source.data() + first_of(source, root), source.data() + root + 1);
}

inline Tree subtree_of(const Tree& tree, std::size_t root) {
  return {tree.data() + first_of(tree, root), tree.data() + root + 1};
}

// Sets `out` to `tree` with the subtree at `root` replaced by that of `donor` at `donor_root`.
void splice(Tree& out, const Tree& tree, std::size_t root, const Tree& donor,
            std::size_t donor_root);

// Whether they differ only in the values of their constants.
bool same_structure(const Tree& first, const Tree& second);

// The value of a subtree at one point.
double value_at(const Tree& tree, std::size_t root, const std::vector<double>& variables);

// Equal for trees that are written the same.
std::uint64_t exact_hash(const Tree& tree);

}  // namespace legible

#endif
