#ifndef LEGIBLE_FORMULA_CONSTANTS_H
#define LEGIBLE_FORMULA_CONSTANTS_H

#include <cstdint>
#include <vector>

#include "formula/term_sum.h"

namespace legible {

// One number of a formula.
struct Constant {
  enum class Kind : std::uint8_t { kIntercept, kCoefficient, kInner, kNamed };

  std::size_t place;  // Its node in the model's tree.
  std::size_t term;   // From 1; the intercept is in term 0.
  Kind kind;
  bool fitted;
  // In a template or with groups: its place among the equation's values, from 1. A constant that
  // occurs twice has two entries with the same slot.
  std::size_t slot = 0;
  std::vector<double> by_group = {};  // Empty if the groups share it.
};

// A formula in which every coefficient is written out with its sign, and the table of its numbers:
// the intercept, the coefficients, and then the numbers inside the terms.
struct WrittenModel {
  Tree tree;
  std::vector<Constant> constants;
  std::vector<Tree> terms;  // Without their coefficients.
};

WrittenModel model_of(const TermSum& sum);

}  // namespace legible

#endif
