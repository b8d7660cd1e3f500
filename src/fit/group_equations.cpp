#include "fit/group_equations.h"

#include <cmath>

namespace legible {

namespace {

constexpr double kLeastNovelty = 1e-14;

// Gaussian elimination in an upper triangle whose last column is the residual. A column that adds
// nothing to the earlier ones gets a pivot of 0. Returns the fall in the sum of squares.
double eliminate(double* matrix, std::size_t side, std::size_t from, std::size_t to,
                 const double* diagonal) {
  double fall = 0.0;
  for (std::size_t pivot = from; pivot < to; ++pivot) {
    double* const row = matrix + pivot * side;
    if (!(row[pivot] > kLeastNovelty * diagonal[pivot]) || !std::isfinite(row[pivot])) {
      row[pivot] = 0.0;
      continue;
    }
    for (std::size_t below = pivot + 1; below + 1 < side; ++below) {
      const double factor = row[below] / row[pivot];
      for (std::size_t column = below; column < side; ++column)
        matrix[below * side + column] -= factor * row[column];
    }
    fall += row[side - 1] / row[pivot] * row[side - 1];
  }
  return fall;
}

void substitute(const double* matrix, std::size_t side, std::size_t from, std::size_t to,
                double* solution) {
  for (std::size_t pivot = to; pivot-- > from;) {
    const double* const row = matrix + pivot * side;
    double rest = row[side - 1];
    for (std::size_t later = pivot + 1; later + 1 < side; ++later) {
      if (solution[later] != 0.0) rest -= row[later] * solution[later];
    }
    solution[pivot] = row[pivot] > 0 && std::isfinite(rest) ? rest / row[pivot] : 0.0;
  }
}

}  // namespace

void GroupEquations::reset(std::size_t groups, std::size_t unknowns) {
  groups_ = groups;
  side_ = unknowns + 1;
  products_.assign(groups * side_ * side_, 0.0);
}

void GroupEquations::ignore(std::size_t group, std::size_t index) {
  for (std::size_t other = 0; other < side_; ++other) {
    products(group, std::max(index, other))[std::min(index, other)] = 0.0;
  }
}

double GroupEquations::solve(const std::vector<std::size_t>& own,
                             const std::vector<std::size_t>& shared,
                             const std::vector<double>& damping, std::vector<double>& steps) {
  order_ = own;
  order_.insert(order_.end(), shared.begin(), shared.end());
  order_.push_back(side_ - 1);
  const std::size_t side = order_.size();
  reduced_.assign((groups_ + 1) * side * side, 0.0);
  diagonal_.assign(side, 0.0);
  double* const common = &reduced_[groups_ * side * side];
  double fall = 0.0;
  for (std::size_t group = 0; group < groups_; ++group) {
    double* const matrix = &reduced_[group * side * side];
    for (std::size_t row = 0; row + 1 < side; ++row) {
      for (std::size_t column = row; column < side; ++column)
        matrix[row * side + column] = at(group, order_[row], order_[column]);
      diagonal_[row] = matrix[row * (side + 1)] + (row < own.size() ? 0.0 : diagonal_[row]);
      matrix[row * (side + 1)] *= 1.0 + damping[order_[row]];
    }
    fall += eliminate(matrix, side, 0, own.size(), diagonal_.data());
    for (std::size_t cell = own.size() * side; cell < side * side; ++cell)
      common[cell] += matrix[cell];
  }
  fall += eliminate(common, side, own.size(), side - 1, diagonal_.data());
  solution_.assign(side, 0.0);
  substitute(common, side, own.size(), side - 1, solution_.data());
  steps.assign(groups_ * (side_ - 1), 0.0);
  for (std::size_t group = 0; group < groups_; ++group) {
    substitute(&reduced_[group * side * side], side, 0, own.size(), solution_.data());
    for (std::size_t row = 0; row + 1 < side; ++row)
      steps[group * (side_ - 1) + order_[row]] = solution_[row];
  }
  return fall;
}

double GroupEquations::leverage(std::size_t group, std::size_t own, const double* const* columns,
                                std::size_t row) {
  const std::size_t side = order_.size();
  const double* const matrix = &reduced_[group * side * side];
  for (std::size_t index = 0; index < own; ++index) solution_[index] = columns[order_[index]][row];
  double total = 0.0;
  for (std::size_t index = 0; index < own; ++index) {
    const double* const pivot_row = matrix + index * side;
    if (pivot_row[index] == 0.0) continue;
    const double factor = solution_[index] / pivot_row[index];
    for (std::size_t later = index + 1; later < own; ++later)
      solution_[later] -= factor * pivot_row[later];
    total += factor * solution_[index];
  }
  return total;
}

}  // namespace legible
