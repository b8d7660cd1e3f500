#include "formula/evaluator.h"

#include <algorithm>

#include "formula/slopes.h"

namespace legible {

// The extra line keeps buffers from mapping to the same cache sets.
template <typename T>
Evaluator<T>::Evaluator(const Dataset<T>& data, std::size_t block_rows)
    : data_(data),
      kernels_(kernels_of(data)),
      block_rows_(std::min(padded(block_rows), padded(data.rows))),
      stride_(block_rows_ + kRowMultiple) {}

template <typename T>
void Evaluator<T>::load(const Tree& tree) {
  tree_ = &tree;
  buffers_.make_room(2 * tree.size() * stride_);
  if (values_.size() < tree.size()) {
    values_.resize(tree.size());
    slopes_.resize(tree.size());
  }
  for (std::size_t node = 0; node < tree.size(); ++node) {
    values_[node] = {value_buffer(node)};
    if (tree[node].op == Op::kConstant) {
      std::fill_n(value_buffer(node), kRowMultiple, static_cast<T>(tree[node].value));
      values_[node].mask = 0;
    } else if (!is_leaf(tree[node].op)) {
      values_[node].mask = values_[left_of(tree, node)].mask | values_[node - 1].mask;
    }
  }
}

template <typename T>
void Evaluator<T>::forward(std::size_t first_row, std::size_t rows) {
  rows_ = rows;
  const Tree& tree = *tree_;
  for (std::size_t node = 0; node < tree.size(); ++node) {
    const Op op = tree[node].op;
    if (op == Op::kVariable) {
      values_[node].data = data_.columns[tree[node].variable].data() + first_row;
    } else if (op != Op::kConstant) {
      const bool is_constant = values_[node].mask == 0;
      kernels_.apply[index_of(op)](value_buffer(node), values_[left_of(tree, node)],
                                   values_[node - 1], is_constant ? kRowMultiple : rows);
    }
  }
}

template <typename T>
void Evaluator<T>::backward(const std::vector<std::uint8_t>& wanted, const T* root_weights) {
  const Tree& tree = *tree_;
  std::size_t past_root = tree.size();
  for (std::size_t node = tree.size(); node-- > 0;) {
    if (node + 1 == past_root) {
      slopes_[node] = {root_weights, 1.0};
      past_root = first_of(tree, node);
    }
    if (wanted[node] == 0 || is_leaf(tree[node].op)) continue;
    const std::size_t left = left_of(tree, node);
    if (wanted[left] != 0) slopes_[left] = operand_slope(node, left);
    if (left != node - 1 && wanted[node - 1] != 0)
      slopes_[node - 1] = operand_slope(node, node - 1);
  }
}

template <typename T>
typename Evaluator<T>::Slope Evaluator<T>::operand_slope(std::size_t parent, std::size_t operand) {
  const SlopeFormula& rule = slope_of((*tree_)[parent].op, operand == left_of(*tree_, parent));
  const Slope above{slopes_[parent].values, slopes_[parent].factor * rule.factor};
  if (rule.formula.empty()) return above;
  scratch_.make_room(rule.formula.size() * stride_);
  const Operand<T> local = local_slope(rule.formula, rule.formula.size() - 1, parent);
  if (local.mask == 0 && !rule.divides) return {above.values, above.factor * local.data[0]};
  T* const out = slope_buffer(operand);
  (rule.divides ? kernels_.chain_divide : kernels_.chain_multiply)(out, {above.values}, local,
                                                                   rows_);
  return {out, above.factor};
}

template <typename T>
Operand<T> Evaluator<T>::local_slope(const Tree& formula, std::size_t root, std::size_t parent) {
  const Node& node = formula[root];
  if (node.op == Op::kVariable) {
    if (node.variable == kResult) return values_[parent];
    return values_[node.variable == kLeftOperand ? left_of(*tree_, parent) : parent - 1];
  }
  T* const out = scratch_.data() + root * stride_;
  if (node.op == Op::kConstant) {
    std::fill_n(out, kRowMultiple, static_cast<T>(node.value));
    return {out, 0};
  }
  const Operand<T> right = local_slope(formula, root - 1, parent);
  const Operand<T> left =
      is_binary(node.op) ? local_slope(formula, left_of(formula, root), parent) : right;
  kernels_.apply[index_of(node.op)](out, left, right, rows_);
  return {out};
}

template class Evaluator<float>;
template class Evaluator<double>;

}  // namespace legible
