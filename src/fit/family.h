#ifndef LEGIBLE_FIT_FAMILY_H
#define LEGIBLE_FIT_FAMILY_H

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace legible {

// The error of a formula that is not finite on every row.
constexpr double kUnfit = std::numeric_limits<double>::infinity();
// An error below this share of the null model's counts as none.
constexpr double kExactError = 1e-14;

// From the mean to the formula, as in glm().
enum class Link : std::uint8_t { kIdentity, kLog, kLogit, kProbit, kCloglog, kInverse, kSqrt };

// What the search must know of a loss, beside its values. Each loss in loss.cpp has its own.
struct LossTraits {
  bool is_squared = false;
  bool is_of_residual = false;   // It depends only on the outcome minus the mean.
  bool is_counted = false;       // The mean says how large the noise is.
  bool is_skewed = false;        // The likelihood is a gamma distribution's.
  bool is_relative = false;      // It compares the formula itself with the outcome, as a ratio.
  bool is_redescending = false;  // Far rows lose their pull.
  bool is_kinked = false;
  bool is_censored = false;  // The response has each row's limits.
  // Its own parameters absorb any constant. Fits keep an intercept, which centres their terms, and
  // finished formulas have none.
  bool has_own_level = false;
};

// The variance of the noise, as a multiple of what the family gives it.
enum class Dispersion : std::uint8_t { kFree, kAtLeastOne, kOne };

// How the outcome scatters about a formula. The default is least squares.
struct Family {
  // Nothing if no loss has that name.
  static std::optional<Family> named(std::string_view name);

  std::size_t loss = 0;  // Its place in the list in loss.cpp.
  LossTraits traits{true, true};
  Link link = Link::kIdentity;
  double quantile = 0.5;
  double theta = 1.0;  // Of the negative binomial, or the width that a censored row counts as.
  bool intercept = true;
  Dispersion dispersion = Dispersion::kFree;
  double trials = 1.0;  // In an average observation.
  // How many independent rows the weights add up to, or 0 if a row is one however heavy it is.
  double counted_rows = 0.0;

  bool is_least_squares() const { return traits.is_squared && link == Link::kIdentity; }
  // Whether Loss::profile() has anything to fit.
  bool has_own_parameters() const {
    return traits.is_redescending || traits.is_kinked || traits.is_censored || traits.has_own_level;
  }
  bool has_scale() const { return !traits.is_counted; }
  // Whether the loss depends only on the outcome minus the formula.
  bool is_additive() const { return traits.is_of_residual && link == Link::kIdentity; }
};

}  // namespace legible

#endif
