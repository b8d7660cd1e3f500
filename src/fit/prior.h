#ifndef LEGIBLE_FIT_PRIOR_H
#define LEGIBLE_FIT_PRIOR_H

#include <cmath>
#include <cstddef>

#include "fit/family.h"
#include "fit/prices.h"

namespace legible {

// Under the links of counts and classes, a term that separates the outcomes would have no finite
// coefficient. So each term's effect has a prior.
inline bool has_prior(const Family& family) {
  return (family.dispersion != Dispersion::kFree || family.traits.has_own_level) &&
         family.link != Link::kIdentity && family.link != Link::kSqrt;
}

// Student's t, whose heavy tails leave a strong effect alone. An infinite `width` is no prior.
class Prior {
 public:
  Prior(const Prices& prices, double width)
      : precision_(prices.ridge / (width * width)), tails_(prices.prior_tails) {}

  // Near zero.
  double precision() const { return precision_; }
  // Minus the log of the density, less that at zero.
  double nats(double effect) const { return tails_ / 2 * std::log1p(excess(effect)); }
  // The curvature of the parabola about zero that touches nats() from above.
  double ridge(double effect) const { return precision_ / (1.0 + excess(effect)); }

 private:
  double excess(double effect) const { return precision_ * effect * effect / tails_; }

  double precision_;
  double tails_;
};

// The size of a term's typical departure from its mean, where it departs: 1 for a rare indicator.
// An effect is that times the term's coefficient.
inline double typical_departure(const double* values, const double* root_weights,
                                std::size_t rows) {
  double total = 0.0;
  double mean = 0.0;
  for (std::size_t row = 0; row < rows; ++row) {
    total += root_weights[row] * root_weights[row];
    mean += root_weights[row] * root_weights[row] * values[row];
  }
  mean /= total;
  double first = 0.0;
  double second = 0.0;
  for (std::size_t row = 0; row < rows; ++row) {
    const double size = std::abs(values[row] - mean);
    first += root_weights[row] * root_weights[row] * size;
    second += root_weights[row] * root_weights[row] * size * size;
  }
  return first > 0 ? second / first : 0.0;
}

}  // namespace legible

#endif
