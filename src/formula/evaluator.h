#ifndef LEGIBLE_FORMULA_EVALUATOR_H
#define LEGIBLE_FORMULA_EVALUATOR_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/dataset.h"
#include "formula/kernels.h"
#include "formula/tree.h"

namespace legible {

// Evaluates a tree on one block of rows at a time, keeping each node's values in cache, and
// differentiates it in reverse. Each worker owns one.
template <typename T>
class Evaluator {
 public:
  // The root weights times the derivative of a root with respect to a node: factor * values.
  struct Slope {
    const T* values;
    double factor;
  };

  Evaluator(const Dataset<T>& data, std::size_t block_rows);

  std::size_t block_rows() const { return block_rows_; }

  // The tree must outlive the calls that follow.
  void load(const Tree& tree);

  // `rows` is padded, and at most block_rows().
  void forward(std::size_t first_row, std::size_t rows);
  Operand<T> values(std::size_t node) const { return values_[node]; }

  // Finds the slopes of the nodes marked in `wanted`, which must include their ancestors.
  // `root_weights` are those of the block.
  void backward(const std::vector<std::uint8_t>& wanted, const T* root_weights);
  Slope slope(std::size_t node) const { return slopes_[node]; }

 private:
  T* value_buffer(std::size_t node) { return buffers_.data() + node * stride_; }
  T* slope_buffer(std::size_t node) { return value_buffer(tree_->size() + node); }
  Slope operand_slope(std::size_t parent, std::size_t operand);
  Operand<T> local_slope(const Tree& formula, std::size_t root, std::size_t parent);

  const Dataset<T>& data_;
  const Kernels<T>& kernels_;
  std::size_t block_rows_;
  std::size_t stride_;
  const Tree* tree_ = nullptr;
  std::size_t rows_ = 0;
  AlignedBuffer<T> buffers_;
  AlignedBuffer<T> scratch_;  // For the nodes of a slope's formula.
  std::vector<Operand<T>> values_;
  std::vector<Slope> slopes_;
};

}  // namespace legible

#endif
