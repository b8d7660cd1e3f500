#include "search/tuned/start_values.h"

#include <algorithm>
#include <cmath>

#include "fit/report.h"
#include "search/tuned/seeder.h"

namespace legible {

namespace {

constexpr std::size_t kFrequenciesKept = 4;

// The angle's change for a unit of one variable, with another at `value` and the rest at 1.
double angular_frequency(const Template& pattern, std::size_t wave, std::size_t column,
                         std::size_t constant, double value) {
  std::vector<double> variables(pattern.columns + pattern.named.size() + pattern.holes.size(), 1.0);
  variables[constant] = value;
  const double before = value_at(pattern.tree, wave - 1, variables);
  variables[column] = 2.0;
  return std::abs(value_at(pattern.tree, wave - 1, variables) - before);
}

}  // namespace

// A wave fits only within a fraction of a cycle of its frequency, which chance seldom hits. The
// frequency is taken to be a power of the constant, which covers both rates and periods.
StartValues::StartValues(const Problem& problem, const SearchRows& rows)
    : pattern_(problem.pattern),
      rows_(rows),
      columns_(pattern_.columns_read()),
      frequencies_(pattern_.named.size()) {
  const Tree& tree = pattern_.tree;
  for (std::size_t wave = 0; wave < tree.size(); ++wave) {
    if (!is_periodic(tree[wave].op)) continue;
    for (const std::size_t column : columns_of({as_one_term(subtree_of(tree, wave))})) {
      if (column >= pattern_.columns || !problem.scaling.first_view(column)) continue;
      const std::size_t view = *problem.scaling.first_view(column);
      const std::vector<double> peaks = Seeder(rows.first_group(), problem.target, OpSet::all())
                                            .strongest_frequencies(view, kFrequenciesKept);
      for (std::size_t named = 0; named < frequencies_.size(); ++named) {
        const double at_one =
            angular_frequency(pattern_, wave, column, pattern_.columns + named, 1);
        const double power = std::log2(
            angular_frequency(pattern_, wave, column, pattern_.columns + named, 2) / at_one);
        if (!std::isfinite(power) || std::abs(power) < 0.1) continue;
        for (const double peak : peaks) {
          const double wanted = peak / problem.scaling.search_views()[view].scale;
          // The square or the size of a wave turns twice as often as the wave.
          for (const double share : {1.0, 1.0, 0.5})
            frequencies_[named].push_back(std::pow(share * wanted / at_one, 1 / power));
        }
      }
    }
  }
}

// A constant is most often a pure number, or on the scale of a column or of its reciprocal.
double StartValues::on_scale_of_data(Random& random) const {
  const SegmentedRows& some = *rows_.segments;
  const double* const column = random.chance(0.15)
                                   ? some.data.outcome.data()
                                   : some.data.columns[random.pick(columns_)].data();
  const auto cell = [&] { return column[random.below(some.segments.front().rows)]; };
  const std::size_t kind = random.below(6);
  if (kind < 2) return std::exp((kind == 0 ? 1.2 : 4.0) * random.bell());
  double value = cell();
  if (kind == 2) return value * (1.0 + 0.02 * random.bell());
  if (kind == 3) {
    value = std::abs(value - cell());
    return value * std::exp(1.5 * random.bell() - 1.0);
  }
  const double power = random.chance(0.7) ? 1.0 : 1.0 + static_cast<double>(random.below(3));
  return std::pow(std::abs(value), -power) * std::exp(1.5 * random.bell());
}

double StartValues::draw(std::size_t named, Random& random) const {
  const Interval limits = pattern_.named[named].limits;
  if (!frequencies_[named].empty() && random.chance(0.5))
    return std::clamp(random.pick(frequencies_[named]), limits.low, limits.high);
  if (limits.is_finite() && random.chance(0.5)) return random.uniform(limits.low, limits.high);
  double value = on_scale_of_data(random);
  if (!std::isnormal(value)) value = 1.0;
  if (random.chance(0.2)) value = -value;
  if (value < limits.low) value = limits.low + std::abs(value);
  if (value > limits.high) value = limits.high - std::abs(value);
  return std::clamp(value, limits.low, limits.high);
}

}  // namespace legible
