#ifndef LEGIBLE_FORMULA_TERM_SUM_H
#define LEGIBLE_FORMULA_TERM_SUM_H

#include <cstddef>
#include <vector>

#include "formula/tree.h"

namespace legible {

// A formula as an intercept plus weighted terms, the shape that least squares can solve.
struct TermSum {
  struct Term {
    std::size_t root;
    double coefficient;
  };

  Tree nodes;  // The terms, one after another.
  std::vector<Term> terms;
  double intercept = 0.0;
  bool has_intercept = true;  // Otherwise fitting holds it at zero.

  void clear() {
    nodes.clear();
    terms.clear();
    intercept = 0.0;
    has_intercept = true;
  }

  // Makes the subtree last pushed onto `nodes` a term.
  void close_term(double coefficient) { terms.push_back({nodes.size() - 1, coefficient}); }

  void add_term(const Tree& source, std::size_t root, double coefficient) {
    push_subtree(nodes, source, root);
    close_term(coefficient);
  }

  void remove_term(std::size_t term);
  // The numbers that fitting sets.
  std::size_t count_free() const;
  // Finds the roots again after a term's nodes were replaced.
  void relocate_roots();
};

// Pushes `factor * a * b`, not `factor * (a * b)`, and `factor / a` for `1 / a`.
void push_with_factor(Tree& out, const Tree& tree, std::size_t root, double factor);

TermSum as_one_term(const Tree& tree);
// A term for each operand of the outermost sum.
TermSum as_summands(const Tree& tree);

// Between two forms of a formula that differ only in their variables and fixed numbers.
void copy_fitted_numbers(const TermSum& from, TermSum& to);

// Whether two numbers differ in magnitude by no more than rounding.
bool same_magnitude(double first, double second);

// The formula without its intercept and with the first term's coefficient factored out.
void write_core(const TermSum& sum, Tree& out);

// The whole formula.
void write_formula(const TermSum& sum, Tree& out);

}  // namespace legible

#endif
