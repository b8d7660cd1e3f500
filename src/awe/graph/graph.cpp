#include "awe/graph/graph.h"

#include <algorithm>

#include "awe/checksum.h"
#include "awe/errors.h"
#include "awe/moments.h"

namespace legible::awe {

namespace {

void validate_offsets(Span<int> offsets, std::size_t first, std::size_t last) {
  require(!offsets.empty() && static_cast<std::size_t>(offsets[0]) == first &&
              static_cast<std::size_t>(offsets.back()) == last &&
              std::is_sorted(offsets.begin(), offsets.end()),
          "the graph's offsets are out of order");
}

void validate_splits(const GraphView& graph, const std::vector<int>& bins) {
  for (std::size_t split = 0; split < graph.splits(); ++split) {
    const auto feature = static_cast<std::size_t>(graph.split_feature[split]);
    require(feature < bins.size(), "the graph uses an unknown feature");
    int last = kMissing;
    for (int cell = graph.split_cells[split]; cell < graph.split_cells[split + 1]; ++cell) {
      require(graph.cell_bin[cell] > last, "the graph's bins are out of order");
      last = graph.cell_bin[cell];
    }
    require(last <= bins[feature], "the graph uses an unknown bin");
  }
}

// Every link goes exactly one level down, which rules out cycles and bounds recursion.
void validate_links(const GraphView& graph) {
  require(graph.cell_node[0] == 0, "the graph has no root");
  std::vector<std::uint8_t> depth(graph.nodes(), 0);
  for (std::size_t node = 0; node < graph.nodes(); ++node) {
    require((node == 0 || depth[node] > 0) && depth[node] < kMostDepth, "a rule is out of place");
    const int end = graph.split_cells[graph.node_splits[node + 1]];
    for (int cell = graph.split_cells[graph.node_splits[node]]; cell < end; ++cell) {
      if (graph.cell_node[cell] == kLeaf) continue;
      const auto child = static_cast<std::size_t>(graph.cell_node[cell]);
      require(child > node && child < graph.nodes() &&
                  (depth[child] == 0 || depth[child] == depth[node] + 1),
              "a link between rules is broken");
      depth[child] = depth[node] + 1;
    }
  }
}

}  // namespace

std::vector<int> entry_cells(const GraphView& graph) {
  std::vector<int> entries(graph.nodes());
  for (std::size_t cell = graph.cells(); cell-- > 0;) {
    if (graph.cell_node[cell] != kLeaf) entries[graph.cell_node[cell]] = static_cast<int>(cell);
  }
  return entries;
}

void validate_graph(const GraphView& graph, const std::vector<int>& bins, Outcome outcome) {
  require(graph.node_splits.size() > 1 && graph.cells() > 0 &&
              graph.split_cells.size() == graph.splits() + 1 &&
              graph.cell_node.size() == graph.cells() &&
              graph.cell_stats.size() == graph.cells() * outcome.width(),
          "the graph's arrays differ in length");
  validate_offsets(graph.node_splits, 0, graph.splits());
  validate_offsets(graph.split_cells, 1, graph.cells());
  validate_splits(graph, bins);
  validate_links(graph);
  validate_stats(graph.cell_stats, outcome);
}

double checksum(const GraphView& graph, const Cuts& cuts) {
  std::uint64_t hash = absorb(0, graph.cell_stats);
  for (const Span<int> part : {graph.node_splits, graph.split_feature, graph.split_cells,
                               graph.cell_bin, graph.cell_node}) {
    hash = absorb(hash, part);
  }
  for (const Span<double> edges : cuts) hash = absorb(hash, edges);
  return as_checksum(hash);
}

}  // namespace legible::awe
