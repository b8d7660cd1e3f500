#include "fit/likelihood.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

// Smaller errors are rounding.
constexpr double kLeastError = 1e-24;
// With its likeliest shape, a gamma likelihood goes nearly as a normal one of variance d * (6 + d),
// for a mean deviance d.
constexpr double kSkew = 6.0;
// A dispersion is estimated as if this many more rows scattered as their family says. Otherwise a
// few large counts could be put down to any dispersion, however wild.
constexpr double kPriorRows = 10.0;

}  // namespace

Likelihood::Likelihood(const Problem& problem)
    : rows_(std::min(problem.spec.observations,
                     std::sqrt(problem.spec.observations * problem.spec.prices.rows_in_full))),
      discount_(rows_ / problem.spec.observations),
      dispersion_(problem.spec.family.dispersion),
      is_skewed_(problem.spec.family.traits.is_skewed),
      null_deviance_(problem.target.null_error * problem.spec.family.trials) {}

double Likelihood::dispersion(double error) const {
  return (rows_ * error * null_deviance_ + kPriorRows) / (rows_ + kPriorRows);
}

// Counts that scatter more than their family allows get a scale, as in a quasi-likelihood.
double Likelihood::nats(double error) const {
  if (dispersion_ == Dispersion::kFree) {
    const double skew =
        is_skewed_ ? (kSkew + error * null_deviance_) / (kSkew + null_deviance_) : 1;
    return rows_ / 2 * std::log(std::max(error, kLeastError) * skew);
  }
  if (dispersion_ == Dispersion::kOne) return rows_ / 2 * null_deviance_ * (error - 1.0);
  const auto per_row = [](double value) { return value > 1.0 ? 1.0 + std::log(value) : value; };
  return (rows_ + kPriorRows) / 2 * (per_row(dispersion(error)) - per_row(dispersion(1.0)));
}

double Likelihood::slope(double error) const {
  if (dispersion_ == Dispersion::kFree) {
    const double skew = is_skewed_ ? null_deviance_ / (kSkew + error * null_deviance_) : 0.0;
    return rows_ / 2 * (1.0 / std::max(error, kLeastError) + skew);
  }
  const double excess = dispersion_ == Dispersion::kOne ? 1.0 : std::max(dispersion(error), 1.0);
  return rows_ / 2 * null_deviance_ / excess;
}

}  // namespace legible
