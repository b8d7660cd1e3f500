#include "ode/noise.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace legible::ode {

namespace {

// As shares of a state's scale.
constexpr std::array kFloors = {0.001, 0.003, 0.01, 0.03, 0.1, 0.3};
// In nats: for leaving constant noise, and for a floor that matters.
constexpr double kRelativePrice = 2.0;
constexpr double kFloorPrice = 1.0;
constexpr double kCorrelationPrice = 2.0;
constexpr int kCorrelationsTried = 50;
// However smooth the residuals, this many of them count, and this share.
constexpr double kRowsInFull = 100.0;
constexpr double kLeastEvidence = 0.1;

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

// One state's weighted residuals. Replicates have no order, so they are merged into one.
struct Residuals {
  std::vector<std::vector<double>> by_series;  // None is empty.
  double count = 0.0;                          // This and the squares are from before the merging.
  double squares = 0.0;
};

Residuals residuals_of(const Data& data, const Noise& noise, const std::vector<double>& path,
                       std::size_t state) {
  Residuals out;
  for (const Piece& series : data.series) {
    std::vector<double> values;
    double sum = 0.0;
    double count = 0.0;
    for (std::size_t row = series.first; row < series.end; ++row) {
      const std::size_t cell = row * data.states + state;
      if (noise.root_weights[cell] > 0) {
        const double residual = noise.root_weights[cell] * (data.measured[cell] - path[cell]);
        sum += residual;
        ++count;
        out.squares += residual * residual;
      }
      if (count == 0 || (row + 1 < series.end && data.times[row + 1] == data.times[row])) continue;
      values.push_back(std::exchange(sum, 0.0) / std::sqrt(count));
      out.count += std::exchange(count, 0.0);
    }
    if (!values.empty()) out.by_series.push_back(std::move(values));
  }
  return out;
}

// Also what it gains in nats, by the exact likelihood. Both are 0 if it is not worth its price.
std::pair<double, double> likeliest_correlation(const Residuals& residuals) {
  double products = 0.0;
  double inner_squares = 0.0;
  for (const std::vector<double>& values : residuals.by_series) {
    products += std::inner_product(values.begin() + 1, values.end(), values.begin(), 0.0);
    inner_squares += std::inner_product(values.begin(), values.end(), values.begin(), 0.0) -
                     values.front() * values.front() - values.back() * values.back();
  }
  std::pair best{0.0, 0.0};
  for (int step = 1; step <= kCorrelationsTried; ++step) {
    const double correlation = 1 - std::pow(0.85, step);
    const double fall = correlation * (2 * products - correlation * inner_squares);
    const double gain = static_cast<double>(residuals.by_series.size()) / 2 *
                            std::log1p(-correlation * correlation) -
                        residuals.count / 2 * std::log1p(-fall / residuals.squares) -
                        kCorrelationPrice;
    if (gain > best.second) best = {correlation, gain};
  }
  return best;
}

class PooledCorrelation {
 public:
  void add(const std::vector<std::vector<double>>& by_series) {
    double pairs = 0.0;
    double products = 0.0;
    double squares = 0.0;
    for (const std::vector<double>& values : by_series) {
      pairs += static_cast<double>(values.size() - 1);
      products += std::inner_product(values.begin() + 1, values.end(), values.begin(), 0.0);
      squares += std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    }
    pairs_ += pairs;
    total_ += squares > 0 ? pairs * products / squares : 0.0;
  }
  double value() const { return total_ > 2 * std::sqrt(pairs_) ? total_ / pairs_ : 0.0; }
  double independent_share() const { return (1 - value()) / (1 + value()); }

 private:
  double pairs_ = 0.0;
  double total_ = 0.0;
};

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
  for (std::size_t state = 0; state < data.states; ++state) {
    std::vector<double> values = data.filled[state];
    std::sort(values.begin(), values.end());
    // Noise that was large beside the small values would have made some negative.
    const double small = values.front() > 0 ? 10 * values[values.size() / 10] : HUGE_VAL;
    const double scale = data.scales[state];
    floors[state] = kinds[state] == NoiseKind::kConstant
                        ? HUGE_VAL
                        : std::clamp(small, kFloors.front() * scale, scale / 2);
  }
  return {data, data.interpolated_path(), floors};
}

Noise likeliest_noise(const Data& data, const std::vector<NoiseKind>& kinds,
                      const std::vector<double>& path) {
  std::vector<double> floors(data.states, HUGE_VAL);
  std::vector<double> gains(data.states);  // Of relative noise, where there is a choice.
  for (std::size_t state = 0; state < data.states; ++state) {
    if (kinds[state] == NoiseKind::kConstant || !data.is_measured[state]) continue;
    double least = HUGE_VAL;
    for (const double share : kFloors) {
      const double floor = share * data.scales[state];
      const double nats =
          noise_nats(data, path, state, floor) + (share > kFloors.front() ? kFloorPrice : 0.0);
      if (nats < least) {
        least = nats;
        floors[state] = floor;
      }
    }
    if (kinds[state] == NoiseKind::kAuto)
      gains[state] = noise_nats(data, path, state, HUGE_VAL) - least;
  }
  // States that were measured together mostly have one kind, so an exception has a price.
  const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
  const double needed = total > kRelativePrice ? -kRelativePrice : kRelativePrice;
  for (std::size_t state = 0; state < data.states; ++state) {
    if (kinds[state] == NoiseKind::kAuto && !(gains[state] > needed)) floors[state] = HUGE_VAL;
  }
  return {data, path, floors};
}

Autoregression autoregression_of(const Data& data, const Noise& noise,
                                 const std::vector<double>& path) {
  PooledCorrelation of_residuals;
  PooledCorrelation of_innovations;
  double gain = 0.0;
  for (std::size_t state = 0; state < data.states; ++state) {
    Residuals residuals = residuals_of(data, noise, path, state);
    if (!(residuals.squares > kExactShare * noise.totals[state])) continue;
    of_residuals.add(residuals.by_series);
    const auto [correlation, own_gain] = likeliest_correlation(residuals);
    gain += own_gain;
    for (std::vector<double>& values : residuals.by_series) {
      for (std::size_t place = values.size(); place-- > 1;)
        values[place] -= correlation * values[place - 1];
      values.front() *= std::sqrt(1 - correlation * correlation);
    }
    of_innovations.add(residuals.by_series);
  }
  // Correlation shows a missing cause, which more rows would only let further terms mimic.
  const double evidence =
      std::min(of_innovations.independent_share(),
               std::max(of_residuals.independent_share(), kRowsInFull / data.measurements));
  return {of_residuals.value(), std::exp(-2 * gain / data.measurements),
          std::max(evidence, kLeastEvidence)};
}

}  // namespace legible::ode
