#include "awe/graph/trace.h"

#include <algorithm>

namespace legible::awe {

namespace {

constexpr int kNoCell = -1;

int find_cell(const GraphView& graph, int split, int bin) {
  const int first = graph.split_cells[split];
  // Bins ascend from 1, so the cell is at this place if no bin is empty, and else before it.
  const int last = std::min(first + bin, graph.split_cells[split + 1]) - 1;
  if (last < first) return kNoCell;
  if (graph.cell_bin[last] == bin) return last;
  const int* const bins = graph.cell_bin.begin();
  const int* const found = std::lower_bound(bins + first, bins + last, bin);
  return *found == bin ? static_cast<int>(found - bins) : kNoCell;
}

}  // namespace

// Breadth first, so that the loads of one level's cells can overlap.
void Trace::follow(const GraphView& graph, Outcome outcome, double min_rows, const Bin* row) {
  if (step_of_node_.size() < graph.nodes()) step_of_node_.resize(graph.nodes());
  const double* const all_stats = graph.cell_stats.begin();
  children_.clear();
  features_.clear();
  steps_.assign(1, {all_stats, outcome.count(all_stats), 0, 0, 0, kMissing, 0, 0});
  for (int parent = 0; parent < static_cast<int>(size()); ++parent) {
    const int node = steps_[parent].node;
    if (node == kLeaf) continue;
    step_of_node_[node] = 0;
    steps_[parent].first_edge = static_cast<int>(edges());
    for (int split = graph.node_splits[node]; split < graph.node_splits[node + 1]; ++split) {
      const int feature = graph.split_feature[split];
      const int cell = find_cell(graph, split, row[feature]);
      if (cell == kNoCell) continue;
      const double* const stats = all_stats + cell * outcome.width();
      const double count = outcome.count(stats);
      if (!has_enough(count, min_rows)) continue;
      features_.push_back(feature);
      const int child = graph.cell_node[cell];
      if (child != kLeaf && step_of_node_[child] != 0) {
        children_.push_back(step_of_node_[child]);
        continue;
      }
      if (child != kLeaf) step_of_node_[child] = static_cast<int>(size());
      children_.push_back(static_cast<int>(size()));
      steps_.push_back({stats, count, child, parent, feature, row[feature], 0, 0});
    }
    steps_[parent].last_edge = static_cast<int>(edges());
  }
}

void Trace::flatten(const double* kept, const double* passed, std::size_t stride,
                    double* weights) const {
  std::fill_n(weights, size(), 0.0);
  weights[0] = 1.0;
  for (std::size_t s = 0; s < size(); ++s) {
    const double arrived = weights[s];
    for (int edge = steps_[s].first_edge; edge < steps_[s].last_edge; ++edge) {
      weights[children_[edge]] += arrived * passed[edge * stride];
    }
    weights[s] = arrived * kept[s * stride];
  }
}

}  // namespace legible::awe
