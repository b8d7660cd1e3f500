#include "fit/fitter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace legible {

namespace {

constexpr double kRoughSmoothing = 0.03;
constexpr double kFinestSmoothing = 1e-9;
// On more rows, finding those that lie exactly on a kink is slow, and gains next to nothing.
constexpr std::size_t kMostRowsForExactKink = 20000;
constexpr double kSmoothingOfManyRows = 1e-5;
constexpr double kNegligibleNats = 1e-3;
constexpr int kRoundsBeyondSteps = 3;
constexpr int kMostHalvings = 4;
// Few enough that the many steps of a loss stay in the fastest cache.
constexpr std::size_t kLossBlockRows = 128;
static_assert(kLossBlockRows <= BlockArena<float>::kMostRows);
// Student's loss is two thirds as curved as the parabola above it.
constexpr double kRobustStride = 1.5;
constexpr double kGainOfShortStep = 1.25;  // As a multiple of what was expected.
constexpr double kLeastCurvature = 0.25;   // As a share of the working problem's.
constexpr int kMostPins = 4;
// A bound on what all later rounds gain, as a multiple of what this one predicts.
constexpr double kGainOfLaterRounds = 1.5;

// Sets the numbers of `out` to a point on the line through those of two fits of one formula.
void interpolate(const TermSum& from, const TermSum& to, double share, TermSum& out) {
  const auto along = [&](double a, double b) { return a + share * (b - a); };
  out.intercept = along(from.intercept, to.intercept);
  for (std::size_t term = 0; term < out.terms.size(); ++term) {
    out.terms[term].coefficient = along(from.terms[term].coefficient, to.terms[term].coefficient);
  }
  for (std::size_t node = 0; node < out.nodes.size(); ++node) {
    out.nodes[node].value = along(from.nodes[node].value, to.nodes[node].value);
  }
}

}  // namespace

template <typename T>
Fitter<T>::Fitter(const Dataset<T>& data, const Target& target, std::size_t block_rows)
    : data_(data),
      target_(target),
      tuner_(data, block_rows),
      evaluator_(data, kLossBlockRows),
      arena_(kernels_of(data)),
      smoothing_(std::is_same_v<T, float> ? kRoughSmoothing : 1e-4) {
  if (target.shapes != nullptr) {
    pins_ = std::make_unique<Pins<T>>(*target.shapes, data, target.view);
    tuner_.respect(*pins_);
  }
  if (target.family.is_least_squares()) return;
  loss_ = make_loss(target.family, data);
  for (AlignedBuffer<T>* buffer : {&predictor_, &root_weights_, &working_target_}) {
    buffer->make_room(padded(data.rows));
  }
}

template <typename T>
template <typename Visit>
void Fitter<T>::for_each_block(std::size_t rows, const Visit& visit) {
  rows = padded(std::min(rows, data_.rows));
  for (std::size_t first = 0; first < rows; first += evaluator_.block_rows()) {
    const std::size_t count = std::min(evaluator_.block_rows(), rows - first);
    arena_.start(count);
    visit(first, count,
          [&](const AlignedBuffer<T>& all) { return arena_.column(all.data() + first); });
  }
}

template <typename T>
void Fitter<T>::predict(const TermSum& sum, std::size_t rows) {
  evaluator_.load(sum.nodes);
  for_each_block(rows, [&](std::size_t first, std::size_t count, const auto& block) {
    evaluator_.forward(first, count);
    T* const predictor = predictor_.data() + first;
    arena_.write(predictor, Op::kAdd, block(data_.offset), arena_.constant(sum.intercept));
    for (const TermSum::Term& term : sum.terms) {
      arena_.add_scaled(predictor, term.coefficient, evaluator_.values(term.root));
    }
  });
}

template <typename T>
double Fitter<T>::weight_of(std::size_t rows) {
  const auto [known, is_new] = weights_.try_emplace(rows, 0.0);
  if (!is_new) return known->second;
  double weight = 0.0;
  for_each_block(rows, [&](std::size_t first, std::size_t /*count*/, const auto& /*block*/) {
    weight += arena_.dot(data_.root_weights.data() + first, data_.root_weights.data() + first);
  });
  return known->second = weight;
}

template <typename T>
void Fitter<T>::profile(std::size_t rows, bool is_near) {
  loss_->profile({predictor_.data(), 0, padded(std::min(rows, data_.rows)), smoothing_, is_near});
}

// Writes the working problem at the stored predictor.
template <typename T>
typename Fitter<T>::Assessment Fitter<T>::pose(std::size_t rows, AlignedBuffer<T>& root_weights,
                                               AlignedBuffer<T>& target) {
  const double weight = weight_of(rows);
  double loss = 0.0;
  double squares = 0.0;
  for_each_block(rows, [&](std::size_t first, std::size_t /*count*/, const auto& block) {
    T* const residual = arena_.take();
    loss += loss_->pose(block(predictor_), first, root_weights.data() + first, residual);
    arena_.write(target.data() + first, Op::kAdd,
                 block(root_weights) * (block(predictor_) - block(data_.offset)),
                 arena_.column(residual));
    squares += arena_.dot(residual, residual);
  });
  tuner_.set_target(
      {root_weights.data(), target.data(), weight, !target_.family.traits.is_relative});
  const auto [error, rate] = loss_->error(loss / weight);
  if (!std::isfinite(error + squares)) return {kUnfit, 0.0, 0.0};
  return {std::max(error, 0.0) / target_.null_error, rate / target_.null_error, squares / weight};
}

template <typename T>
typename Fitter<T>::Assessment Fitter<T>::assess(const TermSum& sum, std::size_t rows,
                                                 bool is_near) {
  predict(sum, rows);
  profile(rows, is_near);
  return pose(rows, root_weights_, working_target_);
}

// A loss of residuals alone starts from the null model, whose weights already discount wild values.
// So does one that has no guess, as it sets its own level.
template <typename T>
void Fitter<T>::pose_first_fit() {
  for_each_block(data_.rows, [&](std::size_t first, std::size_t count, const auto& block) {
    const Block<T> guess = target_.family.is_additive() || target_.family.traits.has_own_level
                               ? block(data_.offset) + target_.null_intercept
                               : loss_->first_guess(block(data_.outcome));
    std::copy_n(guess.values().data, count, predictor_.data() + first);
  });
  first_root_weights_.make_room(padded(data_.rows));
  first_target_.make_room(padded(data_.rows));
  const double smoothing = std::exchange(smoothing_, 1.0);
  profile(data_.rows, false);
  pose(data_.rows, first_root_weights_, first_target_);
  smoothing_ = smoothing;
  // Rows that have no first guess, such as zeros under a logarithm, sit the first fit out.
  for (std::size_t row = 0; row < padded(data_.rows); ++row) {
    if (std::isfinite(first_root_weights_.data()[row] + first_target_.data()[row])) continue;
    first_root_weights_.data()[row] = first_target_.data()[row] = 0;
  }
  has_first_fit_ = true;
}

template <typename T>
typename Fitter<T>::Result Fitter<T>::fit_first(TermSum& sum, const Effort& effort) {
  if (!has_first_fit_) pose_first_fit();
  // The share of the weight that lies in these rows is about their share of the rows.
  const double weight =
      std::min(1.0, static_cast<double>(effort.rows) / static_cast<double>(data_.rows));
  tuner_.set_target({first_root_weights_.data(), first_target_.data(), weight,
                     !target_.family.traits.is_relative});
  const double bound = loss_->first_fit_bound() / target_.null_error;
  Effort first = effort;
  first.useless_above = bound > 0 ? effort.useless_above / bound : kUnfit;
  if (bound == 0) first.steps = 0;
  const Result result = tuner_.tune(sum, first);
  if (!std::isfinite(result.error)) return result;
  return {result.error * bound, result.predicted * bound};
}

// A first fit can leave the family's range, as with a negative mean count.
template <typename T>
typename Fitter<T>::Assessment Fitter<T>::retreat_to_null(TermSum& sum, std::size_t rows) {
  Assessment now{kUnfit, 0.0, 0.0};
  for (int tries = 0; tries < kMostHalvings && !std::isfinite(now.error); ++tries) {
    sum.intercept += 0.7 * (target_.null_intercept - sum.intercept);
    for (TermSum::Term& term : sum.terms) term.coefficient *= 0.3;
    now = assess(sum, rows);
  }
  return now;
}

// `expected` is the gain that the working problem predicted. Shortens a step that made things
// worse. Under a parabola that lies above the loss, steps are too short, so there polishing
// lengthens them.
template <typename T>
typename Fitter<T>::Assessment Fitter<T>::search_line(TermSum& sum, const Assessment& before,
                                                      double expected, const Effort& effort) {
  after_ = sum;
  const auto move_to = [&](double share) {
    interpolate(before_, after_, share, sum);
    return assess(sum, effort.rows, true);
  };
  const bool may_lengthen = target_.family.is_additive() && !std::is_same_v<T, float>;
  if (may_lengthen && target_.family.traits.is_redescending) {
    const Assessment further = move_to(kRobustStride);
    if (before.error - further.error >= std::max(expected, 0.0)) return further;
    sum = after_;
  }
  Assessment now = assess(sum, effort.rows, true);
  // Near the optimum the error changes by less than its own rounding.
  const double worst = before.error * (1.0 + 8.0 * std::numeric_limits<T>::epsilon());
  // A loss's own parameters take up part of a step, so it is too short. On a parabola, the gain
  // tells by how much.
  if (target_.family.traits.has_own_level &&
      before.error - now.error > kGainOfShortStep * expected) {
    const Assessment further =
        move_to(1.0 / std::max(2.0 - (before.error - now.error) / expected, kLeastCurvature));
    return further.error < now.error ? further : move_to(1.0);
  }
  double share = 1.0;
  if (now.error < before.error && may_lengthen) {
    for (Assessment further = move_to(2.0); further.error < now.error;
         further = move_to(2 * share)) {
      now = further;
      share *= 2.0;
    }
    return move_to(share);
  }
  for (int halving = 0; halving < kMostHalvings && !(now.error <= worst); ++halving) {
    now = move_to(share *= 0.4);
  }
  return now.error <= worst ? now : move_to(0.0);
}

// A formula that leaves its bounds is fitted again, pinned to them where it left them furthest.
template <typename T>
typename Fitter<T>::Result Fitter<T>::fit(TermSum& sum, const Effort& effort) {
  Result result = fit_through_pins(sum, effort);
  if (pins_ == nullptr || !target_.shapes->is_bounded()) return result;
  Effort again = effort;
  again.warm = true;
  for (int pinned = 0; result.error < effort.useless_above && pins_->pin_excess(sum); ++pinned) {
    result = pinned < kMostPins ? fit_through_pins(sum, again) : Result{kUnfit, kUnfit};
  }
  pins_->release();
  return result;
}

// A line search would turn this step down, since it may raise the loss.
template <typename T>
typename Fitter<T>::Assessment Fitter<T>::return_to_pins(TermSum& sum, std::size_t rows) {
  const bool is_met = std::isfinite(tuner_.tune(sum, {rows, 0, 0.0, kUnfit, true}).error);
  return is_met ? assess(sum, rows) : Assessment{kUnfit, 0.0, 0.0};
}

template <typename T>
typename Fitter<T>::Result Fitter<T>::fit_through_pins(TermSum& sum, const Effort& effort) {
  sum.has_intercept = sum.has_intercept && target_.family.intercept;
  if (loss_ == nullptr) return tuner_.tune(sum, effort);
  if (!sum.has_intercept) sum.intercept = 0.0;

  Assessment now = effort.warm ? assess(sum, effort.rows) : Assessment{kUnfit, 0.0, 0.0};
  if (!std::isfinite(now.error)) {
    const Result first = fit_first(sum, effort);
    if (!(first.error < effort.useless_above)) return first;
    now = assess(sum, effort.rows);
    if (!std::isfinite(now.error) && sum.has_intercept) now = retreat_to_null(sum, effort.rows);
  }
  const bool is_pinned = pins_ != nullptr && !pins_->empty();
  if (is_pinned && std::isfinite(now.error)) now = return_to_pins(sum, effort.rows);
  Effort step{effort.rows,   std::min(effort.steps, 1), effort.tolerance, kUnfit, true,
              effort.damping};
  const int rounds = effort.tolerance > 0 ? effort.steps + kRoundsBeyondSteps : 50 + effort.steps;
  for (int round = 0; round < rounds && std::isfinite(now.error); ++round) {
    before_ = sum;
    const double gain_rate = kGainOfLaterRounds * now.rate;
    step.useless_above = now.squares - (now.error - effort.useless_above) / gain_rate;
    const Result working = tuner_.tune(sum, step);
    if (!std::isfinite(working.error) || working.predicted > step.useless_above) {
      sum = before_;
      return {now.error, now.error - std::max(0.0, now.rate * (now.squares - working.predicted))};
    }
    // The search takes a small gain on trust, since it scores the formulas that it keeps again.
    const double expected = now.rate * (now.squares - working.error);
    if (std::is_same_v<T, float> && !is_pinned && expected <= effort.tolerance * now.error) {
      now.error -= std::max(expected, 0.0);
      break;
    }
    const Assessment next = search_line(sum, now, expected, effort);
    const double gain = now.error - next.error;
    now = next;
    if (gain <= effort.tolerance * now.error) break;
  }
  if (is_pinned && std::isfinite(now.error)) now = return_to_pins(sum, effort.rows);
  return {now.error, now.error};
}

template <typename T>
double Fitter<T>::fit_fully(TermSum& sum, bool warm, int steps) {
  if (loss_ == nullptr) {
    fit(sum, {data_.rows, steps, 1e-12, kUnfit, warm});
    fit(sum, {data_.rows, 0, 0.0, kUnfit, true});
    return error_of(sum, data_.rows);
  }
  const double usual = smoothing_;
  const bool is_kinked = target_.family.traits.is_kinked;
  const bool is_rough = is_kinked && data_.rows > kMostRowsForExactKink;
  const double finest = is_rough ? kSmoothingOfManyRows : kFinestSmoothing;
  const double tolerance = is_rough ? kNegligibleNats / static_cast<double>(data_.rows) : 0.0;
  for (smoothing_ = is_kinked ? 1e-2 : usual; smoothing_ >= finest; smoothing_ *= 1e-2) {
    fit(sum, {data_.rows, steps, tolerance, kUnfit, std::exchange(warm, true)});
    if (!is_kinked) break;
  }
  smoothing_ = usual;
  return error_of(sum, data_.rows);
}

template <typename T>
double Fitter<T>::error_of(const TermSum& sum, std::size_t rows) {
  return loss_ == nullptr ? tuner_.error_of(sum, rows) : assess(sum, rows).error;
}

template <typename T>
double Fitter<T>::squared_error(const TermSum& sum) {
  if (loss_ == nullptr) return tuner_.error_of(sum, data_.rows);
  predict(sum, data_.rows);
  double total = 0.0;
  for_each_block(data_.rows, [&](std::size_t /*first*/, std::size_t /*count*/, const auto& block) {
    const Block<T> residual = block(data_.outcome) - loss_->mean(block(predictor_));
    total += residual.squared().total(block(data_.root_weights));
  });
  return std::isfinite(total) ? total : kUnfit;
}

template <typename T>
Tuner<T>& Fitter<T>::approximate(const TermSum& sum, std::size_t rows) {
  if (loss_ == nullptr) return tuner_;
  // The curvature of a kinked loss comes from the density of the rows near the kink.
  const bool is_kinked = target_.family.traits.is_kinked;
  const double usual = std::exchange(smoothing_, is_kinked ? 0.5 : smoothing_);
  rate_ = assess(sum, rows).rate;
  smoothing_ = usual;
  return tuner_;
}

template class Fitter<float>;
template class Fitter<double>;

}  // namespace legible
