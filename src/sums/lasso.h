#ifndef LEGIBLE_SUMS_LASSO_H
#define LEGIBLE_SUMS_LASSO_H

#include <vector>

namespace legible::sums {

// Minimises b'Gb / 2 - c'b + the sum of penalties[j] * |b[j]| by coordinate descent, from `start`.
// `gram` is the square matrix G, and `products` is c.
std::vector<double> solve_lasso(const std::vector<double>& gram,
                                const std::vector<double>& products,
                                const std::vector<double>& penalties, std::vector<double> start);

}  // namespace legible::sums

#endif
