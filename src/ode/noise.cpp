#include "ode/noise.h"

#include <algorithm>
#include <array>
#include <utility>

namespace legible::ode {

namespace {

// As shares of a state's scale.
constexpr std::array kFloors = {0.001, 0.003, 0.01, 0.03, 0.1, 0.3};
// In nats: for leaving constant noise, and for a floor that matters.
constexpr double kRelativePrice = 2.0;
constexpr double kFloorPrice = 1.0;

double spread_at(double value, double floor) {
  return std::isinf(floor) ? 1.0 : std::hypot(value, floor);
}

// A series' first value is left out if it is met exactly, as a given one is.
double noise_nats(const Data& data, const std::vector<double>& path, std::size_t state,
                  double floor) {
  double count = 0.0;
  double squares = 0.0;
  double logs = 0.0;
  for (std::size_t cell = state; cell < path.size(); cell += data.states) {
    const double residual = data.measured[cell] - path[cell];
    if (std::isnan(residual) || residual == 0.0) continue;
    const double spread = spread_at(path[cell], floor);
    ++count;
    squares += (residual / spread) * (residual / spread);
    logs += std::log(spread);
  }
  return count == 0 ? 0.0 : count / 2 * std::log(squares / count) + logs;
}

}  // namespace

Noise::Noise(const Data& data, const std::vector<double>& path, std::vector<double> its_floors)
    : floors(std::move(its_floors)), root_weights(path.size()), totals(data.states) {
  for (std::size_t state = 0; state < data.states; ++state) {
    std::vector<WeightedRow> cells;
    double weight = 0.0;
    for (std::size_t cell = state; cell < path.size(); cell += data.states) {
      if (std::isnan(data.measured[cell])) continue;
      root_weights[cell] = 1.0 / spread_at(path[cell], floors[state]);
      cells.push_back({static_cast<std::uint32_t>(cell), root_weights[cell] * root_weights[cell]});
      weight += cells.back().weight;
    }
    if (!cells.empty())
      totals[state] = weight * std::pow(summarise({data.measured.data()}, cells).sd, 2);
  }
}

Noise neutral_noise(const Data& data, const std::vector<NoiseKind>& kinds) {
  std::vector<double> floors(data.states);
  for (std::size_t state = 0; state < data.states; ++state)
    floors[state] = kinds[state] == NoiseKind::kConstant ? HUGE_VAL : data.scales[state] / 2;
  return {data, data.interpolated_path(), floors};
}

Noise likeliest_noise(const Data& data, const std::vector<NoiseKind>& kinds,
                      const std::vector<double>& path) {
  std::vector<double> floors(data.states, HUGE_VAL);
  for (std::size_t state = 0; state < data.states; ++state) {
    if (kinds[state] == NoiseKind::kConstant || !data.is_measured[state]) continue;
    double least = kinds[state] == NoiseKind::kAuto
                       ? noise_nats(data, path, state, HUGE_VAL) - kRelativePrice
                       : HUGE_VAL;
    for (const double share : kFloors) {
      const double floor = share * data.scales[state];
      const double nats =
          noise_nats(data, path, state, floor) + (share > kFloors.front() ? kFloorPrice : 0.0);
      if (nats < least) {
        least = nats;
        floors[state] = floor;
      }
    }
  }
  return {data, path, floors};
}

double serial_correlation(const Data& data, const Noise& noise, const std::vector<double>& path) {
  double pairs = 0.0;
  double total = 0.0;
  for (std::size_t state = 0; state < data.states; ++state) {
    double own_pairs = 0.0;
    double products = 0.0;
    double squares = 0.0;
    for (const Piece& series : data.series) {
      double previous = 0.0;
      for (std::size_t row = series.first; row < series.end; ++row) {
        const std::size_t cell = row * data.states + state;
        if (noise.root_weights[cell] == 0.0) continue;
        const double residual = noise.root_weights[cell] * (data.measured[cell] - path[cell]);
        own_pairs += previous == 0.0 ? 0 : 1;
        products += residual * std::exchange(previous, residual);
        squares += residual * residual;
      }
    }
    pairs += own_pairs;
    total += squares > 0 ? own_pairs * products / squares : 0.0;
  }
  return total > 2 * std::sqrt(pairs) ? total / pairs : 0.0;
}

}  // namespace legible::ode
