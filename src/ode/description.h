#ifndef LEGIBLE_ODE_DESCRIPTION_H
#define LEGIBLE_ODE_DESCRIPTION_H

#include <algorithm>
#include <vector>

#include "fit/score.h"
#include "ode/shooting.h"

namespace legible::ode {

// The one score, applied to a system: each term is spelt out once, however many equations use it.
class Description {
 public:
  // `evidence` is the share of the measurements that count as independent.
  Description(const Data& data, const Form& form, Specification spec, double evidence = 1.0);

  double rows() const { return score_.likelihood().rows(); }
  double of_misses(double error) const { return score_.likelihood().nats(error); }
  double of_term(const Tree& shape) const;
  double of_further_use() const { return problem_.spec.prices.term; }
  // A number costs more if the paths depend on it finely, as when terms nearly cancel.
  double of_number(double error, double importance = 0.0) const {
    return score_.of_number(std::max(importance, 0.2), error);
  }
  // The whole message, if the system had this error on these pieces.
  double length(const Fit& fit, double error, const Pieces& pieces) const;

 private:
  const Data& data_;
  double evidence_;
  Problem problem_;
  Score score_;
};

}  // namespace legible::ode

#endif
