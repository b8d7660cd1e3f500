#include "sums/constants.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "formula/printer.h"

namespace legible::sums {

namespace {

constexpr int kMostProbes = 24;
constexpr Interval kTunedExponents{0.15, 4.0};

// A pattern search, which needs no slope and so serves for steps too.
class ConstantSearch {
 public:
  ConstantSearch(const Design& design, const Solver& solver, const Sum& sum, const Factor& factor)
      : design_(design),
        solver_(solver),
        sum_(sum),
        factor_(factor),
        predictor_(design.predictors()[factor.predictor]),
        along_(solver.size()) {
    for (AlignedBuffer<double>* buffer : {&old_, &change_, &weighted_}) {
      buffer->make_room(design.rows());
    }
    add_up(sum, old_.data());
  }

  std::optional<Sum> run() {
    const bool is_knot = factor_.is_step() || factor_.is_kinked();
    double best = factor_.constant;
    double most = 0.0;
    double step = 1.0;
    const double finest = factor_.is_step() ? 1e-3 : is_knot ? 0.05 : 0.02;
    for (int probe = 0, failures = 0; probe < kMostProbes && std::abs(step) > finest; ++probe) {
      const double next = is_knot ? moved_by_rank(best, step) : moved(best, step);
      const double gain = next == best ? -kUnfit : nats_at(next);
      if (gain > most) {
        best = next;
        most = gain;
        failures = 1;
      } else if (++failures == 2) {
        step /= 2;
        failures = 0;
      } else {
        step = -step;
      }
    }
    if (is_knot) best = rounded(best, most);
    return best == factor_.constant ? std::nullopt : with_constant(best);
  }

 private:
  // The part of the predictor that the terms with the factor make.
  void add_up(const Sum& sum, double* out) const {
    std::fill_n(out, design_.rows(), 0.0);
    for (std::size_t term = 0; term < sum.terms.size(); ++term) {
      if (!sum_.terms[term].has(factor_)) continue;
      design_.kernels().add_scaled(out, sum.coefficients[term], sum.terms[term].values->data(),
                                   design_.rows());
    }
  }

  double moved(double constant, double step) const {
    if (factor_.basis == Basis::kShifted || factor_.basis == Basis::kParabola) {
      return constant + step * predictor_.sd / 2;
    }
    if (factor_.basis != Basis::kPower) {
      // Further out, the curve is a line or a step in disguise.
      const std::vector<double>& values = predictor_.distinct;
      const double width = values.back() - values.front();
      const double gap = values[1] - values.front();
      const double next = constant * std::exp(step);
      const double length = factor_.basis == Basis::kDecay ? 1 / next : next;
      return length > 3 * width || length < gap / 2 ? constant : next;
    }
    const double size = std::abs(constant) * std::exp(step / 3);
    return std::copysign(std::clamp(size, kTunedExponents.low, kTunedExponents.high), constant);
  }

  std::ptrdiff_t rank_of(double value) const {
    const std::vector<double>& values = predictor_.distinct;
    return factor_.basis == Basis::kBelow
               ? std::lower_bound(values.begin(), values.end(), value) - values.begin()
               : std::upper_bound(values.begin(), values.end(), value) - values.begin() - 1;
  }

  double moved_by_rank(double constant, double step) const {
    const auto count = static_cast<std::ptrdiff_t>(predictor_.distinct.size());
    // A knot near an end would only set a few rows apart.
    const std::ptrdiff_t ends = std::max<std::ptrdiff_t>(count / 40, factor_.is_kinked() ? 1 : 0);
    const double stride = step * std::max(1.0, static_cast<double>(count) / 24);
    const std::ptrdiff_t rank = rank_of(constant) + std::lround(stride);
    const bool stays = std::lround(stride) == 0 || rank < ends || rank >= count - ends;
    return stays ? constant : predictor_.distinct[static_cast<std::size_t>(rank)];
  }

  // A threshold may also lie anywhere in the gap that it divides.
  double rounded(double constant, double gain) {
    const std::vector<double>& values = predictor_.distinct;
    const std::ptrdiff_t beyond = rank_of(constant) + (factor_.basis == Basis::kBelow ? -1 : 1);
    const bool has_gap = beyond >= 0 && beyond < static_cast<std::ptrdiff_t>(values.size());
    const double middle =
        has_gap ? constant / 2 + values[static_cast<std::size_t>(beyond)] / 2 : constant;
    double last = kUnfit;
    for (int digits = 0; digits < 15; ++digits) {
      for (const double near : {constant, middle}) {
        const double round = digits == 0 ? 0.0 : round_to_digits(near, digits);
        if (round == constant) return constant;
        const bool is_outside = round <= values.front() || round >= values.back();
        if (round == std::exchange(last, round) || (is_outside && factor_.is_kinked()) ||
            std::abs(round - constant) > predictor_.sd / 2) {
          continue;
        }
        const bool is_among_few = predictor_.offsets.empty() && rank_of(round) != rank_of(constant);
        if (!is_among_few && nats_at(round) >= gain - kNatsForRounding) return round;
      }
    }
    return constant;
  }

  std::optional<Sum> with_constant(double constant) const {
    return replaced(design_, sum_, factor_, design_.with_constant(factor_, constant));
  }

  // The gain if the new terms take the place of the old, scaled to resemble them, and the other
  // coefficients adjust.
  double nats_at(double constant) {
    const std::optional<Sum> trial = with_constant(constant);
    if (!trial) return -kUnfit;
    const Kernels<double>& kernels = design_.kernels();
    const std::size_t rows = design_.rows();
    double* const change = change_.data();
    add_up(*trial, change);
    kernels.weigh(weighted_.data(), {old_.data()}, 0.0, solver_.root_weights(), rows);
    std::array<double, 3> moments{};
    kernels.moments(moments.data(), {change}, 0.0, solver_.root_weights(), weighted_.data(), rows);
    const double total = design_.dot(solver_.root_weights(), solver_.root_weights());
    const double mean = design_.problem().spec.family.intercept ? moments[0] / total : 0.0;
    const double scale =
        (moments[2] - mean * design_.dot(weighted_.data(), solver_.root_weights())) /
        (moments[1] - mean * moments[0]);
    for (std::size_t row = 0; row < rows; ++row)
      change[row] = scale * change[row] - old_.data()[row];
    const Projection moved = solver_.project(change, weighted_.data(), along_.data());
    const double gain = solver_.nats(2 * moved.with_residual - moved.novelty);
    return std::isfinite(gain) ? gain : -kUnfit;
  }

  const Design& design_;
  const Solver& solver_;
  const Sum& sum_;
  const Factor& factor_;
  const Predictor& predictor_;
  AlignedBuffer<double> old_;
  AlignedBuffer<double> change_;
  AlignedBuffer<double> weighted_;
  std::vector<double> along_;
};

}  // namespace

std::optional<Sum> replaced(const Design& design, Sum sum, const Factor& old, const Factor& other) {
  for (Term& term : sum.terms) {
    const auto found = std::find_if(term.factors.begin(), term.factors.end(),
                                    [&](const Factor& one) { return one.hash == old.hash; });
    if (found == term.factors.end()) continue;
    term = term.without(static_cast<std::size_t>(found - term.factors.begin())).times(other);
    if (!design.evaluate(term)) return std::nullopt;
  }
  return sum;
}

std::optional<Sum> retuned(const Design& design, const Solver& solver, const Sum& sum,
                           const Factor& factor) {
  if (factor.is_tunable()) return ConstantSearch(design, solver, sum, factor).run();
  constexpr std::array<std::pair<Basis, double>, 4> kPowers = {{{Basis::kLinear, 1.0},
                                                                {Basis::kSquare, 2.0},
                                                                {Basis::kRoot, 0.5},
                                                                {Basis::kReciprocal, -1.0}}};
  for (const auto& [basis, exponent] : kPowers) {
    if (basis != factor.basis) continue;
    const std::vector<Offer>& offers = design.predictors()[factor.predictor].offers;
    const auto is_power = [](const Offer& offer) { return offer.factor.basis == Basis::kPower; };
    if (std::none_of(offers.begin(), offers.end(), is_power)) break;
    Factor power = factor;
    power.basis = Basis::kPower;
    power.constant = exponent;
    return ConstantSearch(design, solver, sum, power).run();
  }
  return std::nullopt;
}

}  // namespace legible::sums
