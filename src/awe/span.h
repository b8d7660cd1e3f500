#ifndef LEGIBLE_AWE_SPAN_H
#define LEGIBLE_AWE_SPAN_H

#include <cstddef>
#include <vector>

namespace legible::awe {

// A read-only view of an array that someone else owns.
template <typename T>
class Span {
 public:
  Span() = default;
  Span(const T* data, std::size_t size) : data_(data), size_(size) {}
  Span(const std::vector<T>& items) : data_(items.data()), size_(items.size()) {}

  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](std::size_t index) const { return data_[index]; }
  const T& back() const { return data_[size_ - 1]; }

 private:
  const T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace legible::awe

#endif
