#include "formula/evaluator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace legible {

namespace {

// Beyond about this many rows the columns no longer stay in cache between formulas.
constexpr std::size_t kRowsInCache = 100000;

// A block is too short for the processor to notice that its column is being read in order.
template <typename T>
void prefetch(const T* values, std::size_t rows) {
  for (std::size_t row = 0; row < rows; row += 64 / sizeof(T)) __builtin_prefetch(values + row);
}

}  // namespace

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
  const bool looks_ahead = data_.rows > kRowsInCache && first_row + 2 * rows <= data_.rows;
  if (looks_ahead) {
    prefetch(data_.root_weights.data() + first_row + rows, rows);
    prefetch(data_.target.data() + first_row + rows, rows);
  }
  for (std::size_t node = 0; node < tree.size(); ++node) {
    const Op op = tree[node].op;
    if (op == Op::kVariable) {
      values_[node].data = data_.columns[tree[node].variable].data() + first_row;
      if (looks_ahead) prefetch(values_[node].data + rows, rows);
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

template <typename T>
LinearScaling scale_linearly(Evaluator<T>& evaluator, const Dataset<T>& data, const Tree& tree) {
  evaluator.load(tree);
  const std::size_t rows = padded(data.rows);
  std::array<double, 3> sums{};
  T shift = 0;  // Sums about one of the values lose far fewer digits than sums about zero.
  for (std::size_t first = 0; first < rows; first += evaluator.block_rows()) {
    const std::size_t count = std::min(evaluator.block_rows(), rows - first);
    evaluator.forward(first, count);
    const Operand<T> values = evaluator.values(tree.size() - 1);
    if (first == 0) shift = values.data[0];
    data.kernels().moments(sums.data(), values, shift, data.root_weights.data() + first,
                           data.target.data() + first, count);
  }
  const auto [mean, square, covariance] = sums;
  if (!std::isfinite(square)) return {0.0, 0.0, std::numeric_limits<double>::infinity()};

  // A spread of a few units in the last place is rounding, not signal.
  const double rounding = 16.0 * std::numeric_limits<T>::epsilon() * shift;
  const double variance = square - mean * mean;
  if (variance <= rounding * rounding + std::numeric_limits<T>::min() * 1e9) return {0.0, 0.0, 1.0};
  const double slope = covariance / variance;
  return {-slope * (mean + shift), slope, std::max(0.0, 1.0 - slope * covariance)};
}

template class Evaluator<float>;
template class Evaluator<double>;
template LinearScaling scale_linearly(Evaluator<float>&, const Dataset<float>&, const Tree&);
template LinearScaling scale_linearly(Evaluator<double>&, const Dataset<double>&, const Tree&);

}  // namespace legible
