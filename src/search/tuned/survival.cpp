#include "search/tuned/survival.h"

namespace legible {

void TunedSurvival::before_ranking(SelectionPool& selection) const {
  selection.demote_repeats([&](const Standing& s) { return selection.pool[s.id]->structure; },
                           [](const Standing&, const Standing&) { return true; });
  selection.demote_repeats([](const Standing&) { return 0; }, SelectionPool::same_error);
}

// The k-th best of the smallest formulas is always on the k-th front, however poor it is.
void TunedSurvival::after_ranking(SelectionPool& selection) const {
  std::vector<std::size_t> counts(sizes_ + 1);
  const std::size_t quota = std::max<std::size_t>(2, 2 * selection.places / sizes_);
  std::size_t kept = 0;
  for (const Standing& point : selection.contenders) {
    const auto size = static_cast<std::size_t>(selection.pool[point.id]->features.size);
    if (++counts[std::min(sizes_, size)] <= quota || point.rank == 0) {
      selection.contenders[kept++] = point;
    }
  }
  selection.contenders.resize(kept);
}

}  // namespace legible
