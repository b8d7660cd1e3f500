#include "search/ranking.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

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

void Ranker::rank(std::vector<Standing>& points) {
  std::sort(points.begin(), points.end(), [](const Standing& a, const Standing& b) {
    return std::tie(a.complexity, a.error, a.id) < std::tie(b.complexity, b.error, b.id);
  });
  // In this order a front dominates a point exactly when its latest member does.
  last_in_front_.clear();
  front_starts_.assign(points.size() + 1, 0);
  for (Standing& point : points) {
    const auto front = std::partition_point(
        last_in_front_.begin(), last_in_front_.end(), [&](const Standing& last) {
          return last.error < point.error ||
                 (last.error == point.error && last.complexity < point.complexity);
        });
    point.rank = static_cast<std::uint32_t>(front - last_in_front_.begin());
    ++front_starts_[point.rank + 1];
    if (front == last_in_front_.end()) {
      last_in_front_.push_back(point);
    } else {
      *front = point;
    }
  }

  std::partial_sum(front_starts_.begin(), front_starts_.end(), front_starts_.begin());
  grouped_.resize(points.size());
  for (const Standing& point : points) grouped_[front_starts_[point.rank]++] = point;
  points.swap(grouped_);
  std::size_t begin = 0;
  for (std::size_t front = 0; front < last_in_front_.size(); ++front) {
    set_crowding(points.data() + begin, points.data() + front_starts_[front]);
    begin = front_starts_[front];
  }
}

}  // namespace legible
