#ifndef LEGIBLE_SEARCH_POPULATION_H
#define LEGIBLE_SEARCH_POPULATION_H

#include <utility>
#include <vector>

#include "search/survival.h"
#include "support/random.h"

namespace legible {

// NSGA-II's survival and selection. Members are kept in order of rank.
class Population {
 public:
  Population(std::size_t places, const Survival& survival) : places_(places), survival_(survival) {}

  const std::vector<Individual>& members() const { return members_; }
  std::size_t front_size() const;
  void clear();
  std::size_t places() const { return places_; }
  // Members beyond that number leave at the next absorb().
  void set_places(std::size_t places) { places_ = places; }

  // Keeps the best of the members and the newcomers. `newcomers` is left holding the losers,
  // whose storage can be used again.
  void absorb(std::vector<Individual>& newcomers);
  // The winner of a tournament of two.
  const Individual& select(Random& random) const;
  // The error that a newcomer has to beat if it is to survive.
  double admission_limit(double complexity, std::uint64_t structure) const;

 private:
  void open_selection(std::vector<Individual>& newcomers);
  void choose_survivors();
  void note_admission_limits();

  std::size_t places_;
  const Survival& survival_;
  std::vector<Individual> members_;
  std::vector<Standing> standings_;   // One for each member.
  std::vector<Standing> last_front_;  // Empty while there is room to spare.
  std::vector<std::pair<std::uint64_t, double>> errors_by_structure_;
  SelectionPool selection_;
  std::vector<Individual> survivors_;
  Ranker ranker_;
};

}  // namespace legible

#endif
