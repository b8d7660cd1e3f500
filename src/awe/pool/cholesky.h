#ifndef LEGIBLE_AWE_POOL_CHOLESKY_H
#define LEGIBLE_AWE_POOL_CHOLESKY_H

#include <cstddef>
#include <vector>

namespace legible::awe {

double dot(const double* a, const double* b, std::size_t size);

// The factorisation of a positive definite matrix.
class Cholesky {
 public:
  // Only the lower triangle of `matrix`, stored row by row, is read.
  Cholesky(std::vector<double> matrix, std::size_t size);

  // Each returns nothing if the matrix is not positive definite.
  std::vector<double> solve(std::vector<double> right) const;
  std::vector<double> inverse_diagonal() const;

 private:
  // The entries before `first` are zero.
  void substitute_forward(double* values, std::size_t first, std::size_t last) const;

  std::vector<double> factor_;
  std::size_t size_;
};

}  // namespace legible::awe

#endif
