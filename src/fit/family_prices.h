#ifndef LEGIBLE_FIT_FAMILY_PRICES_H
#define LEGIBLE_FIT_FAMILY_PRICES_H

#include <algorithm>
#include <cmath>

#include "fit/family.h"
#include "fit/prices.h"

namespace legible {

// Censored times hold no law, and most columns beside them were recorded because they matter. Among
// a hundred events even an effect that ranks patients well is barely significant, so a plain column
// costs little there. The more events, the less an effect of doubtful significance can matter, and
// the more a column costs. A curve or a product never gets cheaper.
inline Prices prices_for(const Family& family, double observations) {
  constexpr double kAnySum = 1.2;
  constexpr double kMostRebate = 1.4;
  constexpr double kFewEvents = 120.0;
  Prices prices;
  // A value that separates its group's classes needs no precision, and must not be free.
  if (family.dispersion == Dispersion::kOne || family.link == Link::kLogit ||
      family.link == Link::kProbit || family.link == Link::kCloglog) {
    prices.value_of_group = 1.6;
  }
  if (!family.traits.has_own_level || family.link != Link::kLog) return prices;
  const double rebate =
      std::clamp(kMostRebate - std::log(observations / kFewEvents), 0.0, kMostRebate);
  for (double* price : {&prices.product, &prices.curve, &prices.hinge, &prices.step}) {
    *price += std::max(rebate - prices.rebate, 0.0);
  }
  // A high power would stand in for a hinge.
  prices.power_beyond_cube *= 3;
  // Among very few events, chance gains are larger than the likelihood says.
  prices.any_sum = kAnySum + std::clamp(std::log(kFewEvents / observations), 0.0, kAnySum);
  prices.rebate = rebate;
  prices.shrunk_rebate *= 2;
  return prices;
}

}  // namespace legible

#endif
