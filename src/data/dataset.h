#ifndef LEGIBLE_DATA_DATASET_H
#define LEGIBLE_DATA_DATASET_H

#include <cstddef>
#include <memory>
#include <vector>

#include "support/instruction_set.h"

namespace legible {

// Kernels take a multiple of this many rows, so none needs a scalar tail.
constexpr std::size_t kRowMultiple = 16;

constexpr std::size_t padded(std::size_t rows) {
  return (rows + kRowMultiple - 1) / kRowMultiple * kRowMultiple;
}

// Numbers that start on a cache line, so that no vector load straddles two.
template <typename T>
class AlignedBuffer {
 public:
  // Discards the contents if it has to grow.
  void make_room(std::size_t count) {
    if (count + kSlack <= storage_.size()) return;
    storage_ = std::vector<T>(count + kSlack);
    void* start = storage_.data();
    std::size_t space = storage_.size() * sizeof(T);
    std::align(kLineBytes, sizeof(T), start, space);
    offset_ = storage_.size() - space / sizeof(T);
  }
  T* data() { return storage_.data() + offset_; }
  const T* data() const { return storage_.data() + offset_; }

 private:
  static constexpr std::size_t kLineBytes = 64;
  static constexpr std::size_t kSlack = kLineBytes / sizeof(T);
  std::vector<T> storage_;
  std::size_t offset_ = 0;
};

// A column as (value - shift) / scale.
struct View {
  std::size_t column = 0;
  double shift = 0.0;
  double scale = 1.0;

  double of(double value) const { return (value - shift) / scale; }
};

// Rows laid out for the kernels. Padding rows repeat the last row and have no weight.
template <typename T>
struct Dataset {
  std::size_t rows = 0;  // Without padding.
  std::vector<AlignedBuffer<T>> columns;
  std::vector<View> views;        // What each column shows.
  AlignedBuffer<T> root_weights;  // Their squares sum to 1.
  AlignedBuffer<T> target;        // The outcome times the root weights.
  // Only for losses other than squared error.
  AlignedBuffer<T> outcome;
  AlignedBuffer<T> offset;
  View outcome_view;
  std::vector<std::vector<double>> response;  // As in the table, without any view.
  InstructionSet instruction_set = InstructionSet::kBaseline;
};

}  // namespace legible

#endif
