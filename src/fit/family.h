#ifndef LEGIBLE_FIT_FAMILY_H
#define LEGIBLE_FIT_FAMILY_H

#include <cstdint>
#include <limits>

namespace legible {

// The error of a formula that is not finite on every row.
constexpr double kUnfit = std::numeric_limits<double>::infinity();
// An error below this share of the null model's counts as none.
constexpr double kExactError = 1e-14;

enum class Noise : std::uint8_t {
  kGaussian,
  kBinomial,
  kPoisson,
  kGamma,
  kRelative,
  kRobust,
  kQuantile,
};

// From the mean to the formula, as in glm().
enum class Link : std::uint8_t { kIdentity, kLog, kLogit, kProbit, kCloglog, kInverse, kSqrt };

// How the outcome scatters about a formula.
struct Family {
  Noise noise = Noise::kGaussian;
  Link link = Link::kIdentity;
  double quantile = 0.5;
  bool intercept = true;

  bool is_least_squares() const { return noise == Noise::kGaussian && link == Link::kIdentity; }
  // Whether the likelihood has a scale to estimate.
  bool has_scale() const { return noise != Noise::kBinomial && noise != Noise::kPoisson; }
  // Whether the loss depends only on the outcome minus the formula.
  bool is_additive() const {
    return is_least_squares() || noise == Noise::kRobust || noise == Noise::kQuantile;
  }
};

}  // namespace legible

#endif
