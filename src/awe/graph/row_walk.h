#ifndef LEGIBLE_AWE_GRAPH_ROW_WALK_H
#define LEGIBLE_AWE_GRAPH_ROW_WALK_H

#include <cstddef>
#include <functional>
#include <vector>

#include "awe/graph/graph.h"
#include "awe/job.h"

namespace legible::awe {

using NodeVisitor = std::function<void(int node, Rows rows, std::size_t worker)>;

// Visits, once and in parallel, each node with a depth from `shallowest` to `deepest` that some
// row meets. Rows come in ascending order, so sums over them do not depend on the route or on the
// threads. The nodes at `deepest` need not have their splits yet.
void walk_rows(const GraphView& graph, const std::vector<int>& entries, const Binned& data,
               int shallowest, int deepest, Job& job, const NodeVisitor& visit);

}  // namespace legible::awe

#endif
