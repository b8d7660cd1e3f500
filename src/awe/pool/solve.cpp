#include "awe/pool/solve.h"

#include <cmath>
#include <numeric>

namespace legible::awe {

std::vector<double> solve_definite(std::vector<double> matrix, std::vector<double> right) {
  const std::size_t size = right.size();
  for (std::size_t i = 0; i < size; ++i) {
    double* const row = &matrix[i * size];
    for (std::size_t j = 0; j <= i; ++j) {
      const double* const other = &matrix[j * size];
      const double left = row[j] - std::inner_product(row, row + j, other, 0.0);
      if (j == i && !(left > 0.0)) return {};
      row[j] = j == i ? std::sqrt(left) : left / other[j];
    }
    right[i] = (right[i] - std::inner_product(row, row + i, right.begin(), 0.0)) / row[i];
  }
  for (std::size_t i = size; i-- > 0;) {
    right[i] /= matrix[i * size + i];
    for (std::size_t j = 0; j < i; ++j) right[j] -= matrix[i * size + j] * right[i];
  }
  return right;
}

}  // namespace legible::awe
