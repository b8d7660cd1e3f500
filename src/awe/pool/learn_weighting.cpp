#include "awe/pool/learn_weighting.h"

#include <algorithm>
#include <cmath>

#include "support/cholesky.h"

namespace legible::awe {

namespace {

// The squared error at some powers, with Gauss and Newton's quadratic model of it.
struct QuadraticModel {
  double error = 0.0;
  std::vector<double> descent = std::vector<double>(kTraits, 0.0);
  std::vector<double> curvature = std::vector<double>(std::size_t{kTraits} * kTraits, 0.0);
};

QuadraticModel linearise(const HeldOut& held, const Sample& sample, const Traits& powers,
                         Job& job) {
  const std::size_t stride = sample.outcome().dimensions();
  QuadraticModel current;
  std::vector<double> weights;
  job.stop_if_asked();
  for (const HeldOut::Row& row : held.rows) {
    share_out(row, powers, weights);
    const double row_weight = sample.weight(row.row);
    for (std::size_t k = 0; k < sample.outcome().free_dimensions(); ++k) {
      double mean = 0.0;
      for (std::size_t m = 0; m < weights.size(); ++m)
        mean += weights[m] * row.means[m * stride + k];
      Traits slopes{};
      for (std::size_t m = 0; m < weights.size(); ++m) {
        const double pull = weights[m] * (row.means[m * stride + k] - mean);
        for (std::size_t t = 0; t < kTraits; ++t) slopes[t] += pull * row.matches[m].traits[t];
      }
      const double miss = sample.target(row.row, k) - mean;
      current.error += row_weight * miss * miss;
      for (std::size_t t = 0; t < kTraits; ++t) {
        current.descent[t] += row_weight * miss * slopes[t];
        for (std::size_t u = 0; u <= t; ++u) {
          current.curvature[t * kTraits + u] += row_weight * slopes[t] * slopes[u];
        }
      }
    }
  }
  return current;
}

}  // namespace

Traits learn_powers(const HeldOut& held, const Sample& sample, Job& job) {
  constexpr Traits kUsualForNumbers = {-1.3, -0.3, -0.3, 0.3, 0.1, 0.0, -0.4, 0.0, 0.0};
  constexpr Traits kUsualForClasses = {-0.8, -0.2, -0.4, 0.7, 0.2, 0.0, -0.1, 0.0, 0.0};
  const Traits usual = sample.outcome().regression() ? kUsualForNumbers : kUsualForClasses;
  constexpr double kPrior = 4.0;
  constexpr int kMostSteps = 8;
  double rows = 0.0;
  for (const HeldOut::Row& row : held.rows) rows += sample.weight(row.row);
  Traits powers = usual;
  QuadraticModel current = linearise(held, sample, powers, job);
  if (!(current.error > 1e-12 * rows)) return powers;
  const double prior = kPrior * current.error / rows;
  const auto penalty = [&](const Traits& at) {
    double squares = 0.0;
    for (std::size_t t = 0; t < kTraits; ++t) squares += (at[t] - usual[t]) * (at[t] - usual[t]);
    return prior * squares;
  };
  double damping = 1.0;
  for (int step = 0; step < kMostSteps; ++step) {
    QuadraticModel model = current;
    for (std::size_t t = 0; t < kTraits; ++t) {
      model.curvature[t * kTraits + t] += prior;
      model.descent[t] -= prior * (powers[t] - usual[t]);
    }
    const std::vector<double> move = Cholesky(model.curvature, kTraits).solve(model.descent);
    if (move.empty()) break;
    Traits tried = powers;
    for (std::size_t t = 0; t < kTraits; ++t) tried[t] += damping * move[t];
    const QuadraticModel there = linearise(held, sample, tried, job);
    const double gain = current.error + penalty(powers) - there.error - penalty(tried);
    if (gain > 0.0) {
      powers = tried;
      current = there;
    } else {
      damping *= 0.4;
    }
    if (std::abs(gain) < 5e-4 * current.error) break;
  }
  return powers;
}

void share_out(const HeldOut::Row& row, const Traits& powers, std::vector<double>& shares) {
  shares.clear();
  double total = 0.0;
  for (const HeldOut::Match& match : row.matches)
    total += shares.emplace_back(match.votes * exp_of_powers(powers, match.traits));
  for (double& share : shares) share /= total;
}

}  // namespace legible::awe
