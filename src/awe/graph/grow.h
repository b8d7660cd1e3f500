#ifndef LEGIBLE_AWE_GRAPH_GROW_H
#define LEGIBLE_AWE_GRAPH_GROW_H

#include <cstddef>

#include "awe/graph/graph.h"
#include "awe/job.h"

namespace legible::awe {

struct GrowSettings {
  int depth = 4;
  int full_depth = 1;
  std::size_t features_per_node = 5;
  double min_rows = 2.0;
  double max_bytes = 0.0;
};

// Grows the graph level by level. Throws TooLarge before a level that would pass the memory limit.
Graph grow_graph(const Binned& data, const Target& target, const GrowSettings& settings, Job& job);

}  // namespace legible::awe

#endif
