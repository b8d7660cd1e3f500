#include "fit/normal_equations.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace legible {

namespace {

void add_multiple(std::vector<double>& to, double factor, const std::vector<double>& from) {
  for (std::size_t index = 0; index < to.size(); ++index) to[index] += factor * from[index];
}

}  // namespace

void NormalEquations::reset(std::size_t unknowns, std::size_t linear) {
  unknowns_ = unknowns;
  linear_ = linear;
  products_.assign((unknowns + 1) * (unknowns + 1), 0.0);
  scales_.assign(unknowns, 1.0);
  requirements_.clear();
}

void NormalEquations::require(const std::vector<double>& equation, double rounding, double slack) {
  requirements_.push_back({equation, rounding, slack});
}

// Where the factor has made the columns orthonormal, the best solution that meets the requirements
// is the nearest. Moves `projection` there, and returns what that adds to the sum of squares.
double NormalEquations::meet_requirements(std::size_t count,
                                          std::vector<double>& projection) const {
  std::vector<std::vector<double>> basis;
  double added = 0.0;
  for (const Requirement& requirement : requirements_) {
    std::vector<double> normal(count);
    for (std::size_t index = 0; index < count; ++index)
      normal[index] = requirement.equation[index] * scales_[index];
    factor_.substitute_forward(normal.data(), count);
    const double miss = requirement.equation.back() - dot(normal, projection);
    const double whole = std::sqrt(dot(normal, normal));
    for (const std::vector<double>& earlier : basis)
      add_multiple(normal, -dot(earlier, normal), earlier);
    const double novel = std::sqrt(dot(normal, normal));
    if (novel > requirement.rounding * whole) {
      for (double& value : normal) value /= novel;
      add_multiple(projection, miss / novel, basis.emplace_back(std::move(normal)));
      added += (miss / novel) * (miss / novel);
    } else if (!(std::abs(miss) <= requirement.slack)) {
      return std::numeric_limits<double>::infinity();
    }
  }
  return added;
}

bool NormalEquations::factorise(double ridge, double damping) {
  factor_.reset(unknowns_);
  projection_.resize(unknowns_);
  for (std::size_t row = 0; row < unknowns_; ++row) {
    const bool used = scales_[row] != 0.0 && square(row) > 0.0 && std::isfinite(square(row));
    scales_[row] = used ? 1.0 / std::sqrt(square(row)) : 0.0;
    const auto scaled = [&](double product, double scale) {
      return used && scale != 0.0 ? product * scales_[row] * scale : 0.0;
    };
    double* const own = factor_.next_row();
    for (std::size_t column = 0; column < row; ++column)
      own[column] = scaled(products(row)[column], scales_[column]);
    own[row] = 1.0 + ridge + (row < linear_ ? 0.0 : damping);
    if (!factor_.append()) return false;
    projection_[row] = scaled(products(unknowns_)[row], 1.0);
  }
  factor_.substitute_forward(projection_.data(), unknowns_);
  return true;
}

double NormalEquations::remaining(std::size_t count) const {
  double left = square(unknowns_);
  for (std::size_t index = 0; index < count; ++index)
    left -= projection_[index] * projection_[index];
  if (requirements_.empty()) return std::max(left, 0.0);
  std::vector<double> moved(projection_.data(), projection_.data() + count);
  return std::max(left, 0.0) + meet_requirements(count, moved);
}

const std::vector<double>& NormalEquations::solve(std::size_t count) {
  solution_.assign(projection_.data(), projection_.data() + count);
  if (!requirements_.empty()) meet_requirements(count, solution_);
  factor_.substitute_back(solution_.data(), count);
  for (std::size_t index = 0; index < count; ++index) solution_[index] *= scales_[index];
  return solution_;
}

NormalEquations::Gain NormalEquations::gain(const double* column_products, double ridge) {
  solution_.resize(unknowns_);
  for (std::size_t index = 0; index < unknowns_; ++index) {
    solution_[index] = scales_[index] == 0.0 ? 0.0 : column_products[index] * scales_[index];
  }
  factor_.substitute_forward(solution_.data(), unknowns_);
  const double own = column_products[unknowns_ + 1];
  const double novelty = own - dot(solution_, solution_);
  if (!(novelty > ridge * own) || !std::isfinite(novelty)) return {0.0, 0.0};
  const double covariance = column_products[unknowns_] - dot(solution_, projection_);
  return {covariance * covariance / novelty, covariance / novelty};
}

}  // namespace legible
