#ifndef LEGIBLE_DATA_PROBES_H
#define LEGIBLE_DATA_PROBES_H

#include "data/scaling.h"

namespace legible {

// Points near the rows, on the search scale, at which to see how a formula behaves where there is
// no data.
struct Probes {
  Probes(const Table& sample, const Scaling& scaling, InstructionSet instruction_set);

  Dataset<double> anchors;  // Some of the rows.
  Dataset<double> around;   // Between pairs of the anchors, and a little beyond them.
  Dataset<float> along;     // For each variable alone: a grid, and the middles of gaps.
};

}  // namespace legible

#endif
