#ifndef LEGIBLE_AWE_GRAPH_STREAM_H
#define LEGIBLE_AWE_GRAPH_STREAM_H

#include "awe/graph/graph.h"
#include "awe/job.h"

namespace legible::awe {

// The statistics of some rows in the cells that they reach, ordered by split and then bin. The
// first entry is the root's. Streaming never changes a graph's splits, so counts stay valid for
// any later state of it.
template <template <typename> class Array>
struct CountArrays {
  Array<int> split;
  Array<int> bin;
  Array<double> stats;
};

using Counts = CountArrays<Vector>;
using CountsView = CountArrays<Span>;

Counts count_rows(const GraphView& graph, const Binned& data, const Target& target, Job& job);

void validate_counts(const CountsView& counts, const GraphView& graph, const std::vector<int>& bins,
                     Outcome outcome);

// The graph with the counts added or removed. Removal throws NeverLearnt if what would remain
// cannot describe any rows.
Graph apply_counts(const GraphView& graph, const CountsView& counts, Outcome outcome, bool remove);

}  // namespace legible::awe

#endif
