#include "fit/pins.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace legible {

namespace {

constexpr std::size_t kScattered = 64;
// A point that leaves some columns open is pinned at this many of their values.
constexpr std::size_t kCopiesOfOpenPoint = 8;
// A pin sits inside a bound by this share of the excess, so that a proof has something to work
// with.
constexpr double kClearance = 0.002;

}  // namespace

template <typename T>
Pins<T>::Pins(const Shapes& shapes, const Dataset<T>& data, View outcome)
    : shapes_(shapes), outcome_(outcome), block_(data, kRowMultiple), scattered_(data, kScattered) {
  for (const Shapes::Point& point : shapes.points) {
    const auto is_open = [](double coordinate) { return std::isnan(coordinate); };
    const bool open = std::any_of(point.at.begin(), point.at.end(), is_open);
    for (std::size_t copy = 0; copy < (open ? kCopiesOfOpenPoint : 1); ++copy) {
      Shapes::Point& pin = points_.emplace_back(Shapes::Point{point.at, outcome.of(point.value)});
      for (std::size_t column = 0; column < pin.at.size(); ++column) {
        if (is_open(pin.at[column]))
          pin.at[column] = scattered(2 * copy + 1, column, shapes.box[column]);
      }
    }
  }
  given_ = points_.size();
}

template <typename T>
bool Pins<T>::require(NormalEquations& equations, const TermSum& sum,
                      const std::vector<double>& shifts, const std::vector<std::uint8_t>& wanted) {
  constexpr double kRounding = std::is_same_v<T, float> ? 1e-4 : 1e-10;
  for (std::size_t first = 0; first < points_.size(); first += kRowMultiple) {
    const std::size_t count = std::min(kRowMultiple, points_.size() - first);
    block_.place(sum.nodes, false, [&](std::size_t site, std::size_t column) {
      return points_[first + std::min(site, count - 1)].at[column];
    });
    const std::vector<double>& values = block_.evaluate(sum);
    block_.differentiate(wanted);
    for (std::size_t site = 0; site < count; ++site) {
      if (!std::isfinite(values[site])) return false;
      row_.assign(1, 1.0);
      for (std::size_t term = 0; term < sum.terms.size(); ++term) {
        row_.push_back(block_.value(sum.terms[term].root, site) - shifts[term]);
      }
      for (std::size_t node = 0; node < sum.nodes.size(); ++node) {
        if (wanted[node] == 0 || !is_free(sum.nodes[node])) continue;
        // The slope of 0^n by n comes out as 0 times infinity.
        const double slope = block_.slope(node).values[site];
        row_.push_back(std::isfinite(slope) ? slope : 0.0);
      }
      const double aim = points_[first + site].value;
      row_.push_back(aim - values[site]);
      equations.require(row_, kRounding,
                        kRounding * (shapes_.spread / outcome_.scale + std::abs(aim)));
    }
  }
  return true;
}

// Moves one column at a time to where `sign` times the formula is greatest, on ever finer grids.
template <typename T>
double Pins<T>::climb(const TermSum& sum, double sign, std::vector<double>& at) {
  constexpr int kSweeps = std::is_same_v<T, float> ? 1 : 5;
  std::vector<std::size_t> columns;
  for (const Node& node : sum.nodes) {
    if (node.op == Op::kVariable) columns.push_back(block_.column_of(node));
  }
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  double best = columns.empty() ? sign * sum.intercept : kWholeLine.low;
  double window = 1.0;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (const std::size_t moving : columns) {
      const Interval range = shapes_.box[moving];
      const double start = at[moving];
      const double low = std::max(range.low, start - window * range.width());
      const double high = std::min(range.high, start + window * range.width());
      const auto along = [&](std::size_t site) {
        const double share = static_cast<double>(site) / (kRowMultiple - 2);
        return share > 1.0 ? start : (1.0 - share) * low + share * high;
      };
      block_.place(sum.nodes, false, [&](std::size_t site, std::size_t column) {
        return column == moving ? along(site) : at[column];
      });
      const std::vector<double>& values = block_.evaluate(sum);
      for (std::size_t site = 0; site < kRowMultiple; ++site) {
        if (!(sign * values[site] > best)) continue;
        best = sign * values[site];
        at[moving] = along(site);
      }
    }
    if (sweep > 0) window /= 8;
  }
  return best;
}

template <typename T>
std::optional<typename Pins<T>::Excess> Pins<T>::find_excess(const TermSum& sum) {
  const auto coordinate = [&](std::size_t site, std::size_t column) {
    return scattered(site, column, shapes_.box[column]);
  };
  scattered_.place(sum.nodes, true, coordinate);
  const std::vector<double>& values = scattered_.evaluate(sum);
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const double rounding = 16 * std::numeric_limits<T>::epsilon() *
                          std::max({std::abs(*least), std::abs(*most), std::abs(sum.intercept)});
  for (const double sign : {-1.0, 1.0}) {
    const auto worst = sign < 0 ? least : most;
    const double limit = sign * outcome_.of(sign < 0 ? shapes_.bounds.low : shapes_.bounds.high);
    if (!(sign * *worst + (*most - *least) >= limit)) continue;
    std::vector<double> at(shapes_.box.size());
    for (const Node& node : sum.nodes) {
      if (node.op != Op::kVariable) continue;
      const std::size_t column = block_.column_of(node);
      at[column] = coordinate(static_cast<std::size_t>(worst - values.begin()), column);
    }
    // Single precision cannot tell touching a bound from crossing it.
    const double excess = climb(sum, sign, at) - limit;
    if (!(excess > (std::is_same_v<T, float> ? rounding : 0.0))) continue;
    const double room = shapes_.bounds.width() / outcome_.scale;
    const double clearance = sum.terms.empty() ? 0.0 : kClearance * std::min(excess, room);
    return Excess{{std::move(at), sign * (limit - clearance - rounding)}, sign};
  }
  return std::nullopt;
}

template <typename T>
bool Pins<T>::pin_excess(const TermSum& sum) {
  const std::optional<Excess> excess = find_excess(sum);
  if (excess) points_.push_back(excess->point);
  return excess.has_value();
}

template class Pins<float>;
template class Pins<double>;

}  // namespace legible
