#include "sums/writing.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace legible::sums {

namespace {

constexpr std::size_t kNoPlace = kNoPredictor;
// Beyond this the intercept stays inside exp(), where it cannot overflow.
constexpr double kLargestOuterIntercept = 20.0;

// Reads the trees that numeric_factor() and levels_factor() write.
Condition read_condition(const Tree& tree, std::size_t root) {
  Condition condition{Basis::kLevels, {}};
  for (std::size_t node = first_of(tree, root); node < root; ++node) {
    if (tree[node].op == Op::kVariable) condition.columns.push_back(tree[node].variable);
  }
  if (tree[root].op != Op::kAbove) return condition;
  const bool is_number_first = tree[left_of(tree, root)].op == Op::kConstant;
  const std::size_t subject = is_number_first ? root - 1 : left_of(tree, root);
  if (tree[subject].op == Op::kAbs) {
    condition.basis = is_number_first ? Basis::kEqual : Basis::kUnequal;
    condition.value = (tree[subject - 1].op == Op::kAdd ? -1 : 1) * tree[subject - 2].value;
  } else {
    condition.basis = is_number_first ? Basis::kBelow : Basis::kAbove;
    condition.value = tree[is_number_first ? left_of(tree, root) : root - 1].value;
  }
  return condition;
}

}  // namespace

TermSum whole_formula(const Sum& sum, bool has_intercept) {
  TermSum linear = linear_predictor(sum, has_intercept);
  if (!sum.has_log_link || sum.terms.empty()) {
    if (sum.has_log_link) linear.intercept = std::exp(linear.intercept);
    return linear;
  }
  const double inner =
      std::abs(sum.intercept) > kLargestOuterIntercept ? std::round(sum.intercept) : 0.0;
  TermSum whole;
  whole.has_intercept = false;
  if (inner != 0.0) push_fixed(whole.nodes, inner);
  for (const TermSum::Term& term : linear.terms) {
    const bool is_first = whole.nodes.empty();
    push_with_factor(whole.nodes, linear.nodes, term.root, term.coefficient);
    if (!is_first) push_op(whole.nodes, Op::kAdd);
  }
  push_op(whole.nodes, Op::kExp);
  whole.close_term(std::exp(sum.intercept - inner));
  return whole;
}

Tree Conditions::abbreviated(const Tree& tree, std::vector<std::size_t>* places) {
  // From the root down, so that the widest condition is found first.
  std::vector<std::optional<Node>> kept(tree.size());
  for (std::size_t node = tree.size(); node-- > 0;) {
    kept[node] = tree[node];
    if (is_leaf(tree[node].op) || !is_condition(tree, node, sources_)) continue;
    const Condition condition = read_condition(tree, node);
    const auto index =
        static_cast<std::size_t>(std::find(all_.begin(), all_.end(), condition) - all_.begin());
    if (index == all_.size()) all_.push_back(condition);
    kept[node] = {0.0, static_cast<std::uint32_t>(sources_.size() + index), 1, Op::kVariable,
                  false};
    node = first_of(tree, node);
  }
  Tree out;
  for (const std::optional<Node>& node : kept) {
    if (places != nullptr) places->push_back(node ? out.size() : kNoPlace);
    if (node) push_node(out, *node);
  }
  return out;
}

Tree Conditions::core_of(const TermSum& sum) {
  Tree core;
  write_core(sum, core);
  return abbreviated(core);
}

void Conditions::abbreviate(Candidate& candidate) {
  candidate.formula = abbreviated(candidate.formula);
  candidate.core = abbreviated(candidate.core);
  candidate.features = FeatureCounter().count(candidate.core);
  auto& model = candidate.model;
  std::vector<std::size_t> places;
  model.tree = abbreviated(model.tree, &places);
  for (Tree& term : model.terms) term = abbreviated(term);
  for (Constant& constant : model.constants) constant.place = places[constant.place];
  model.constants.erase(std::remove_if(model.constants.begin(), model.constants.end(),
                                       [](const Constant& one) { return one.place == kNoPlace; }),
                        model.constants.end());
}

}  // namespace legible::sums
