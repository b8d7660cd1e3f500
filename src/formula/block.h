#ifndef LEGIBLE_FORMULA_BLOCK_H
#define LEGIBLE_FORMULA_BLOCK_H

#include <algorithm>

#include "formula/kernels.h"

namespace legible {

template <typename T>
class BlockArena;

// The values of an expression on one block of rows. Arithmetic on it runs the vector kernels.
template <typename T>
class Block {
 public:
  Block(BlockArena<T>& arena, Operand<T> values) : arena_(&arena), values_(values) {}

  BlockArena<T>& arena() const { return *arena_; }
  Operand<T> values() const { return values_; }
  Block constant(double value) const { return arena_->constant(value); }
  Block then(Op op) const { return arena_->apply(op, values_, values_); }
  Block with(Op op, Block right) const { return arena_->apply(op, values_, right.values_); }
  Block with(Op op, double right) const { return with(op, constant(right)); }

  Block operator-() const { return then(Op::kNegate); }
  template <typename Right>
  Block operator+(Right right) const {
    return with(Op::kAdd, right);
  }
  template <typename Right>
  Block operator-(Right right) const {
    return with(Op::kSubtract, right);
  }
  template <typename Right>
  Block operator*(Right right) const {
    return with(Op::kMultiply, right);
  }
  template <typename Right>
  Block operator/(Right right) const {
    return with(Op::kDivide, right);
  }
  friend Block operator-(double left, Block right) { return right.constant(left) - right; }
  friend Block operator/(double left, Block right) { return right.constant(left) / right; }

  Block at_least(double low) const { return with(Op::kMax, low); }
  Block log() const { return then(Op::kLog); }
  Block exp() const { return then(Op::kExp); }
  Block sqrt() const { return then(Op::kSqrt); }
  Block abs() const { return then(Op::kAbs); }
  Block squared() const { return then(Op::kSquare); }

  // The sum of the values times the squares of `root_weights`.
  double total(Block root_weights) const {
    return arena_->dot((*this * root_weights).values_.data, root_weights.values_.data);
  }

 private:
  BlockArena<T>* arena_;
  Operand<T> values_;
};

// Room for the blocks of one calculation, which last until the next start().
template <typename T>
class BlockArena {
 public:
  static constexpr std::size_t kMostRows = 256;

  explicit BlockArena(const Kernels<T>& kernels) : kernels_(kernels) {}

  void start(std::size_t rows) {
    rows_ = rows;
    used_ = 0;
  }
  std::size_t rows() const { return rows_; }
  Block<T> column(const T* values) { return {*this, {values}}; }
  Block<T> constant(double value) {
    T* const out = take();
    std::fill_n(out, kRowMultiple, static_cast<T>(value));
    return {*this, {out, 0}};
  }
  Block<T> apply(Op op, Operand<T> left, Operand<T> right) {
    T* const out = take();
    kernels_.apply[index_of(op)](out, left, right, rows_);
    return column(out);
  }
  // As Block::with(), into memory that outlasts the calculation.
  Block<T> write(T* out, Op op, Block<T> left, Block<T> right) {
    kernels_.apply[index_of(op)](out, left.values(), right.values(), rows_);
    return column(out);
  }
  void add_scaled(T* out, double factor, Operand<T> values) {
    if (values.mask == 0) values = (Block<T>(*this, values) + 0.0).values();
    kernels_.add_scaled(out, static_cast<T>(factor), values.data, rows_);
  }
  double dot(const T* first, const T* second) const {
    double sum = 0.0;
    kernels_.dots(&sum, first, &second, 1, rows_);
    return sum;
  }
  // Room for one block.
  T* take() {
    if (used_ == buffers_.size()) buffers_.emplace_back().make_room(kMostRows);
    return buffers_[used_++].data();
  }

 private:
  const Kernels<T>& kernels_;
  std::vector<AlignedBuffer<T>> buffers_;
  std::size_t used_ = 0;
  std::size_t rows_ = 0;
};

}  // namespace legible

#endif
