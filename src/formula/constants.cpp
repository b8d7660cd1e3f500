#include "formula/constants.h"

#include <algorithm>

namespace legible {

WrittenModel model_of(const TermSum& sum) {
  WrittenModel model;
  Tree& tree = model.tree;
  if (sum.intercept != 0.0 || sum.terms.empty()) {
    model.constants.push_back({0, 0, Constant::Kind::kIntercept, sum.has_intercept});
    push_constant(tree, sum.intercept);
  }
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    const std::size_t first = tree.size();
    push_with_factor(tree, sum.nodes, sum.terms[term].root, sum.terms[term].coefficient);
    model.constants.push_back({first, term + 1, Constant::Kind::kCoefficient, true});
    for (std::size_t place = first + 1; place < tree.size(); ++place) {
      if (tree[place].op != Op::kConstant) continue;
      model.constants.push_back({place, term + 1, Constant::Kind::kInner, !tree[place].fixed});
    }
    push_subtree(model.terms.emplace_back(), sum.nodes, sum.terms[term].root);
    if (first > 0) push_op(tree, Op::kAdd);
  }
  std::stable_sort(model.constants.begin(), model.constants.end(),
                   [](const Constant& a, const Constant& b) { return a.kind < b.kind; });
  return model;
}

}  // namespace legible
