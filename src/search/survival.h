#ifndef LEGIBLE_SEARCH_SURVIVAL_H
#define LEGIBLE_SEARCH_SURVIVAL_H

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "search/individual.h"
#include "search/ranking.h"

namespace legible {

// The members and the newcomers of a population, as they compete for its places.
struct SelectionPool {
  std::size_t places = 0;
  std::vector<Individual*> pool;  // By the id of a standing.
  std::vector<Standing> contenders;
  std::vector<Standing> demoted;

  // Errors this close belong to one function written in two ways.
  static bool same_error(const Standing& a, const Standing& b) {
    return std::abs(b.error - a.error) <= 3e-6 * a.error;
  }

  // Within each group, in order of error, keeps the simplest of each run that is the same.
  template <typename Group, typename Same>
  void demote_repeats(const Group& group, const Same& same) {
    std::sort(contenders.begin(), contenders.end(), [&](const Standing& a, const Standing& b) {
      if (group(a) != group(b)) return group(a) < group(b);
      return std::tie(a.error, a.complexity, a.id) < std::tie(b.error, b.complexity, b.id);
    });
    std::size_t kept = 0;
    for (Standing point : contenders) {
      Standing* const last = kept == 0 ? nullptr : &contenders[kept - 1];
      if (last == nullptr || group(*last) != group(point) || !same(*last, point)) {
        contenders[kept++] = point;
        continue;
      }
      if (point.complexity < last->complexity) std::swap(point, *last);
      demoted.push_back(point);
    }
    contenders.resize(kept);
  }
};

// What a strategy adds to NSGA-II's rule of survival.
class Survival {
 public:
  Survival() = default;
  Survival(const Survival&) = delete;
  Survival& operator=(const Survival&) = delete;
  virtual ~Survival() = default;

  virtual void before_ranking(SelectionPool& selection) const = 0;
  virtual void after_ranking(SelectionPool& /*selection*/) const {}
  // Puts those of the last front that get the last places before `cut`, as nth_element() does.
  virtual void cut_front(Standing* first, Standing* cut, Standing* last) const {
    std::nth_element(first, cut, last, is_preferred);
  }
  // Whether the demoted fill places that the contenders leave empty.
  virtual bool keeps_demoted() const = 0;
};

}  // namespace legible

#endif
