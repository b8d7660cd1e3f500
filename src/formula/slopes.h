#ifndef LEGIBLE_FORMULA_SLOPES_H
#define LEGIBLE_FORMULA_SLOPES_H

#include "formula/tree.h"

namespace legible {

// The variables of a slope's formula.
enum SlopeInput : std::uint8_t { kLeftOperand, kRightOperand, kResult };

// A SlopeRule of the operator table, with its formula read into a tree.
struct SlopeFormula {
  double factor = 0.0;
  bool divides = false;
  Tree formula;
};

const SlopeFormula& slope_of(Op op, bool by_left);

}  // namespace legible

#endif
