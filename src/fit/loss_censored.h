#ifndef LEGIBLE_FIT_LOSS_CENSORED_H
#define LEGIBLE_FIT_LOSS_CENSORED_H

#include <algorithm>
#include <cmath>

#include "fit/loss.h"

namespace legible {

// The standard normal distribution between two limits, either of which may be infinite.
class NormalRange {
 public:
  NormalRange(double low, double high) {
    // The lower tail keeps its digits.
    const double side = low + high > 0 ? -1.0 : 1.0;
    const double near = std::max(side * low, side * high);
    const double far = std::min(side * low, side * high);
    const double log_near = log_below(near);
    log_chance =
        log_near + (std::isinf(far) ? 0.0 : std::log(-std::expm1(log_below(far) - log_near)));
    for (const auto& [limit, sign] : {std::pair{near, 1.0}, std::pair{far, -1.0}}) {
      if (std::isinf(limit)) continue;
      const double density = sign * std::exp(log_density(limit) - log_chance);
      mean -= side * density;
      stretch += limit * density;
      stretch_bend += limit * limit * limit * density;
    }
  }

  double log_chance;
  double mean = 0.0;
  // The slope of the log chance as both limits are multiplied by a number near 1, and its curvature
  // less the square of that slope.
  double stretch = 0.0;
  double stretch_bend = 0.0;

 private:
  static double log_density(double z) { return -z * z / 2 - 0.9189385332046728; }
  static double log_below(double z) {
    if (z > -35) return std::log(std::erfc(-z * 0.7071067811865476) / 2);
    return log_density(z) - std::log(-z) + std::log1p((3 / (z * z) - 1) / (z * z));
  }
};

// Normal errors in a measurement, or under relative error in its logarithm, where some rows are
// known only to lie between limits. The response has the lower and the upper limits, and the
// outcome is a finite value within them. Without a response every row is exact.
template <typename T>
class Censored final : public Loss<T> {
 public:
  Censored(const Family& family, const Dataset<T>& data)
      : Loss<T>(data),
        is_relative_(family.traits.is_relative),
        log_width_(is_relative_ ? 0.0 : std::log(family.theta / data.outcome_view.scale)) {
    for (std::size_t row = 0; !data.response.empty() && row < padded(data.rows); ++row) {
      const auto from_outcome = [&](double limit) {
        const double value = data.outcome_view.of(limit);
        const double outcome = data.outcome.data()[row];
        return is_relative_ ? std::log(std::max(value / outcome, 0.0)) : value - outcome;
      };
      const double low = data.response[0][row];
      const double high = data.response[1][row];
      if (low < high) ranges_.push_back({row, from_outcome(low), from_outcome(high)});
    }
  }

  // The likelihood is concave in one over the scale.
  void profile(const typename Loss<T>::Predictions& predictions) override {
    constexpr int kMostRounds = 30;
    const T* const roots = this->data().root_weights.data();
    misses_.make_room(padded(this->data().rows));
    double weight = 0.0;
    double squares = 0.0;
    this->for_each_block(predictions.first, predictions.end, [&](auto& arena, std::size_t first) {
      const Block<T> miss = misses(arena.column(predictions.values + first), first).values;
      arena.write(misses_.data() + first, Op::kAdd, miss, miss.constant(0.0));
      weight += arena.dot(roots + first, roots + first);
      squares += miss.squared().total(arena.column(roots + first));
    });
    if (!predictions.is_near || !std::isfinite(sd_)) sd_ = std::sqrt(squares / weight) + kLeastSd;
    const auto begin = first_range(predictions.first);
    const auto end = first_range(predictions.end);
    for (auto range = begin; range != end; ++range) {
      weight -= std::pow(roots[range->row], 2);
      squares -= std::pow(roots[range->row] * misses_.data()[range->row], 2);
    }
    squares = std::max(squares, 0.0);
    for (int round = 0; round < kMostRounds; ++round) {
      double slope = weight - squares / (sd_ * sd_);
      double curvature = weight + squares / (sd_ * sd_) + this->kEpsilon;
      for (auto range = begin; range != end; ++range) {
        const NormalRange own = standardised(*range, misses_.data()[range->row]);
        const double row_weight = std::pow(roots[range->row], 2);
        slope += row_weight * own.stretch;
        curvature += row_weight * (own.stretch_bend + own.stretch * own.stretch);
      }
      const double step = std::clamp(slope / curvature, -0.75, 3.0);
      sd_ = std::max(sd_ / (1 + step), kLeastSd);
      if (!(step * step > (std::is_same_v<T, float> ? 3e-3 : 1e-3 * predictions.smoothing))) break;
    }
  }

  std::vector<double> parameters() const override { return {sd_}; }

  // A censored row counts as if its chance were a density over the family's `theta`, so that the
  // error is in the outcome's units squared.
  typename Loss<T>::Working at(Block<T> predictor, std::size_t first) const override {
    BlockArena<T>& arena = predictor.arena();
    const Misses miss = misses(predictor, first);
    T* const loss = arena.take();
    T* const root = arena.take();
    T* const residual = arena.take();
    arena.write(loss, Op::kAdd, (miss.values * (1 / sd_)).squared(),
                arena.constant(2 * std::log(sd_)));
    arena.write(root, Op::kAdd, miss.slopes, arena.constant(0.0));
    arena.write(residual, Op::kAdd, miss.values, arena.constant(0.0));
    const auto end = first_range(first + arena.rows());
    for (auto range = first_range(first); range != end; ++range) {
      const std::size_t row = range->row - first;
      const NormalRange own = standardised(*range, residual[row]);
      const double curvature = std::clamp(own.stretch + own.mean * own.mean, this->kEpsilon, 1.0);
      loss[row] = static_cast<T>(2 * (log_width_ - own.log_chance));
      root[row] *= static_cast<T>(std::sqrt(curvature));
      residual[row] = static_cast<T>(sd_ * own.mean / std::sqrt(curvature));
    }
    return {arena.column(loss), arena.column(root), arena.column(residual)};
  }

  typename Loss<T>::Error error(double mean_loss) const override {
    const double variance = std::exp(mean_loss - 1.0);
    return {variance, variance / (sd_ * sd_)};
  }

 private:
  // Below this share of the outcome, the logarithm goes on as a line.
  static constexpr double kLeastShare = 1e-4;
  static constexpr double kLeastSd = std::numeric_limits<T>::epsilon();

  // A censored row, with its limits counted from its outcome.
  struct Range {
    std::size_t row;
    double low;
    double high;
  };
  // How far the outcome is above the prediction, and how fast the predictor closes that.
  struct Misses {
    Block<T> values;
    Block<T> slopes;
  };

  Misses misses(Block<T> predictor, std::size_t first) const {
    const Block<T> outcome = this->outcome_beside(predictor, first);
    if (!is_relative_) return {outcome - predictor, predictor.constant(1.0)};
    const Block<T> share = predictor / outcome;
    const Block<T> kept = share.at_least(kLeastShare);
    return {(kept - share) * (1 / kLeastShare) - kept.log(), 1.0 / (kept * outcome)};
  }

  NormalRange standardised(const Range& range, double miss) const {
    return {(range.low + miss) / sd_, (range.high + miss) / sd_};
  }

  auto first_range(std::size_t row) const {
    return std::partition_point(ranges_.begin(), ranges_.end(),
                                [&](const Range& range) { return range.row < row; });
  }

  bool is_relative_;
  double log_width_;
  std::vector<Range> ranges_;
  AlignedBuffer<T> misses_;
  double sd_ = kUnfit;
};

}  // namespace legible

#endif
