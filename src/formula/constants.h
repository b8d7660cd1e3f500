#ifndef LEGIBLE_FORMULA_CONSTANTS_H
#define LEGIBLE_FORMULA_CONSTANTS_H

#include <cstdint>
#include <vector>

#include "formula/term_sum.h"

namespace legible {

// One number of a formula.
struct Constant {
  enum class Kind : std::uint8_t { kIntercept, kCoefficient, kInner };

  std::size_t place;  // Its node in the model's tree.
  std::size_t term;   // From 1; the intercept is in term 0.
  Kind kind;
  bool fitted;
};

// A formula in which every coefficient is written out with its sign, and the table of its numbers:
// the intercept, the coefficients, and then the numbers inside the terms.
struct Model {
  Tree tree;
  std::vector<Constant> constants;
  std::vector<Tree> terms;  // Without their coefficients.
};

Model model_of(const TermSum& sum);

}  // namespace legible

#endif
