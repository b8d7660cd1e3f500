#ifndef LEGIBLE_ADMIT_DIMENSION_H
#define LEGIBLE_ADMIT_DIMENSION_H

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace legible {

// A physical unit: the exponents of some base units, and last the logarithm of its size in them.
// Units multiply as these vectors add.
struct Unit {
  static constexpr std::size_t kBases = 7;
  static constexpr double kRounding = 1e-9;

  std::array<double, kBases + 1> parts{};

  double& log_size() { return parts.back(); }
  double log_size() const { return parts.back(); }
  // A pure number may still have a size, as a percentage or km / m does.
  bool is_pure() const {
    return std::all_of(parts.begin(), parts.end() - 1,
                       [](double part) { return std::abs(part) < kRounding; });
  }
  bool is_one() const { return is_pure() && std::abs(log_size()) < kRounding; }

  Unit power(double exponent) const {
    Unit raised = *this;
    for (double& part : raised.parts) part *= exponent;
    return raised;
  }
  Unit operator*(Unit other) const {
    for (std::size_t index = 0; index < parts.size(); ++index) other.parts[index] += parts[index];
    return other;
  }
  Unit operator/(const Unit& other) const { return *this * other.power(-1.0); }
};

// The units of a problem. It has none if `columns` is empty.
struct Units {
  std::vector<Unit> columns;
  Unit outcome;  // Of the linear predictor.
  bool has_template = false;
  // In a filled template, free constants whose `variable` is below this are named, and may repeat.
  std::size_t named = 0;

  bool any() const { return !columns.empty(); }
};

}  // namespace legible

#endif
