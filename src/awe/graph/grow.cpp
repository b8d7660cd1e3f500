#include "awe/graph/grow.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "awe/graph/row_walk.h"
#include "awe/graph/tally.h"
#include "awe/key_index.h"
#include "awe/moments.h"
#include "awe/ranking.h"
#include "support/random.h"

namespace legible::awe {

namespace {

// How a node was first reached. Its key is the sum of its conditions' hashes, which is the same
// by every route.
struct FirstRoute {
  int parent;
  int feature;
  std::uint64_t key;
};

struct Scratch {
  FeatureRanker ranker;
  Tally tally;
  std::vector<int> features;
};

class Grower {
 public:
  Grower(const Binned& data, const Target& target, const GrowSettings& settings)
      : data_(data), target_(target), settings_(settings), graph_{{0}, {},
                                                                  {1}, {kMissing},
                                                                  {0}, total_stats(target)} {}

  Graph grow(Job& job) {
    if (data_.rows() == 0 || target_.outcome.squares(stats_of(0)) == 0.0) {
      graph_.node_splits.push_back(0);
      return std::move(graph_);
    }
    for (int depth = 0; graph_.nodes() < routes_.size(); ++depth) {
      check_memory(depth);
      job.set_stage(progress_before(depth), progress_before(depth + 1));
      expand_level(depth, job);
    }
    return std::move(graph_);
  }

 private:
  const double* stats_of(std::size_t node) const {
    return &graph_.cell_stats[entries_[node] * target_.outcome.width()];
  }

  // Each level is a few times the work of the one before.
  double progress_before(int depth) const {
    return (std::pow(3.0, depth) - 1.0) / (std::pow(3.0, settings_.depth) - 1.0);
  }

  std::size_t splits_at(int depth) const {
    const std::size_t left = data_.features() - depth;
    return depth < settings_.full_depth ? left : std::min(left, settings_.features_per_node);
  }

  // Projects the level's size from its nodes' counts, with bins of typical number.
  void check_memory(int depth) const {
    double bins = 0.0;
    for (std::size_t j = 0; j < data_.features(); ++j) bins += data_.bins(j);
    bins /= static_cast<double>(std::max<std::size_t>(data_.features(), 1));
    const auto splits = static_cast<double>(splits_at(depth));
    auto cells = static_cast<double>(graph_.cells());
    for (std::size_t node = graph_.nodes(); node < routes_.size(); ++node) {
      const double rows = std::max(1.0, target_.outcome.count(stats_of(node)));
      cells += splits * bins * -std::expm1(-rows / bins);
    }
    check_cells(cells);
  }

  void check_cells(double cells) const {
    const auto width = static_cast<double>(target_.outcome.width());
    const double bytes = cells * (3 * sizeof(int) + width * sizeof(double));
    if (bytes > settings_.max_bytes || cells * width > 0.5 * std::numeric_limits<int>::max()) {
      throw TooLarge();
    }
  }

  void choose_features(int node, int depth, Rows rows, Scratch& scratch) const {
    std::vector<int>& features = scratch.features;
    features.resize(data_.features());
    std::iota(features.begin(), features.end(), 0);
    for (int step = node; step != 0; step = routes_[step].parent) {
      features.erase(std::lower_bound(features.begin(), features.end(), routes_[step].feature));
    }
    scratch.ranker.keep_best(features, splits_at(depth), rows, stats_of(node));
  }

  void expand_level(int depth, Job& job) {
    const std::size_t first = graph_.nodes();
    std::vector<TallyPlace> places(routes_.size() - first);
    std::vector<Scratch> scratches(job.threads(), {{data_, target_, 0.0}, {data_, target_}, {}});
    walk_rows(view(graph_), entries_, data_, depth, depth, job,
              [&](int node, Rows rows, std::size_t worker) {
                Scratch& scratch = scratches[worker];
                choose_features(node, depth, rows, scratch);
                const std::size_t before = scratch.tally.splits();
                scratch.tally.add_splits(rows, scratch.features);
                places[node - first] = {worker, before, scratch.tally.splits()};
                check_cells(static_cast<double>(graph_.cells() + scratch.tally.cells()));
              });
    reserve(scratches);
    KeyIndex children;
    for (const TallyPlace& place : places) {
      for (std::size_t split = place.first; split < place.last; ++split) {
        append_split(scratches[place.worker].tally, split, depth + 1 < settings_.depth, children);
      }
      graph_.node_splits.push_back(static_cast<int>(graph_.splits()));
    }
  }

  void reserve(const std::vector<Scratch>& scratches) {
    std::size_t cells = graph_.cells();
    for (const Scratch& scratch : scratches) cells += scratch.tally.cells();
    check_cells(static_cast<double>(cells));
    graph_.cell_bin.reserve(cells);
    graph_.cell_node.reserve(cells);
    graph_.cell_stats.reserve(cells * target_.outcome.width());
  }

  // Adds a split to the node being assembled, and queues those children that can be expanded.
  void append_split(const Tally& tally, std::size_t split, bool go_deeper, KeyIndex& children) {
    const Outcome outcome = target_.outcome;
    const int feature = tally.feature(split);
    const double* stats = tally.stats(split).begin();
    graph_.cell_stats.insert(graph_.cell_stats.end(), stats, tally.stats(split).end());
    for (const int bin : tally.bins(split)) {
      const bool expands = go_deeper && has_enough(outcome.count(stats), settings_.min_rows) &&
                           outcome.squares(stats) > 0.0;
      graph_.cell_node.push_back(expands ? child_node(feature, bin, children) : kLeaf);
      graph_.cell_bin.push_back(bin);
      stats += outcome.width();
    }
    graph_.split_feature.push_back(feature);
    graph_.split_cells.push_back(static_cast<int>(graph_.cells()));
  }

  int child_node(int feature, int bin, KeyIndex& children) {
    const auto parent = static_cast<int>(graph_.nodes());
    const std::uint64_t key = routes_[parent].key + hash_combine(feature + 1, bin);
    const auto [number, is_new] = children.insert(key);
    if (is_new) {
      routes_.push_back({parent, feature, key});
      entries_.push_back(static_cast<int>(graph_.cells()));
    }
    return static_cast<int>(routes_.size() - children.size()) + number;
  }

  const Binned& data_;
  const Target& target_;
  const GrowSettings& settings_;
  Graph graph_;

  std::vector<FirstRoute> routes_ = {{0, 0, 0}};
  std::vector<int> entries_ = {0};
};

}  // namespace

Graph grow_graph(const Binned& data, const Target& target, const GrowSettings& settings, Job& job) {
  return Grower(data, target, settings).grow(job);
}

}  // namespace legible::awe
