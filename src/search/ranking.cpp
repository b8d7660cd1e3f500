#include "search/ranking.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "support/bits.h"
#include "support/random.h"

namespace legible {

namespace {

// Along a front, complexity rises as error falls. Equal points are in order of id under both
// objectives, so the first of them takes both lower gaps and the last takes both upper gaps.
void set_crowding(Standing* const begin, Standing* const end) {
  constexpr double kBoundary = std::numeric_limits<double>::infinity();
  const double complexity_range = end[-1].complexity - begin->complexity;
  const double error_range = begin->error - end[-1].error;
  for (Standing* first = begin; first != end;) {
    Standing* next = first;
    while (next != end && next->complexity == first->complexity) (next++)->crowding = 0.0;
    Standing* const last = next - 1;
    if (first == begin || next == end) {
      first->crowding = kBoundary;
      last->crowding = kBoundary;
    } else {
      first->crowding += (first->complexity - first[-1].complexity) / complexity_range +
                         (first->error - next->error) / error_range;
      last->crowding += (next->complexity - last->complexity) / complexity_range +
                        (first[-1].error - last->error) / error_range;
    }
    first = next;
  }
}

}  // namespace

void Ranker::find_clusters(const std::vector<Standing>& points) {
  std::size_t slots = 1;
  while (slots < 2 * points.size()) slots *= 2;
  slots_.assign(slots, 0);
  clusters_.clear();
  cluster_of_.clear();
  for (const Standing& point : points) {
    std::size_t slot = scramble(bits_of(point.complexity + 0.0) ^ bits_of(point.error + 0.0));
    for (slot &= slots - 1; slots_[slot] != 0; slot = (slot + 1) & (slots - 1)) {
      const Standing& known = clusters_[slots_[slot] - 1].first;
      if (known.complexity == point.complexity && known.error == point.error) break;
    }
    if (slots_[slot] == 0) {
      clusters_.push_back({point, 0, 0});
      slots_[slot] = static_cast<std::uint32_t>(clusters_.size());
    }
    ++clusters_[cluster_of_.emplace_back(slots_[slot] - 1)].count;
  }
}

void Ranker::rank(std::vector<Standing>& points) {
  find_clusters(points);
  sorted_.clear();
  for (Cluster& cluster : clusters_) sorted_.push_back(&cluster);
  std::sort(sorted_.begin(), sorted_.end(), [](const Cluster* a, const Cluster* b) {
    return std::tie(a->first.complexity, a->first.error) <
           std::tie(b->first.complexity, b->first.error);
  });
  // In this order a front dominates a point exactly when its least error does.
  least_errors_.clear();
  front_starts_.assign(clusters_.size() + 1, 0);
  for (Cluster* const cluster : sorted_) {
    const double error = cluster->first.error;
    const auto front = std::upper_bound(least_errors_.begin(), least_errors_.end(), error);
    cluster->first.rank = static_cast<std::uint32_t>(front - least_errors_.begin());
    cluster->place = front_starts_[cluster->first.rank + 1];
    front_starts_[cluster->first.rank + 1] += cluster->count;
    (front == least_errors_.end() ? least_errors_.emplace_back() : *front) = error;
  }

  std::partial_sum(front_starts_.begin(), front_starts_.end(), front_starts_.begin());
  grouped_.resize(points.size());
  for (std::size_t index = 0; index < points.size(); ++index) {
    Cluster& cluster = clusters_[cluster_of_[index]];
    points[index].rank = cluster.first.rank;
    grouped_[front_starts_[cluster.first.rank] + cluster.place++] = points[index];
  }
  points.swap(grouped_);
  for (std::size_t front = 0; front < least_errors_.size(); ++front)
    set_crowding(points.data() + front_starts_[front], points.data() + front_starts_[front + 1]);
}

}  // namespace legible
