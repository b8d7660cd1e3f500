#ifndef LEGIBLE_FIT_POLISHER_H
#define LEGIBLE_FIT_POLISHER_H

#include <cstddef>
#include <vector>

#include "admit/gate.h"
#include "fit/fitter.h"
#include "fit/problem.h"
#include "support/cancellation.h"

namespace legible {

// Finishes a formula in double precision: tunes it to convergence, converts it to core units,
// and rounds constants and drops terms where that costs no accuracy. Each worker owns one.
class Polisher {
 public:
  // Both data sets hold the problem's sample; `core_data` has the outcome in its own units.
  Polisher(const Problem& problem, const Dataset<double>& search_data,
           const Dataset<double>& core_data, Cancellation& hurry);

  // In a hurry it only converts the units and solves the coefficients.
  TermSum polish(const TermSum& found);

  // Rounds the coefficients of a formula in raw units. `fitter` holds all the training rows.
  static void round_coefficients(TermSum& sum, Fitter<double>& fitter, const Problem& problem);

 private:
  TermSum in_core_units(const TermSum& found);
  bool tidy(TermSum& sum) { return gate_.check_finished(sum) == Objection::kNone; }
  double refit(TermSum& sum, int steps);
  bool accept(TermSum trial, TermSum& sum, double allowed);
  void shrink_intercept(TermSum& sum, double allowed);
  void drop_terms(TermSum& sum, double allowed);
  void round_constants(TermSum& sum, double allowed);

  const Problem& problem_;
  Cancellation& hurry_;
  std::size_t rows_;
  Fitter<double> search_fitter_;
  Fitter<double> core_fitter_;
  Gate gate_;
};

}  // namespace legible

#endif
