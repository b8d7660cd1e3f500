#include "ode/starts.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "support/random.h"

namespace legible::ode {

namespace {

constexpr std::size_t kDrawsPerUnknown = 50;
constexpr std::size_t kMostOptima = 6;
constexpr int kMostRounds = 5;
constexpr int kStepsToOptimum = 40;

// A constant is mostly a rate, a size, or a rate per or times a size.
double draw_constant(const Data& data, Random& random) {
  const double size = random.pick(data.scales);
  const double power = random.chance(0.5)   ? 0.0
                       : random.chance(0.1) ? -2
                       : random.chance(0.5) ? 1
                                            : -1;
  const double rate = random.chance(0.7) ? 5 / data.mean_duration() : 1.0;
  return (random.chance(0.9) ? 1 : -1) * std::pow(size, power) * rate *
         std::exp(1.5 * random.bell());
}

// The unknowns are the system's numbers, and then the states' initial values.
void redraw(const Context& at, Fit& fit, std::size_t unknown, Random& random) {
  const Data& data = at.data;
  std::size_t index = 0;
  for_each_number(fit.system, [&](Number& number, Role role) {
    if (index++ != unknown) return;
    number.value = draw_constant(data, random);
    if (role != Role::kNamed) return;
    const Template::Named& named = at.form.named[unknown];
    if (!std::isnan(named.start) && random.chance(0.7))
      number.value = named.start * std::exp(random.bell());
    const auto [low, high] = named.limits;
    if (number.value > low && number.value < high) return;
    number.value = std::isfinite(high - low) ? random.uniform(low, high)
                   : std::isfinite(low)      ? low + std::abs(number.value)
                                             : high - std::abs(number.value);
  });
  if (unknown < index || data.is_measured[unknown - index]) return;
  const double value = random.pick(data.scales) * std::exp(0.7 + 1.5 * random.bell());
  for (const Piece& series : data.series)
    fit.path[series.first * data.states + unknown - index] = value;
}

Fit first_fit(const Context& at) {
  Fit fit{{}, at.data.interpolated_path()};
  for (const Template::Named& named : at.form.named) {
    const double start = std::isnan(named.start) ? 1.0 : named.start;
    fit.system.named.push_back({std::clamp(start, named.limits.low, named.limits.high)});
  }
  for (std::size_t hole = 0; hole < at.form.holes.size(); ++hole) {
    if (at.form.rates[at.form.holes[hole].state].size() > 1)
      fit.system.terms.emplace_back(Tree{fixed_constant(1.0)}, hole, 1.0);
  }
  return fit;
}

bool fit_equally(const Data& data, const Fit& first, const Fit& second) {
  return data.measurements * std::abs(std::log(first.error / second.error)) < 0.1 ||
         (first.is_exact() && second.is_exact());
}

bool is_other_value(const Number& first, const Number& second) {
  return std::abs(first.value - second.value) > 0.1 * std::abs(first.value);
}

double oddness(const Context& at, const Fit& fit) {
  Template pattern;
  pattern.named = at.form.named;
  Filling filling;
  for (const Number& number : fit.system.named) filling.named.push_back(number.value);
  double unmeasured = 1e-300;
  for (std::size_t cell = 0; cell < fit.path.size(); ++cell)
    unmeasured += at.data.is_measured[cell % at.data.states] ? 0.0 : std::abs(fit.path[cell]);
  return distance_from_starts(pattern, filling) + 0.1 * std::log(unmeasured);
}

// Fits each, and keeps the best `count` that could be integrated, in order.
void fit_each(const Context& at, const Pieces& pieces, std::vector<Fit>& fits, int steps,
              std::size_t count, bool are_blind, Workers& workers) {
  workers.for_each(fits.size(), at.cancellation, [&](std::size_t index, std::size_t /*worker*/) {
    Shooter shooter(at, fits[index].system);
    if (are_blind) shooter.refuse_stiff_starts();
    if (!shooter.improve(fits[index], pieces, steps)) fits[index].error = kUnfit;
  });
  std::stable_sort(fits.begin(), fits.end(),
                   [](const Fit& a, const Fit& b) { return a.error < b.error; });
  while (!fits.empty() && (fits.size() > count || fits.back().error == kUnfit)) fits.pop_back();
}

std::vector<Fit> distinct_optima(std::vector<Fit> fits) {
  std::vector<Fit> optima;
  for (Fit& fit : fits) {
    const auto is_same = [&](const Fit& other) {
      return std::equal(fit.system.named.begin(), fit.system.named.end(),
                        other.system.named.begin(), std::not_fn(is_other_value));
    };
    if (optima.size() < kMostOptima && std::none_of(optima.begin(), optima.end(), is_same))
      optima.push_back(std::move(fit));
  }
  return optima;
}

}  // namespace

std::vector<Fit> fit_template(const Context& at, const Pieces& pieces, std::vector<Fit> known,
                              std::uint64_t seed, Workers& workers) {
  const Data& data = at.data;
  const Fit first = first_fit(at);
  const std::size_t numbers = first.system.count_numbers();
  const std::size_t drawn =
      numbers + std::count(data.is_measured.begin(), data.is_measured.end(), false);
  Random random(seed, pieces.size());
  known.push_back(first);
  // Whatever the time limit, there is one fit.
  Shooter(at, first.system).measure(known.back(), pieces);
  double least = kUnfit;
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<Fit> draws;
    for (std::size_t batch = 0; batch < drawn && !at.cancellation.requested(); ++batch) {
      for (std::size_t draw = 0; draw < kDrawsPerUnknown / (round == 0 ? 1 : 4); ++draw) {
        // Later rounds vary the optima.
        const bool is_new = round == 0 || known.empty();
        Fit& fit = draws.emplace_back(is_new ? first : random.pick(known));
        fit.error = kUnfit;
        for (std::size_t unknown = 0; unknown < numbers + data.states; ++unknown) {
          if (is_new || unknown == batch || random.chance(0.3)) redraw(at, fit, unknown, random);
        }
      }
      fit_each(at, pieces, draws, 0, 4 + 3 * drawn, round == 0, workers);
    }
    // Two rates in a chain can often change places.
    for (std::size_t one = 0; round == 1 && !known.empty() && one < at.form.named.size(); ++one) {
      for (std::size_t other = 0; other < one; ++other) {
        std::vector<Number>& named = draws.emplace_back(known.front()).system.named;
        std::swap(named[one], named[other]);
      }
    }
    known.insert(known.end(), draws.begin(), draws.end());
    fit_each(at, pieces, known, kStepsToOptimum, SIZE_MAX, false, workers);
    known = distinct_optima(std::move(known));
    if (known.empty()) continue;
    if (drawn == 0 || data.measurements * std::log(least / known.front().error) < 0.1) break;
    least = known.front().error;
  }
  const auto equals_end = std::find_if(known.begin(), known.end(), [&](const Fit& fit) {
    return !fit_equally(data, fit, known.front());
  });
  std::stable_sort(known.begin(), equals_end,
                   [&](const Fit& a, const Fit& b) { return oddness(at, a) < oddness(at, b); });
  return known;
}

std::vector<bool> ambiguous_constants(const Data& data, const std::vector<Fit>& optima) {
  const std::vector<Number>& best = optima.front().system.named;
  std::vector<bool> ambiguous(best.size());
  for (const Fit& other : optima) {
    for (std::size_t index = 0; index < best.size(); ++index) {
      if (fit_equally(data, other, optima.front()) &&
          is_other_value(best[index], other.system.named[index])) {
        ambiguous[index] = true;
      }
    }
  }
  return ambiguous;
}

}  // namespace legible::ode
