#include "search/tuned/survival.h"

namespace legible {

void TunedSurvival::before_ranking(Contest& contest) const {
  contest.demote_repeats([&](const Standing& s) { return contest.pool[s.id]->shape; },
                         [](const Standing&, const Standing&) { return true; });
  contest.demote_repeats([](const Standing&) { return 0; }, Contest::same_error);
}

// The k-th best of the smallest formulas is always on the k-th front, however poor it is.
void TunedSurvival::after_ranking(Contest& contest) const {
  std::vector<std::size_t> counts(sizes_ + 1);
  std::size_t kept = 0;
  for (const Standing& point : contest.contenders) {
    const auto size = static_cast<std::size_t>(contest.pool[point.id]->features.size);
    if (++counts[std::min(sizes_, size)] <= quota_ || point.rank == 0) {
      contest.contenders[kept++] = point;
    }
  }
  contest.contenders.resize(kept);
}

}  // namespace legible
