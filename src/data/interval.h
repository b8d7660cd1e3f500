#ifndef LEGIBLE_DATA_INTERVAL_H
#define LEGIBLE_DATA_INTERVAL_H

#include <algorithm>
#include <cmath>
#include <limits>

namespace legible {

// Every number from `low` to `high`. An end that is not finite means that nothing is known.
struct Interval {
  double low;
  double high;

  double width() const { return high - low; }
  double middle() const { return low / 2 + high / 2; }
  bool holds(double value) const { return low <= value && value <= high; }
  bool is_finite() const { return std::isfinite(low) && std::isfinite(high); }
};

constexpr Interval kWholeLine{-std::numeric_limits<double>::infinity(),
                              std::numeric_limits<double>::infinity()};

inline Interval between(double first, double second) {
  return first <= second ? Interval{first, second} : Interval{second, first};
}

inline Interval hull(Interval x, Interval y) {
  return {std::min(x.low, y.low), std::max(x.high, y.high)};
}

}  // namespace legible

#endif
