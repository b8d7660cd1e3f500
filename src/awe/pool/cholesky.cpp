#include "awe/pool/cholesky.h"

#include <array>
#include <cmath>
#include <utility>

namespace legible::awe {

// Separate sums let the processor work on several products at once.
double dot(const double* a, const double* b, std::size_t size) {
  std::array<double, 4> sums{};
  std::size_t at = 0;
  for (; at + sums.size() <= size; at += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane)
      sums[lane] += a[at + lane] * b[at + lane];
  }
  for (; at < size; ++at) sums[0] += a[at] * b[at];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

Cholesky::Cholesky(std::vector<double> matrix, std::size_t size)
    : factor_(std::move(matrix)), size_(size) {
  for (std::size_t i = 0; i < size_; ++i) {
    double* const row = &factor_[i * size_];
    substitute_forward(row, 0, i);
    const double left = row[i] - dot(row, row, i);
    if (left > 0.0) {
      row[i] = std::sqrt(left);
    } else {
      size_ = 0;
    }
  }
}

void Cholesky::substitute_forward(double* values, std::size_t first, std::size_t last) const {
  for (std::size_t i = first; i < last; ++i) {
    const double* const row = &factor_[i * size_];
    values[i] = (values[i] - dot(row + first, values + first, i - first)) / row[i];
  }
}

std::vector<double> Cholesky::solve(std::vector<double> right) const {
  right.resize(size_);
  substitute_forward(right.data(), 0, size_);
  for (std::size_t i = size_; i-- > 0;) {
    right[i] /= factor_[i * size_ + i];
    for (std::size_t j = 0; j < i; ++j) right[j] -= factor_[i * size_ + j] * right[i];
  }
  return right;
}

std::vector<double> Cholesky::inverse_diagonal() const {
  std::vector<double> diagonal;
  for (std::size_t i = 0; i < size_; ++i) {
    std::vector<double> column(size_, 0.0);
    column[i] = 1.0;
    substitute_forward(column.data(), i, size_);
    diagonal.push_back(dot(column.data(), column.data(), size_));
  }
  return diagonal;
}

}  // namespace legible::awe
