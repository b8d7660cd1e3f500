#include "sums/lasso.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace legible::sums {

std::vector<double> solve_lasso(const std::vector<double>& gram,
                                const std::vector<double>& products,
                                const std::vector<double>& penalties, std::vector<double> start) {
  constexpr int kMostSweeps = 1000;
  const std::size_t count = start.size();
  double first_gain = 0.0;
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    double gain = 0.0;
    for (std::size_t index = 0; index < count; ++index) {
      const double* const row = &gram[index * count];
      if (!(row[index] > 0)) continue;
      const double pull = products[index] + row[index] * start[index] -
                          std::inner_product(start.begin(), start.end(), row, 0.0);
      const double next =
          std::copysign(std::max(std::abs(pull) - penalties[index], 0.0), pull) / row[index];
      gain += row[index] * std::pow(next - start[index], 2);
      start[index] = next;
    }
    if (sweep == 0) first_gain = gain;
    if (!(gain > 1e-7 * first_gain)) break;
  }
  return start;
}

}  // namespace legible::sums
