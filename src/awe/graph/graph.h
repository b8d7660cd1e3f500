#ifndef LEGIBLE_AWE_GRAPH_GRAPH_H
#define LEGIBLE_AWE_GRAPH_GRAPH_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/binned.h"
#include "awe/data.h"

namespace legible::awe {

constexpr int kLeaf = -1;

// The rule graph as flat arrays, which R stores as they are.
//
// A node is a rule that was expanded. It has a split for each feature that it chose, and a split
// has a cell for each bin that holds rows, in ascending order. A cell holds the statistics of the
// node's rule plus that one condition, and names the longer rule's node unless that is a leaf.
// Several cells can name one node. They then hold the same statistics, as they cover the same
// rows. Cell 0 and node 0 are the root, and nodes are in order of depth.
template <template <typename> class Array>
struct GraphArrays {
  Array<int> node_splits;  // Node i has the splits from node_splits[i] up to node_splits[i + 1].
  Array<int> split_feature;
  Array<int> split_cells;  // Likewise, the cells of each split.
  Array<int> cell_bin;
  Array<int> cell_node;
  Array<double> cell_stats;  // Outcome::width() for each cell.

  std::size_t nodes() const { return node_splits.size() - 1; }
  std::size_t splits() const { return split_feature.size(); }
  std::size_t cells() const { return cell_bin.size(); }
};

template <typename T>
using Vector = std::vector<T>;
using Graph = GraphArrays<Vector>;
using GraphView = GraphArrays<Span>;

inline GraphView view(const Graph& graph) {
  return {graph.node_splits, graph.split_feature, graph.split_cells,
          graph.cell_bin,    graph.cell_node,     graph.cell_stats};
}

// The first cell that names each node. These links form a tree that reaches every node once.
std::vector<int> entry_cells(const GraphView& graph);

// Throws Damaged unless the graph is safe to compute with.
void validate_graph(const GraphView& graph, const std::vector<int>& bins, Outcome outcome);

// Reveals accidental damage that leaves the graph well formed. A double holds it exactly.
double checksum(const GraphView& graph, const Cuts& cuts);

}  // namespace legible::awe

#endif
