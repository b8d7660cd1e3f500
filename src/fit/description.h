#ifndef LEGIBLE_FIT_DESCRIPTION_H
#define LEGIBLE_FIT_DESCRIPTION_H

#include "fit/problem.h"
#include "fit/sensitivity.h"

namespace legible {

// The length, in nats, of a message that gives a formula and then the outcome, less that of the
// outcome about a constant. The shortest is the best supported. Errors are shares of the null
// model's.
class Description {
 public:
  explicit Description(const Problem& problem);

  // The outcome, given the formula.
  double of_data(double error) const;
  // Its change for a unit of error.
  double slope(double error) const;
  // The error to describe. `optimism` is the leave-one-out error over the error.
  static double guarded(double error, double optimism);
  // The choice of operators and variables, without the values of fitted numbers.
  double of_structure(const TermSum& sum) const;
  // The part of that which the search was free to choose: all but the price of one linear term.
  double freedom_of(const TermSum& sum) const;
  // A fitted number, to the precision that the data needs. `stake` is as in Sensitivity.
  double of_number(double stake, double error) const;
  // The units of this many numbers. A law has few constants of nature, so each is a surprise.
  static double of_units(int numbers);
  // This many fitted numbers, guessed from the error alone.
  double of_numbers(std::size_t count, double error) const;
  // The share of the rows' evidence that counts.
  double discount() const { return discount_; }
  // Straying from the outcome's range near the rows, by this many of its widths.
  double of_excursion(double widths) const;

  // The whole, guessed from the error alone.
  double roughly(const TermSum& sum, double error) const;

 private:
  double of_tree(const Tree& nodes, std::size_t root, int nesting) const;

  double rows_;
  double discount_;
  double per_variable_;
  bool has_scale_;
  bool is_gamma_;
  bool may_be_overdispersed_;
  double null_deviance_;  // Of one observation.
};

}  // namespace legible

#endif
