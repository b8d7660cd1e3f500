#include "awe/graph/stream.h"

#include <algorithm>
#include <utility>

#include "awe/graph/row_walk.h"
#include "awe/graph/tally.h"
#include "awe/moments.h"

namespace legible::awe {

namespace {

constexpr int kRootSplit = -1;

// Merges two ordered lists of cells. Few cells come or go, so the graph's are copied in long runs
// and the changed statistics are written over them at the end.
class Merger {
 public:
  Merger(const GraphView& graph, const CountsView& counts, Outcome outcome, bool remove)
      : old_(graph),
        counts_(counts),
        outcome_(outcome),
        change_(outcome, graph.cell_stats.begin(), remove) {}

  Graph merge() {
    const std::size_t most = old_.cells() + counts_.bin.size();
    merged_.cell_bin.reserve(most);
    merged_.cell_node.reserve(most);
    merged_.cell_stats.reserve(most * outcome_.width());
    merged_.node_splits.assign(old_.node_splits.begin(), old_.node_splits.end());
    merged_.split_feature.assign(old_.split_feature.begin(), old_.split_feature.end());
    merged_.split_cells.reserve(old_.split_cells.size());
    changed_cells_.reserve(counts_.bin.size());
    changed_stats_.reserve(counts_.stats.size());
    for (std::size_t entry = 0; entry < counts_.bin.size(); ++entry) apply(entry);
    close_splits_before(static_cast<int>(old_.splits()));
    copy_until(static_cast<int>(old_.cells()));
    const std::size_t width = outcome_.width();
    for (std::size_t i = 0; i < changed_cells_.size(); ++i) {
      for (std::size_t k = 0; k < width; ++k)
        merged_.cell_stats[changed_cells_[i] * width + k] = changed_stats_[i * width + k];
    }
    return std::move(merged_);
  }

 private:
  void copy_until(int end) {
    const auto append = [&](auto& to, auto from, std::size_t width) {
      to.insert(to.end(), from.begin() + copied_ * width, from.begin() + end * width);
    };
    append(merged_.cell_bin, old_.cell_bin, 1);
    append(merged_.cell_node, old_.cell_node, 1);
    append(merged_.cell_stats, old_.cell_stats, outcome_.width());
    copied_ = end;
  }

  // Where a cell that is still to be copied will land.
  int new_place(int cell) const { return cell + static_cast<int>(merged_.cells()) - copied_; }

  void close_splits_before(int split) {
    for (auto next = static_cast<int>(merged_.split_cells.size()); next <= split; ++next) {
      merged_.split_cells.push_back(new_place(old_.split_cells[next]));
    }
  }

  void apply(std::size_t entry) {
    const int split = counts_.split[entry];
    const int bin = counts_.bin[entry];
    const std::size_t width = outcome_.width();
    close_splits_before(split);
    const int end = old_.split_cells[split + 1];
    int cell = split == kRootSplit ? 0 : std::max(copied_, old_.split_cells[split]);
    while (cell < end && old_.cell_bin[cell] < bin) ++cell;
    const bool exists = cell < end && old_.cell_bin[cell] == bin;
    for (std::size_t k = 0; k < width; ++k) {
      changed_stats_.push_back(exists ? old_.cell_stats[cell * width + k] : 0.0);
    }
    double* const stats = &changed_stats_[changed_stats_.size() - width];
    change_.apply(stats, &counts_.stats[entry * width]);
    // An empty cell that names a node stays, so that learning the rows again restores the rule.
    if (outcome_.count(stats) == 0.0 && (!exists || old_.cell_node[cell] == kLeaf)) {
      changed_stats_.resize(changed_stats_.size() - width);
      copy_until(cell);
      copied_ += static_cast<int>(exists);
      return;
    }
    changed_cells_.push_back(new_place(cell));
    if (!exists) insert_leaf_before(cell, bin);
  }

  void insert_leaf_before(int cell, int bin) {
    copy_until(cell);
    merged_.cell_bin.push_back(bin);
    merged_.cell_node.push_back(kLeaf);
    merged_.cell_stats.resize(merged_.cells() * outcome_.width());
  }

  const GraphView& old_;
  const CountsView& counts_;
  Outcome outcome_;
  StatsChange change_;
  int copied_ = 0;
  Graph merged_;
  std::vector<int> changed_cells_;
  std::vector<double> changed_stats_;
};

}  // namespace

Counts count_rows(const GraphView& graph, const Binned& data, const Target& target, Job& job) {
  std::vector<Tally> tallies(job.threads(), {data, target});
  std::vector<TallyPlace> places(graph.nodes());
  walk_rows(graph, entry_cells(graph), data, 0, kMostDepth, job,
            [&](int node, Rows rows, std::size_t worker) {
              Tally& tally = tallies[worker];
              const std::size_t before = tally.splits();
              const int first = graph.node_splits[node];
              const std::size_t splits = graph.node_splits[node + 1] - first;
              tally.add_splits(rows, {graph.split_feature.begin() + first, splits});
              places[node] = {worker, before, tally.splits()};
            });
  Counts counts{{kRootSplit}, {kMissing}, total_stats(target)};
  std::size_t cells = 1;
  for (const Tally& tally : tallies) cells += tally.cells();
  counts.split.reserve(cells);
  counts.bin.reserve(cells);
  counts.stats.reserve(cells * target.outcome.width());
  for (std::size_t node = 0; node < graph.nodes(); ++node) {
    const Tally& tally = tallies[places[node].worker];
    int split = graph.node_splits[node];
    for (std::size_t made = places[node].first; made < places[node].last; ++made, ++split) {
      for (const int bin : tally.bins(made)) {
        counts.split.push_back(split);
        counts.bin.push_back(bin);
      }
      for (const double value : tally.stats(made)) counts.stats.push_back(value);
    }
  }
  return counts;
}

void validate_counts(const CountsView& counts, const GraphView& graph, const std::vector<int>& bins,
                     Outcome outcome) {
  const std::size_t size = counts.split.size();
  require(size > 0 && counts.bin.size() == size && counts.stats.size() == size * outcome.width() &&
              counts.split[0] == kRootSplit && counts.bin[0] == kMissing,
          "the counts' arrays do not match");
  for (std::size_t i = 1; i < size; ++i) {
    const int split = counts.split[i];
    const int bin = counts.bin[i];
    require(static_cast<std::size_t>(split) < graph.splits() && bin > kMissing &&
                bin <= bins[graph.split_feature[split]] &&
                std::pair(counts.split[i - 1], counts.bin[i - 1]) < std::pair(split, bin),
            "the counts are out of order");
  }
  validate_stats(counts.stats, outcome);
}

Graph apply_counts(const GraphView& graph, const CountsView& counts, Outcome outcome, bool remove) {
  return Merger(graph, counts, outcome, remove).merge();
}

}  // namespace legible::awe
