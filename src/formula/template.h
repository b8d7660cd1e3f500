#ifndef LEGIBLE_FORMULA_TEMPLATE_H
#define LEGIBLE_FORMULA_TEMPLATE_H

#include <optional>
#include <vector>

#include "data/interval.h"
#include "formula/term_sum.h"

namespace legible {

// What the user knows of a formula.
struct Template {
  struct Named {
    double start;  // NaN if there is none.
    Interval limits;
    std::optional<bool> differs = std::nullopt;  // By group, if the template says whether it does.
  };

  // On the raw scale. Its variables are the columns, then the named constants, then the holes.
  Tree tree;
  std::size_t columns = 0;
  std::vector<Named> named;
  std::vector<std::vector<std::size_t>> holes;  // The columns that each may use.
  OpSet operators;                              // For the holes.
  int max_size = 0;                             // Of a hole.

  // One hole over every column, which is what a search without a template has.
  static Template open(std::size_t columns, const OpSet& operators, int max_size);
  bool is_open() const { return tree.size() == 1 && holes.size() == 1; }
  // By the template or by its holes.
  std::vector<std::size_t> columns_read() const;
};

// What goes into a template.
struct Filling {
  std::vector<TermSum> holes = std::vector<TermSum>(1);
  std::vector<double> named = {};
  bool keeps_ones = false;  // Whether a coefficient of 1 or -1 is left out, and so not fitted.

  bool is_fitted(const TermSum::Term& term) const {
    return !keeps_ones || std::abs(term.coefficient) != 1.0;
  }
  std::size_t count_free() const;
};

// Breaks ties between optima that mirror each other. A named constant counts 1 if it lacks the sign
// of its start, which without one is positive, and up to a tenth for being far from it.
double distance_from_starts(const Template& pattern, const Filling& filling);

// A filled template. The `variable` of a free constant is its position among the `values`: the
// named constants, and then for each hole its intercept, its coefficients and its inner numbers.
struct Equation {
  Tree tree;
  std::vector<double> values;
  std::vector<Interval> limits;

  Tree with(const double* other_values) const;
};

// The holes must be on the raw scale.
Equation fill_template(const Template& pattern, const Filling& filling);
// Sets the numbers that fill_template() made free. The holes may be on any scale.
void store_values(const double* values, Filling& filling);
// The largest set found of values in which the equation is linear, all at once.
std::vector<bool> linear_values(const Equation& equation);

// A filling as one tree, for a stored fit, and back. Nothing comes of a tree that is not one.
Tree pack_filling(const Filling& filling);
std::optional<Filling> unpack_filling(const Template& pattern, const Tree& tree);

}  // namespace legible

#endif
