#ifndef LEGIBLE_SEARCH_INDIVIDUAL_H
#define LEGIBLE_SEARCH_INDIVIDUAL_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "fit/family.h"
#include "formula/complexity.h"
#include "formula/template.h"

namespace legible {

// How many nested samples of the rows a candidate can be screened on.
constexpr std::size_t kMostScreens = 2;

struct Individual {
  Filling model;                // On the search scale.
  double error = kUnfit;        // A share of the null model's.
  double description = kUnfit;  // As Score::estimate() gives it.
  double complexity = 0.0;
  Features features;
  int numbers_with_units = 0;
  std::uint64_t structure = 0;  // Equal for formulas that differ only in their constants.
  std::array<double, kMostScreens> screen_errors{};

  // The one hole of a plain formula.
  TermSum& sum() { return model.holes.front(); }
  const TermSum& sum() const { return model.holes.front(); }
};

}  // namespace legible

#endif
