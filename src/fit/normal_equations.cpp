#include "fit/normal_equations.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>

namespace legible {

namespace {

using Matrix = Eigen::Map<Eigen::MatrixXd>;
using Vector = Eigen::Map<Eigen::VectorXd>;

Eigen::Index extent(std::size_t count) { return static_cast<Eigen::Index>(count); }

Matrix as_matrix(std::vector<double>& values, std::size_t side) {
  return {values.data(), extent(side), extent(side)};
}

Vector as_vector(std::vector<double>& values) { return {values.data(), extent(values.size())}; }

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
  const Eigen::Map<const Eigen::MatrixXd> factor(factor_.data(), extent(unknowns_),
                                                 extent(unknowns_));
  std::vector<Eigen::VectorXd> basis;
  double added = 0.0;
  for (const Requirement& requirement : requirements_) {
    Eigen::VectorXd normal(extent(count));
    for (std::size_t index = 0; index < count; ++index) {
      normal[extent(index)] = requirement.equation[index] * scales_[index];
    }
    factor.topLeftCorner(extent(count), extent(count))
        .triangularView<Eigen::Lower>()
        .solveInPlace(normal);
    const double miss = requirement.equation.back() - normal.dot(as_vector(projection));
    const double whole = normal.norm();
    for (const Eigen::VectorXd& earlier : basis) normal -= earlier * earlier.dot(normal);
    const double novel = normal.norm();
    if (novel > requirement.rounding * whole) {
      basis.emplace_back(normal / novel);
      as_vector(projection) += basis.back() * (miss / novel);
      added += (miss / novel) * (miss / novel);
    } else if (!(std::abs(miss) <= requirement.slack)) {
      return std::numeric_limits<double>::infinity();
    }
  }
  return added;
}

bool NormalEquations::factorise(double ridge, double damping) {
  factor_.resize(unknowns_ * unknowns_);
  projection_.resize(unknowns_);
  for (std::size_t row = 0; row < unknowns_; ++row) {
    const bool used = scales_[row] != 0.0 && square(row) > 0.0 && std::isfinite(square(row));
    scales_[row] = used ? 1.0 / std::sqrt(square(row)) : 0.0;
    const auto scaled = [&](double product, double scale) {
      return used && scale != 0.0 ? product * scales_[row] * scale : 0.0;
    };
    for (std::size_t column = 0; column < row; ++column) {
      factor_[column * unknowns_ + row] = scaled(products(row)[column], scales_[column]);
    }
    factor_[row * (unknowns_ + 1)] = 1.0 + ridge + (row < linear_ ? 0.0 : damping);
    projection_[row] = scaled(products(unknowns_)[row], 1.0);
  }
  Matrix factor = as_matrix(factor_, unknowns_);
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> cholesky(factor);
  if (cholesky.info() != Eigen::Success) return false;
  Vector projection = as_vector(projection_);
  factor.triangularView<Eigen::Lower>().solveInPlace(projection);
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
  Vector solution = as_vector(solution_);
  as_matrix(factor_, unknowns_)
      .topLeftCorner(extent(count), extent(count))
      .transpose()
      .triangularView<Eigen::Upper>()
      .solveInPlace(solution);
  for (std::size_t index = 0; index < count; ++index) solution_[index] *= scales_[index];
  return solution_;
}

NormalEquations::Gain NormalEquations::gain(const double* column_products, double ridge) {
  solution_.resize(unknowns_);
  for (std::size_t index = 0; index < unknowns_; ++index) {
    solution_[index] = scales_[index] == 0.0 ? 0.0 : column_products[index] * scales_[index];
  }
  Vector explained = as_vector(solution_);
  as_matrix(factor_, unknowns_).triangularView<Eigen::Lower>().solveInPlace(explained);
  const double own = column_products[unknowns_ + 1];
  const double novelty = own - explained.squaredNorm();
  if (!(novelty > ridge * own) || !std::isfinite(novelty)) return {0.0, 0.0};
  const double covariance = column_products[unknowns_] - explained.dot(as_vector(projection_));
  return {covariance * covariance / novelty, covariance / novelty};
}

}  // namespace legible
