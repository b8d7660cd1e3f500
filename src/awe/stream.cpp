#include "awe/stream.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "awe/row_walk.h"
#include "awe/tally.h"

namespace legible::awe {

namespace {

constexpr int kRootSplit = -1;

// What a subtraction leaves below this share of the starting amount is rounding.
constexpr double kRounding = 1e-12;

double subtract_count(double count, double removed) {
  const double left = count - removed;
  if (left < -1e3 * kRounding * count) throw NeverLearnt();
  return left > kRounding * count ? left : 0.0;
}

void add_moments(double* stats, const double* added) {
  const double count = stats[kCount] + added[kCount];
  if (count == 0.0) return;
  const double shift = added[kMean] - stats[kMean];
  const double share = added[kCount] / count;
  stats[kSquares] += added[kSquares] + shift * shift * stats[kCount] * share;
  stats[kMean] += shift * share;
  stats[kCount] = count;
}

// `slack` is the error in a sum of squares that earlier rounding can explain.
void remove_moments(double* stats, const double* removed, double slack) {
  const double count = subtract_count(stats[kCount], removed[kCount]);
  const double shift = removed[kMean] - stats[kMean];
  if (count == 0.0) {
    const double mismatch = std::abs(stats[kSquares] - removed[kSquares]);
    if (mismatch + shift * shift * stats[kCount] > slack) throw NeverLearnt();
    std::fill_n(stats, kRegressionWidth, 0.0);
    return;
  }
  const double share = removed[kCount] / count;
  const double squares =
      stats[kSquares] - removed[kSquares] - shift * shift * stats[kCount] * share;
  if (!(squares >= -slack)) throw NeverLearnt();
  stats[kSquares] = squares > kRounding * stats[kSquares] ? squares : 0.0;
  stats[kMean] -= shift * share;
  stats[kCount] = count;
}

// Merges two ordered lists of cells. Most of the graph's are untouched, and are copied in runs.
class Merger {
 public:
  Merger(const GraphView& graph, const CountsView& counts, Outcome outcome, bool remove)
      : old_(graph), counts_(counts), outcome_(outcome), remove_(remove) {
    if (outcome.regression()) {
      const Span<double> root = graph.cell_stats;
      slack_ = 1e-7 * root[kSquares] + 1e-20 * root[kCount] * root[kMean] * root[kMean];
    }
  }

  Graph merge() {
    const std::size_t most = old_.cells() + counts_.bin.size();
    merged_.cell_bin.reserve(most);
    merged_.cell_node.reserve(most);
    merged_.cell_stats.reserve(most * outcome_.width());
    merged_.node_splits.assign(old_.node_splits.begin(), old_.node_splits.end());
    merged_.split_feature.assign(old_.split_feature.begin(), old_.split_feature.end());
    merged_.split_cells.reserve(old_.split_cells.size());
    for (std::size_t entry = 0; entry < counts_.bin.size(); ++entry) apply(entry);
    close_splits_before(static_cast<int>(old_.splits()));
    copy_until(static_cast<int>(old_.cells()));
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

  void close_splits_before(int split) {
    const int growth = static_cast<int>(merged_.cells()) - copied_;
    for (auto next = static_cast<int>(merged_.split_cells.size()); next <= split; ++next) {
      merged_.split_cells.push_back(old_.split_cells[next] + growth);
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
    if (cell < end && old_.cell_bin[cell] == bin) {
      copy_until(cell + 1);
    } else {
      copy_until(cell);
      merged_.cell_bin.push_back(bin);
      merged_.cell_node.push_back(kLeaf);
      merged_.cell_stats.resize(merged_.cells() * width);
    }
    double* const stats = &merged_.cell_stats[(merged_.cells() - 1) * width];
    change(stats, &counts_.stats[entry * width]);
    // An empty cell that names a node stays, so that learning the rows again restores the rule.
    if (merged_.cell_node.back() == kLeaf && outcome_.count(stats) == 0.0) {
      merged_.cell_bin.pop_back();
      merged_.cell_node.pop_back();
      merged_.cell_stats.resize(merged_.cells() * width);
    }
  }

  void change(double* stats, const double* by) const {
    if (!outcome_.regression()) {
      for (std::size_t k = 0; k < outcome_.classes; ++k) {
        stats[k] = remove_ ? subtract_count(stats[k], by[k]) : stats[k] + by[k];
      }
    } else if (remove_) {
      remove_moments(stats, by, slack_);
    } else {
      add_moments(stats, by);
    }
  }

  const GraphView& old_;
  const CountsView& counts_;
  Outcome outcome_;
  bool remove_;
  double slack_ = 0.0;
  int copied_ = 0;
  Graph merged_;
};

}  // namespace

Counts count_rows(const GraphView& graph, const Binned& data, const Target& target, Job& job) {
  std::vector<Tally> tallies(job.threads(), {data, target});
  std::vector<TallyPlace> places(graph.nodes());
  walk_rows(graph, entry_cells(graph), data, 0, kMostDepth, job,
            [&](int node, Rows rows, std::size_t worker) {
              Tally& tally = tallies[worker];
              const std::size_t before = tally.splits();
              for (int s = graph.node_splits[node]; s < graph.node_splits[node + 1]; ++s) {
                tally.add_split(rows, graph.split_feature[s]);
              }
              places[node] = {worker, before, tally.splits()};
            });
  Counts counts{{kRootSplit}, {kMissing}, tally_all(target)};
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
