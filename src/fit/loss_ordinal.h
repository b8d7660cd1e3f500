#ifndef LEGIBLE_FIT_LOSS_ORDINAL_H
#define LEGIBLE_FIT_LOSS_ORDINAL_H

#include <algorithm>
#include <cmath>

#include "fit/loss.h"

namespace legible {

// Proportional odds: the chance of a class or a lower one is plogis(cut - predictor). The outcome
// numbers the classes from 0. A class between the cuts a and b has the chance
// plogis(b - x) * plogis(x - a) * (1 - exp(a - b)), whose factors lose no digits.
template <typename T>
class Ordinal final : public Loss<T> {
 public:
  Ordinal(const Family& /*family*/, const Dataset<T>& data) : Loss<T>(data) {
    const T* const outcome = data.outcome.data();
    classes_.assign(outcome, outcome + padded(data.rows));
    for (const std::uint8_t own : classes_) count_ = std::max<std::size_t>(count_, own + 1U);
    for (AlignedBuffer<T>* buffer : {&odds_, &below_, &above_, &widths_}) {
      buffer->make_room(padded(data.rows));
    }
  }

  void profile(const typename Loss<T>::Predictions& predictions) override {
    constexpr int kMostRounds = 50;
    const double spread = centre(predictions);
    if (!predictions.is_near || !std::all_of(cuts_.begin(), cuts_.end(), is_number)) start(spread);
    const double enough = std::is_same_v<T, float> ? 3e-3 : 1e-3 * predictions.smoothing;
    for (int round = 0; round < kMostRounds && improve(predictions) > enough; ++round) {
    }
    write_chances(predictions);
  }

  std::vector<double> parameters() const override {
    std::vector<double> cuts = cuts_;
    for (double& cut : cuts) cut += level_;
    return cuts;
  }

  typename Loss<T>::Working at(Block<T> predictor, std::size_t first) const override {
    const auto column = [&](const AlignedBuffer<T>& all) {
      return predictor.arena().column(all.data() + first);
    };
    const Block<T> below = column(below_);
    const Block<T> above = column(above_);
    const Block<T> slope = below - above;
    const Block<T> curvature = below * (1.0 - below) + above * (1.0 - above);
    // A row far on the wrong side would otherwise have a working residual without bound.
    const Block<T> root =
        curvature.with(Op::kMax, slope.squared() * 0.01).at_least(this->kTiny).sqrt();
    return {(below * above * column(widths_)).at_least(this->kTiny).log() * -2.0, root,
            slope / root};
  }

 private:
  // What the rows of one class add to the slope and the curvature at the cuts on either side.
  struct Totals {
    double upper_slope = 0.0;
    double upper_curvature = 0.0;
    double lower_slope = 0.0;
    double lower_curvature = 0.0;
  };
  // exp(-cut) for the cut above a class, and exp(cut) for the one below; 0 where there is none.
  struct Sides {
    T upper = 0;
    T lower = 0;
    T width = 1;
  };

  static bool is_number(double value) { return std::isfinite(value); }

  // Finds the classes' weights and each row's odds about the mean. Returns the predictor's
  // variance.
  double centre(const typename Loss<T>::Predictions& predictions) {
    const T* const roots = this->data().root_weights.data();
    const double origin = predictions.values[predictions.first];
    weights_.assign(count_, 0.0);
    std::array<double, 3> moments{};
    for (std::size_t row = predictions.first; row < predictions.end; ++row) {
      const double weight = roots[row] * roots[row];
      const double value = predictions.values[row] - origin;
      weights_[classes_[row]] += weight;
      moments = {moments[0] + weight, moments[1] + weight * value,
                 moments[2] + weight * value * value};
    }
    // A sample may lack a class, which then has no cut.
    present_.clear();
    for (std::size_t own = 0; own < count_; ++own) {
      if (weights_[own] > 0) present_.push_back(own);
    }
    cuts_.resize(present_.size() - 1, kUnfit);
    const double mean = moments[1] / moments[0];
    level_ = origin + mean;
    this->for_each_block(predictions.first, predictions.end, [&](auto& arena, std::size_t first) {
      const Block<T> value =
          (arena.column(predictions.values + first) - level_).at_least(-kFar).with(Op::kMin, kFar);
      arena.write(odds_.data() + first, Op::kExp, value, value);
    });
    return std::max(0.0, moments[2] / moments[0] - mean * mean);
  }

  // The cuts that would suit a normal predictor of this variance.
  void start(double variance) {
    double below = 0.0;
    for (std::size_t cut = 0; cut < cuts_.size(); ++cut) {
      below += weights_[present_[cut]];
      double above = 0.0;
      for (std::size_t own = cut + 1; own < present_.size(); ++own)
        above += weights_[present_[own]];
      cuts_[cut] = std::log(below / above) * std::sqrt(1.0 + 0.346 * std::min(variance, kFar));
    }
  }

  void set_sides() {
    sides_.assign(count_, {});
    for (std::size_t cut = 0; cut < cuts_.size(); ++cut) {
      const double value = std::clamp(cuts_[cut], -kFar, kFar);
      sides_[present_[cut]].upper = static_cast<T>(std::exp(-value));
      sides_[present_[cut + 1]].lower = static_cast<T>(std::exp(value));
      if (cut > 0)
        sides_[present_[cut]].width = static_cast<T>(-std::expm1(cuts_[cut - 1] - cuts_[cut]));
    }
  }

  // The chances of being below the row's upper cut, and above its lower one.
  std::pair<T, T> chances(std::size_t row) const {
    const Sides& own = sides_[classes_[row]];
    const T odds = odds_.data()[row];
    return {1 / (1 + own.upper * odds), odds / (odds + own.lower)};
  }

  // One step of Newton's method, whose equations are tridiagonal. Returns its size.
  double improve(const typename Loss<T>::Predictions& predictions) {
    set_sides();
    totals_.assign(count_, {});
    const T* const roots = this->data().root_weights.data();
    for (std::size_t row = predictions.first; row < predictions.end; ++row) {
      const auto [below, above] = chances(row);
      const T upper = roots[row] * roots[row] * (1 - below);
      const T lower = roots[row] * roots[row] * (1 - above);
      Totals& own = totals_[classes_[row]];
      own = {own.upper_slope + upper, own.upper_curvature + upper * below, own.lower_slope + lower,
             own.lower_curvature + lower * above};
    }
    const std::size_t count = cuts_.size();
    steps_.resize(count);
    diagonal_.resize(count);
    couplings_.assign(count, 0.0);
    for (std::size_t cut = 0; cut < count; ++cut) {
      const Totals& under = totals_[present_[cut]];
      const Totals& over = totals_[present_[cut + 1]];
      steps_[cut] = under.upper_slope - over.lower_slope;
      diagonal_[cut] = under.upper_curvature + over.lower_curvature + this->kTiny;
      if (cut == 0) continue;
      const double narrowness = 1 / std::expm1(cuts_[cut] - cuts_[cut - 1]);
      const double push = weights_[present_[cut]] * narrowness;
      couplings_[cut] = push * (1 + narrowness);
      steps_[cut - 1] -= push;
      diagonal_[cut - 1] += couplings_[cut];
      const double share = couplings_[cut] / diagonal_[cut - 1];
      steps_[cut] += push + share * steps_[cut - 1];
      diagonal_[cut] += couplings_[cut] * (1 - share);
    }
    // A step may move a cut by 2 at most, and close three quarters of a gap.
    double size = 0.0;
    double excess = 1.0;
    for (std::size_t cut = count; cut-- > 0;) {
      const bool is_last = cut + 1 == count;
      steps_[cut] =
          (steps_[cut] + (is_last ? 0.0 : couplings_[cut + 1] * steps_[cut + 1])) / diagonal_[cut];
      size = std::max(size, std::abs(steps_[cut]));
      if (is_last) continue;
      const double closed = (steps_[cut] - steps_[cut + 1]) / (cuts_[cut + 1] - cuts_[cut]);
      excess = std::max(excess, closed / 0.75);
    }
    excess = std::max(excess, size / 2);
    for (std::size_t cut = 0; cut < count; ++cut) cuts_[cut] += steps_[cut] / excess;
    // The method is quadratic, so this is about what the step leaves.
    return size * size;
  }

  void write_chances(const typename Loss<T>::Predictions& predictions) {
    set_sides();
    for (std::size_t row = predictions.first; row < predictions.end; ++row) {
      std::tie(below_.data()[row], above_.data()[row]) = chances(row);
      widths_.data()[row] = sides_[classes_[row]].width;
    }
  }

  // Log odds beyond this would overflow when they are multiplied.
  static constexpr double kFar = std::is_same_v<T, float> ? 40.0 : 300.0;

  std::vector<std::uint8_t> classes_;
  std::size_t count_ = 0;
  std::vector<double> weights_;       // Of each class.
  std::vector<std::size_t> present_;  // The classes that have weight.
  double level_ = 0.0;                // The mean of the predictor, from which the cuts are counted.
  std::vector<double> cuts_;
  std::vector<Sides> sides_;
  std::vector<Totals> totals_;
  std::vector<double> steps_;
  std::vector<double> diagonal_;
  std::vector<double> couplings_;
  AlignedBuffer<T> odds_;
  AlignedBuffer<T> below_;
  AlignedBuffer<T> above_;
  AlignedBuffer<T> widths_;
};

}  // namespace legible

#endif
