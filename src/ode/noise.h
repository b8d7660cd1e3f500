#ifndef LEGIBLE_ODE_NOISE_H
#define LEGIBLE_ODE_NOISE_H

#include <cstdint>
#include <vector>

#include "ode/series.h"

namespace legible::ode {

// A smaller share of a state's variance is put down to rounding, ours or the data's.
constexpr double kExactShare = 1e-12;

enum class NoiseKind : std::uint8_t { kAuto, kConstant, kRelative };

// How the measurements scatter about a path. All systems are compared under the same weights.
struct Noise {
  // Relative noise is proportional to hypot(state, floor). The floor of constant noise is infinite.
  Noise(const Data& data, const std::vector<double>& path, std::vector<double> its_floors);

  std::vector<double> floors;
  std::vector<double> root_weights;  // For each measurement; 0 in the gaps.
  std::vector<double> totals;        // Each state's weighted sum of squares about its mean.
};

// Between the two kinds, for when there is no path yet.
Noise neutral_noise(const Data& data, const std::vector<NoiseKind>& kinds);
// The likeliest for each state, given the residuals from a path.
Noise likeliest_noise(const Data& data, const std::vector<NoiseKind>& kinds,
                      const std::vector<double>& path);

// Each state's residuals as a first-order autoregression, where that is worth its price.
// Correlations are pooled over the states, and are 0 if chance could explain them.
struct Autoregression {
  double correlation = 0.0;  // Of each residual with the next.
  double error_share = 1.0;  // The error of the innovations, price included, over the residuals'.
  double evidence = 1.0;     // The share of the innovations that should count in a choice.
};

Autoregression autoregression_of(const Data& data, const Noise& noise,
                                 const std::vector<double>& path);

}  // namespace legible::ode

#endif
