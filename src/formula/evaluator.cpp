#include "formula/evaluator.h"

#include <algorithm>

namespace legible {

// The extra line keeps buffers from mapping to the same cache sets.
template <typename T>
Evaluator<T>::Evaluator(const Dataset<T>& data, std::size_t block_rows)
    : data_(data),
      kernels_(data.kernels()),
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
  first_row_ = first_row;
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
void Evaluator<T>::backward(const std::vector<std::uint8_t>& wanted) {
  const Tree& tree = *tree_;
  std::size_t past_root = tree.size();
  for (std::size_t node = tree.size(); node-- > 0;) {
    if (node + 1 == past_root) {
      slopes_[node] = {data_.root_weights.data() + first_row_, 1.0};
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
  const Tree& tree = *tree_;
  const Slope above = slopes_[parent];
  const bool is_left = operand == left_of(tree, parent);
  const std::size_t sibling = is_left ? parent - 1 : left_of(tree, parent);
  const Operand<T> result = values_[parent];
  const Operand<T> input = values_[operand];
  T* const out = slope_buffer(operand);

  const auto local = [&](Op op, Operand<T> left, Operand<T> right) {
    kernels_.apply[index_of(op)](out, left, right, rows_);
    return Operand<T>{out};
  };
  const auto times = [&](Operand<T> values, double factor) {
    if (values.mask == 0) return Slope{above.values, above.factor * factor * values.data[0]};
    kernels_.chain_multiply(out, {above.values}, values, rows_);
    return Slope{out, above.factor * factor};
  };
  const auto over = [&](Operand<T> values, double factor) {
    kernels_.chain_divide(out, {above.values}, values, rows_);
    return Slope{out, above.factor * factor};
  };

  switch (tree[parent].op) {
    case Op::kSubtract:
      return {above.values, is_left ? above.factor : -above.factor};
    case Op::kNegate:
      return {above.values, -above.factor};
    case Op::kMultiply:
      return times(values_[sibling], 1.0);
    case Op::kDivide:
    case Op::kProtectedDivide:
      return is_left ? over(values_[sibling], 1.0) : times(local(Op::kDivide, result, input), -1.0);
    case Op::kPower:
      return power_slope(parent, operand);
    case Op::kSquare:
      return times(input, 2.0);
    case Op::kSqrt:
      return over(result, 0.5);
    case Op::kExp:
      return times(result, 1.0);
    case Op::kLog:
    case Op::kProtectedLog:
      return over(input, 1.0);
    case Op::kSin:
      return times(local(Op::kCos, input, input), 1.0);
    case Op::kCos:
      return times(local(Op::kSin, input, input), -1.0);
    case Op::kAbs:
      return times(local(Op::kDivide, input, result), 1.0);
    case Op::kTanh:
      kernels_.weigh(out, local(Op::kSquare, result, result), T{1}, above.values, rows_);
      return {out, -above.factor};
    default:
      return above;
  }
}

template <typename T>
typename Evaluator<T>::Slope Evaluator<T>::power_slope(std::size_t parent, std::size_t operand) {
  const Operand<T> base = values_[left_of(*tree_, parent)];
  T* const out = slope_buffer(operand);
  if (operand == parent - 1) {
    kernels_.apply[index_of(Op::kLog)](out, base, base, rows_);
  } else {
    kernels_.chain_divide(out, values_[parent - 1], base, rows_);
  }
  kernels_.chain_multiply(out, {out}, values_[parent], rows_);
  kernels_.chain_multiply(out, {out}, {slopes_[parent].values}, rows_);
  return {out, slopes_[parent].factor};
}

template class Evaluator<float>;
template class Evaluator<double>;

}  // namespace legible
