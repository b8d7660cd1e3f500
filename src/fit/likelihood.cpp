#include "fit/likelihood.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

// Beyond this many rows the evidence counts as their geometric mean with it. Otherwise a gain too
// small to matter would pay for any formula, however long.
constexpr double kRowsInFull = 1000.0;
// Smaller errors are rounding.
constexpr double kLeastError = 1e-24;
// With its likeliest shape, a gamma likelihood goes nearly as a normal one of variance d * (6 + d),
// for a mean deviance d.
constexpr double kSkew = 6.0;

}  // namespace

Likelihood::Likelihood(const Problem& problem)
    : rows_(
          std::min(problem.spec.observations, std::sqrt(problem.spec.observations * kRowsInFull))),
      discount_(rows_ / problem.spec.observations),
      has_scale_(problem.spec.family.has_scale()),
      is_gamma_(problem.spec.family.noise == Noise::kGamma ||
                problem.spec.family.noise == Noise::kRelative) {
  double weight = 0.0;
  bool is_binary = problem.spec.family.noise == Noise::kBinomial;
  for (const WeightedRow& row : problem.training.rows) {
    const double outcome = problem.training.outcome[row.index];
    weight += row.weight;
    is_binary = is_binary && (outcome == 0.0 || outcome == 1.0);
  }
  may_be_overdispersed_ = !is_binary;
  null_deviance_ = problem.target.null_error * weight / problem.spec.observations;
}

// Counts that scatter more than their family allows get a scale, as in a quasi-likelihood.
double Likelihood::nats(double error) const {
  if (has_scale_) {
    const double skew = is_gamma_ ? (kSkew + error * null_deviance_) / (kSkew + null_deviance_) : 1;
    return rows_ / 2 * std::log(std::max(error, kLeastError) * skew);
  }
  const auto per_row = [&](double deviance) {
    return may_be_overdispersed_ && deviance > 1.0 ? 1.0 + std::log(deviance) : deviance;
  };
  return rows_ / 2 * (per_row(error * null_deviance_) - per_row(null_deviance_));
}

double Likelihood::slope(double error) const {
  const bool is_scaled = has_scale_ || (may_be_overdispersed_ && error * null_deviance_ > 1.0);
  const double skew = is_gamma_ ? null_deviance_ / (kSkew + error * null_deviance_) : 0.0;
  return rows_ / 2 * (is_scaled ? 1.0 / std::max(error, kLeastError) + skew : null_deviance_);
}

}  // namespace legible
