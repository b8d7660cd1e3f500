#include "formula/complexity.h"

#include <algorithm>
#include <utility>

namespace legible {

void FeatureCounter::add_leaf() {
  ++total_.size;
  nesting_.push_back(0);
}

void FeatureCounter::add_operation(std::size_t arity, bool arithmetic) {
  int nested = 0;
  for (std::size_t operand = 0; operand < arity; ++operand) {
    nested = std::max(nested, nesting_.back());
    nesting_.pop_back();
  }
  const int step = arithmetic ? 0 : 1;
  nesting_.push_back(nested + step);
  ++total_.size;
  ++total_.n_ops;
  total_.n_nonarith += step;
  total_.n_nested = std::max(total_.n_nested, nested + step);
}

Features FeatureCounter::finish() {
  nesting_.clear();
  return std::exchange(total_, {});
}

Features FeatureCounter::count(const Tree& tree) {
  for (const Node& node : tree) {
    if (is_leaf(node.op)) {
      add_leaf();
    } else {
      if (node.op == Op::kSquare) ++total_.size;  // It is written x^2.
      add_operation(is_binary(node.op) ? 2 : 1, entry_of(node.op).arithmetic);
    }
  }
  return finish();
}

}  // namespace legible
