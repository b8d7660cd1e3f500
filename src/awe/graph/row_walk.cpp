#include "awe/graph/row_walk.h"

#include <array>
#include <numeric>
#include <utility>

namespace legible::awe {

namespace {

// Rows sorted stably by their bin of one feature.
class Partition {
 public:
  void sort(Rows rows, const Binned& data, int feature) {
    bins_.resize(rows.size());
    rows_.resize(rows.size());
    ends_.assign(data.bins(feature) + 2, 0);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      data.prefetch(rows, i);
      bins_[i] = data.row(rows[i])[feature];
      ++ends_[bins_[i] + 1];
    }
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    for (std::size_t i = 0; i < rows.size(); ++i) rows_[ends_[bins_[i]]++] = rows[i];
  }

  Rows in(int bin) const {
    return {rows_.data() + ends_[bin - 1], static_cast<std::size_t>(ends_[bin] - ends_[bin - 1])};
  }

 private:
  std::vector<Bin> bins_;
  std::vector<int> rows_;
  std::vector<int> ends_;
};

struct Walk {
  const GraphView& graph;
  const std::vector<int>& entries;
  const Binned& data;
  int shallowest;
  int deepest;
  Job& job;
  const NodeVisitor& visit;

  bool enters(int cell) const {
    return graph.cell_node[cell] != kLeaf && entries[graph.cell_node[cell]] == cell;
  }
};

// One worker's way down.
class Descent {
 public:
  Descent(const Walk& walk, std::size_t worker) : walk_(walk), worker_(worker) {}

  void descend(int node, int depth, Rows rows) {
    if (rows.empty()) return;
    check_now_and_then(rows.size());
    if (depth >= walk_.shallowest) walk_.visit(node, rows, worker_);
    if (depth == walk_.deepest) return;
    const GraphView& graph = walk_.graph;
    Partition& partition = partitions_[depth];
    for (int split = graph.node_splits[node]; split < graph.node_splits[node + 1]; ++split) {
      bool sorted = false;
      for (int cell = graph.split_cells[split]; cell < graph.split_cells[split + 1]; ++cell) {
        if (!walk_.enters(cell)) continue;
        if (!sorted) partition.sort(rows, walk_.data, graph.split_feature[split]);
        sorted = true;
        descend(graph.cell_node[cell], depth + 1, partition.in(graph.cell_bin[cell]));
      }
    }
  }

 private:
  void check_now_and_then(std::size_t rows) {
    constexpr std::size_t kRowsBetweenChecks = 10000;
    unchecked_rows_ += rows;
    if (unchecked_rows_ < kRowsBetweenChecks) return;
    unchecked_rows_ = 0;
    walk_.job.stop_if_asked();
  }

  const Walk& walk_;
  std::size_t worker_;
  std::size_t unchecked_rows_ = 0;
  std::array<Partition, kMostDepth> partitions_;
};

}  // namespace

void walk_rows(const GraphView& graph, const std::vector<int>& entries, const Binned& data,
               int shallowest, int deepest, Job& job, const NodeVisitor& visit) {
  std::vector<int> all(data.rows());
  std::iota(all.begin(), all.end(), 0);
  if (shallowest == 0 && !all.empty()) visit(0, all, 0);
  if (deepest == 0) return;

  const Walk walk{graph, entries, data, shallowest, deepest, job, visit};
  std::vector<Partition> by_split(graph.node_splits[1]);
  std::vector<std::pair<int, Rows>> starts;
  for (std::size_t split = 0; split < by_split.size(); ++split) {
    job.stop_if_asked();
    by_split[split].sort(all, data, graph.split_feature[split]);
    for (int cell = graph.split_cells[split]; cell < graph.split_cells[split + 1]; ++cell) {
      if (!walk.enters(cell)) continue;
      starts.emplace_back(graph.cell_node[cell], by_split[split].in(graph.cell_bin[cell]));
    }
  }
  std::vector<Descent> descents;
  for (std::size_t worker = 0; worker < job.threads(); ++worker)
    descents.emplace_back(walk, worker);
  job.for_each(starts.size(), [&](std::size_t start, std::size_t worker) {
    descents[worker].descend(starts[start].first, 1, starts[start].second);
  });
}

}  // namespace legible::awe
