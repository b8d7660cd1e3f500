#ifndef LEGIBLE_FIT_SCORE_H
#define LEGIBLE_FIT_SCORE_H

#include <utility>
#include <vector>

#include "fit/likelihood.h"
#include "fit/plain.h"

namespace legible {

// With a smaller share of the error left, data more often holds one law than many separate effects.
constexpr double kNoisyError = 0.05;

// What the score needs to know of a fit. Errors are shares of the null model's.
struct Measurements {
  // A coefficient that has a prior.
  struct Effect {
    double size;  // See fit/prior.h.
    double importance;
  };

  double error = kUnfit;
  double optimism = 1.0;  // The leave-one-out error over the error.
  bool is_law = false;    // Whether it fits exactly, with few numbers.
  std::vector<Effect> effects;
  // For each other fitted number, the rise in the error without it. The intercept's is 1.
  std::vector<double> importances;
  std::size_t other_numbers = 0;  // Whose importance was not measured.
  // For each constant that differs by group, and each group: the rise in the error if its value
  // were off by the standard deviation of them all.
  std::vector<std::vector<double>> group_spreads;
  int numbers_with_units = 0;
  double excursion = 0.0;  // See admit/artefacts.h.
};

// The one score: the length in nats of a message that gives a formula and then the outcome, less
// that of the outcome about a constant. The shortest is the best supported.
class Score {
 public:
  explicit Score(const Problem& problem);

  const Likelihood& likelihood() const { return likelihood_; }
  // The formula's part of the message.
  double price(const TermSum& sum, const Measurements& fit) const;
  // The whole message.
  double length(double price, double error, double optimism) const;
  // The same from the error alone, which is all that the search knows.
  double estimate(const TermSum& sum, double error, int numbers_with_units) const;
  // The part of the price that the search was free to choose: all the structure but one linear
  // term.
  double freedom_of(const TermSum& sum) const;

  // The parts of the price, for a search that changes one term at a time. The structure is spelt in
  // the shorter of two codes: that for any formula, and that for a sum of plain terms.
  double of_structure(const TermSum& sum, double error) const;
  double of_number(double importance, double error) const;
  // In the plain code, without the choice of predictors: the functions in a product, a set of
  // levels, having this many factors, and a further term with its coefficient.
  double of_factors(const Tree& nodes, std::size_t root) const;
  static double of_set(std::size_t members, std::size_t levels);
  // Of the indicators in these columns. A run of ordered levels is given by one cut or two.
  double of_levels(const std::vector<std::size_t>& columns) const;
  double of_product(std::size_t factors) const;
  // What the last of them costs if the others are a term of the sum.
  double of_extension(std::size_t factors, bool has_levels) const;
  double of_term(double error) const;
  // The width of the prior under which the effects cost least, and their price.
  std::pair<double, double> of_effects(const Measurements& fit) const;
  const Sources& sources() const { return sources_; }

 private:
  static double of_fixed_number(double value);
  double of_tree(const Tree& nodes, std::size_t root, int nesting) const;
  double in_free_code(const TermSum& sum) const;
  double of_functions(const Tree& nodes, std::size_t root) const;
  double in_plain_code(const TermSum& sum, const std::vector<std::size_t>& terms, double error,
                       double reading) const;
  double of_divisor(const Tree& nodes, std::size_t term) const;
  double of_conventions(const Tree& nodes, const std::vector<std::size_t>& terms) const;
  double of_plain_term(double error) const;
  double of_numbers(std::size_t count, double error) const;
  double of_group_values(const std::vector<double>& spreads, double error) const;

  Prices prices_;
  Likelihood likelihood_;
  double per_variable_;
  double groups_;
  Sources sources_;
  double predictors_;
  Penalty penalty_;
  // The prices of reading grow with the rows, which would otherwise outweigh them.
  double reading_;
  std::vector<Interval> ranges_;  // Of the columns.
  double log_link_;
  bool has_template_;
};

}  // namespace legible

#endif
