#ifndef LEGIBLE_ADMIT_SHAPE_PROOF_H
#define LEGIBLE_ADMIT_SHAPE_PROOF_H

#include "admit/shapes.h"

namespace legible {

constexpr double kExactMiss = 1e-9;

// Whether a whole formula on the raw scale is proved to have the shapes everywhere in their box, up
// to the rounding of double precision. It must be free of poles there. A formula for which no proof
// is found within a fixed effort counts as lacking them. It may miss a point by `miss` times the
// spread.
bool proves_shapes(const Shapes& shapes, const Tree& formula, double miss);

}  // namespace legible

#endif
