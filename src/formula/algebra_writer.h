#ifndef LEGIBLE_FORMULA_ALGEBRA_WRITER_H
#define LEGIBLE_FORMULA_ALGEBRA_WRITER_H

#include <cstddef>
#include <vector>

#include "formula/algebra.h"

namespace legible {

// Writes a normal form back as a tree, in as few nodes as it can find.
class AlgebraWriter {
 public:
  AlgebraWriter(const Algebra& algebra, const OpSet& operators)
      : algebra_(algebra), operators_(operators) {}

  void write(Algebra::Part part, Tree& out);

  // Writes the part with a coefficient of 1 or -1, whichever is plainer, and returns its
  // remaining coefficient.
  double write_term(Algebra::Part part, Tree& out);

 private:
  void write_form(Algebra::Id id, double sign, Tree& out);
  void write_sum(Algebra::Id id, double scale, Tree& out);
  void write_product(double coefficient, std::size_t begin, Tree& out);
  void write_factors(std::size_t begin, std::size_t end, double side, bool started, Tree& out);
  void write_squared(std::size_t begin, std::size_t end, double side, Tree& out);
  bool is_squared(Algebra::Part factor) const;
  bool is_raised(Algebra::Part factor) const;
  bool reverses_freely(Algebra::Id id) const;
  Algebra::Id reversible_factor(Algebra::Id id) const;

  const Algebra& algebra_;
  OpSet operators_;
  std::vector<Algebra::Part> factors_;    // A stack, one range for each product being written.
  Algebra::Id reversed_ = Algebra::kOne;  // A difference that takes its product's minus sign.
};

}  // namespace legible

#endif
