#ifndef LEGIBLE_AWE_POOL_SOLVE_H
#define LEGIBLE_AWE_POOL_SOLVE_H

#include <cstddef>
#include <vector>

namespace legible::awe {

// Solves a positive definite system by Cholesky's method. Only the lower triangle of `matrix`,
// stored row by row, is read. Returns nothing if the matrix is not positive definite.
std::vector<double> solve_definite(std::vector<double> matrix, std::vector<double> right);

}  // namespace legible::awe

#endif
