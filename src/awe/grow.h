#ifndef LEGIBLE_AWE_GROW_H
#define LEGIBLE_AWE_GROW_H

#include <cstddef>

#include "awe/graph.h"
#include "awe/job.h"

namespace legible::awe {

struct GrowSettings {
  int depth = 4;
  int full_depth = 1;
  std::size_t features_per_node = 5;
  std::size_t root_features = 5;
  double feature_share = 1.0;  // Of the candidates that a node draws before it ranks them.
  double bin_penalty = 0.0;
  double min_rows = 2.0;
  double max_bytes = 0.0;  // For all graphs together.
  std::size_t graphs = 1;
};

// Grows graph number `index`, level by level. Throws TooLarge before starting a level that would
// take it past its share of the memory.
Graph grow_graph(const Binned& data, const Target& target, const GrowSettings& settings,
                 std::size_t index, Job& job);

}  // namespace legible::awe

#endif
