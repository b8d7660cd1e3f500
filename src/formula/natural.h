#ifndef LEGIBLE_FORMULA_NATURAL_H
#define LEGIBLE_FORMULA_NATURAL_H

#include <vector>

#include "data/domain.h"
#include "formula/term_sum.h"

namespace legible {

// Ways to write a simplified formula. Each keeps its shape, but may change its terms by a factor
// and an added constant, so the coefficients have to be solved again.

// Forms that may be shorter, or let the intercept go, once they are simplified:
//   1 / (1 / x + c)   as  x / (x + k)
//   x / (x + k)       as  1 / (x + k), and back
std::vector<TermSum> other_fractions(const TermSum& sum);

// The form that people write, which the simplifier would undo:
//   exp(a * x^2 + b * x)   as  exp(a * (x - m)^2)
//   exp(k * x) + c         as  1 + exp(k * (x - m))
//   exp(k * year)          as  exp(k * (year - 1950))
//   x + 1, x / (x + k)     as  1 + x, x / (k + x)
// Unless it `may_grow`, only the last of these is made.
TermSum natural_form(const TermSum& sum, const Domain& domain, bool may_grow);

// Writes a + -2 * b as a - 2 * b, since fitting may have changed a sign.
void move_signs_out(Tree& nodes);

}  // namespace legible

#endif
