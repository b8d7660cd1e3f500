#include "support/cholesky.h"

#include <array>
#include <utility>

namespace legible {

// Separate sums let the processor work on several products at once.
double long_dot(const double* a, const double* b, std::size_t size) {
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
    : factor_(std::move(matrix)), stride_(size) {
  while (size_ < size && append()) {
  }
  if (size_ < size) size_ = 0;
}

std::vector<double> Cholesky::solve(std::vector<double> right) const {
  right.resize(size_);
  substitute_forward(right.data(), size_);
  substitute_back(right.data(), size_);
  return right;
}

std::vector<double> Cholesky::inverse_column(std::size_t index) const {
  std::vector<double> column(size_, 0.0);
  column[index] = 1.0;
  substitute_forward(column.data(), size_, index);
  return column;
}

std::vector<double> Cholesky::inverse_diagonal() const {
  std::vector<double> diagonal;
  for (std::size_t index = 0; index < size_; ++index) {
    const std::vector<double> column = inverse_column(index);
    diagonal.push_back(dot(column.data(), column.data(), size_));
  }
  return diagonal;
}

}  // namespace legible
