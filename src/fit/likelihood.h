#ifndef LEGIBLE_FIT_LIKELIHOOD_H
#define LEGIBLE_FIT_LIKELIHOOD_H

#include "fit/problem.h"

namespace legible {

// The outcome's negative log-likelihood in nats, less that of the null model, from a formula's
// error. Errors are shares of the null model's.
class Likelihood {
 public:
  explicit Likelihood(const Problem& problem);

  double nats(double error) const;
  // Its change for a unit of error.
  double slope(double error) const;
  // How many independent rows the data counts as.
  double rows() const { return rows_; }
  // The share of the rows' evidence that counts.
  double discount() const { return discount_; }

 private:
  // Of counts.
  double dispersion(double error) const;

  double rows_;
  double discount_;
  Dispersion dispersion_;
  bool is_skewed_;
  double null_deviance_;  // Of one observation.
};

}  // namespace legible

#endif
