#ifndef LEGIBLE_SEARCH_INDIVIDUAL_H
#define LEGIBLE_SEARCH_INDIVIDUAL_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "formula/term_sum.h"

namespace legible {

constexpr double kUnfit = std::numeric_limits<double>::infinity();

// An error below this share of the variance counts as none.
constexpr double kExactError = 1e-14;

// How many nested samples of the rows a candidate can be screened on.
constexpr std::size_t kMostScreens = 2;

struct Individual {
  TermSum model;          // In search units.
  double error = kUnfit;  // A share of the outcome's variance.
  double complexity = 0.0;
  int size = 0;
  std::uint64_t shape = 0;  // Equal for formulas that differ only in their constants.
  std::array<double, kMostScreens> screen_errors{};
};

}  // namespace legible

#endif
