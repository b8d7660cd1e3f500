#include "awe/moments.h"

#include <algorithm>
#include <cmath>

#include "awe/errors.h"

namespace legible::awe {

namespace {

// What a subtraction leaves below this share of the starting amount is rounding.
constexpr double kRounding = 1e-12;

double subtract_count(double count, double removed) {
  const double left = count - removed;
  if (left < -1e3 * kRounding * count) throw NeverLearnt();
  return left > kRounding * count ? left : 0.0;
}

// `slack` is the error in a sum of squares that earlier rounding can explain.
void remove_moments(double* stats, const double* removed, double slack) {
  const double count = subtract_count(stats[kCount], removed[kCount]);
  const double shift = removed[kMean] - stats[kMean];
  if (count == 0.0) {
    const double mismatch = std::abs(stats[kSquares] - removed[kSquares]);
    if (mismatch + shift * shift * stats[kCount] > slack) throw NeverLearnt();
    std::fill_n(stats, kRegressionWidth, 0.0);
    return;
  }
  const double share = removed[kCount] / count;
  const double squares =
      stats[kSquares] - removed[kSquares] - shift * shift * stats[kCount] * share;
  if (!(squares >= -slack)) throw NeverLearnt();
  stats[kSquares] = std::max(squares, 0.0);
  stats[kMean] -= shift * share;
  stats[kCount] = count;
}

}  // namespace

std::vector<double> total_stats(const Target& target) {
  std::vector<double> stats(target.outcome.width(), 0.0);
  const std::size_t rows = target.weights.size();
  if (!target.outcome.regression()) {
    for (std::size_t i = 0; i < rows; ++i) stats[target.labels[i] - 1] += target.weights[i];
  } else if (rows > 0) {
    const double shift = target.responses[0];
    for (std::size_t i = 0; i < rows; ++i) {
      add_offset(stats.data(), target.responses[i] - shift, target.weights[i]);
    }
    offsets_to_moments(stats.data(), shift);
  }
  return stats;
}

void validate_stats(Span<double> stats, Outcome outcome) {
  bool valid = true;
  if (outcome.regression()) {
    for (std::size_t at = 0; at + kRegressionWidth <= stats.size(); at += kRegressionWidth) {
      const double* const cell = &stats[at];
      valid &= cell[kCount] >= 0.0 && cell[kSquares] >= 0.0 &&
               std::isfinite(cell[kCount] + cell[kMean] + cell[kSquares]);
    }
  } else {
    for (const double count : stats) valid &= count >= 0.0 && std::isfinite(count);
  }
  require(valid, "a count is negative or not finite");
}

StatsChange::StatsChange(Outcome outcome, const double* root, bool remove)
    : outcome_(outcome), remove_(remove) {
  if (outcome.regression()) {
    slack_ = 1e-7 * root[kSquares] + 1e-20 * root[kCount] * root[kMean] * root[kMean];
  }
}

void StatsChange::apply(double* stats, const double* by) const {
  if (!outcome_.regression()) {
    for (std::size_t k = 0; k < outcome_.classes; ++k) {
      stats[k] = remove_ ? subtract_count(stats[k], by[k]) : stats[k] + by[k];
    }
  } else if (remove_) {
    remove_moments(stats, by, slack_);
  } else {
    add_moments(stats, by);
  }
}

}  // namespace legible::awe
