#include "formula/tree.h"

#include <algorithm>

#include "support/bits.h"
#include "support/random.h"

namespace legible {

void splice(Tree& out, const Tree& tree, std::size_t root, const Tree& donor,
            std::size_t donor_root) {
  const std::size_t first = first_of(tree, root);
  const int growth = donor[donor_root].length - tree[root].length;
  out.resize(tree.size() + growth);
  Node* next = std::copy_n(tree.data(), first, out.data());
  next = std::copy_n(&donor[first_of(donor, donor_root)], donor[donor_root].length, next);
  for (std::size_t node = root + 1; node < tree.size(); ++node, ++next) {
    *next = tree[node];
    next->length += first_of(tree, node) <= first ? growth : 0;
  }
}

bool same_structure(const Tree& first, const Tree& second) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](const Node& a, const Node& b) {
                      return a.op == b.op && a.variable == b.variable && a.fixed == b.fixed;
                    });
}

double value_at(const Tree& tree, std::size_t root, const std::vector<double>& variables) {
  const Node& node = tree[root];
  if (is_leaf(node.op)) return node.op == Op::kConstant ? node.value : variables[node.variable];
  return apply_op(node.op, value_at(tree, left_of(tree, root), variables),
                  value_at(tree, root - 1, variables));
}

std::uint64_t exact_hash(const Tree& tree) {
  std::uint64_t hash = tree.size();
  for (const Node& node : tree) {
    hash = hash_combine(hash, bits_of(node.value) + node.variable * kOpCount + index_of(node.op));
  }
  return hash;
}

}  // namespace legible
