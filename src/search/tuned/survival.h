#ifndef LEGIBLE_SEARCH_TUNED_SURVIVAL_H
#define LEGIBLE_SEARCH_TUNED_SURVIVAL_H

#include <algorithm>

#include "search/survival.h"

namespace legible {

// Keeps a population varied: one formula of each shape, and no more than a share of each size.
class TunedSurvival final : public Survival {
 public:
  explicit TunedSurvival(int max_size) : sizes_(static_cast<std::size_t>(max_size)) {}

  void before_ranking(SelectionPool& selection) const override;
  void after_ranking(SelectionPool& selection) const override;
  bool keeps_demoted() const override { return false; }

 private:
  std::size_t sizes_;
};

}  // namespace legible

#endif
