#ifndef LEGIBLE_SEARCH_TUNED_LOG_PRODUCT_H
#define LEGIBLE_SEARCH_TUNED_LOG_PRODUCT_H

#include <optional>
#include <vector>

#include "fit/problem.h"
#include "fit/tuner.h"

namespace legible {

// A few rows, with the logarithm of the outcome's size as the target.
struct LogRows {
  // With a `wave`, which is a sine or a cosine, the target is that of the outcome.
  LogRows(const Problem& problem, bool has_exponentials, std::optional<Op> wave);

  // The outcome's formula, from a product that lacks only its constant factor.
  Tree as_outcome(Tree product) const;

  const double* log_of(std::size_t base) const { return data.columns[base].data(); }
  const double* atom(std::size_t index) const { return data.columns[bases.size() + index].data(); }

  // These are on the raw scale. A base is a numeric variable, negated if it is never positive,
  // or else its exponential.
  std::vector<Tree> bases;
  std::vector<Summary> logs;  // Of each base's size.
  // What powers of the bases' sizes cannot give: 1, and then the signs, squares and waves of every
  // variable, and of every sum, difference and product of two.
  std::vector<Tree> atoms;
  Dataset<double> data;  // The bases' logarithms about their means, and then the atoms.

 private:
  std::optional<Op> wave_;
  std::vector<double> first_row_;
  double first_target_ = 0.0;
};

// A product of powers of the bases and of a few factors. Its logarithm is linear in those powers,
// and smooth in the exponents within the factors.
struct LogProduct {
  // sign * atom * exp(log_size + the exponents times the centred logarithms)
  struct Monomial {
    std::size_t atom;
    double sign;
    double log_size;
    std::vector<Node> exponents;
  };
  struct Factor {
    // 1 plus the monomials, exp() of the one monomial, or only its atom.
    enum class Kind : std::uint8_t { kSum, kExponential, kAtom };
    Kind kind;
    std::vector<Monomial> monomials;
    double power = 0.0;
  };

  // A term for each base, and then one for each factor, in the columns of `rows`.
  TermSum logarithm(const LogRows& rows) const;
  // Sets the error, which is infinite if a sum is zero on any row.
  void fit(const LogRows& rows, Tuner<double>& tuner);
  // Fits again with the exponents within the factors free, if their bases vary enough to tell.
  void free_exponents(const LogRows& rows, Tuner<double>& tuner);
  // Fixes the exponents within the factors at halves, the nearest first, and fits the rest again.
  void round_exponents(const LogRows& rows, Tuner<double>& tuner);
  // Drops each factor without which it fits about as well.
  void prune(const LogRows& rows, Tuner<double>& tuner);
  // On the raw scale, and up to a constant factor. A power within `slack` of a simple fraction
  // becomes that. With `clears_fractions`, a sum is multiplied by its denominators.
  Tree formula(const LogRows& rows, double slack, bool clears_fractions) const;

  std::vector<double> powers;  // Of the bases.
  std::vector<Factor> factors;
  double error = kUnfit;
};

}  // namespace legible

#endif
