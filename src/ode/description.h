#ifndef LEGIBLE_ODE_DESCRIPTION_H
#define LEGIBLE_ODE_DESCRIPTION_H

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
  double of_number(double error) const { return score_.of_number(0.2, error); }
  // The whole message, if the system had this error on these pieces.
  double length(const Fit& fit, double error, const Pieces& pieces) const;
  // What its behaviour beyond the data adds: for blowing up soon after, and for letting a positive
  // state become negative. It is infinite if the user forbade that.
  double of_behaviour(const Fit& fit) const;

 private:
  const Data& data_;
  const Form& form_;
  Problem problem_;
  Score score_;
};

// Whether the state's rate is never negative where the state is 0, at probes far around the data.
bool stays_positive(const Data& data, const Form& form, const System& system, std::size_t state);

}  // namespace legible::ode

#endif
