#ifndef LEGIBLE_SEARCH_POPULATION_H
#define LEGIBLE_SEARCH_POPULATION_H

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "search/individual.h"
#include "search/ranking.h"
#include "search/settings.h"
#include "support/random.h"

namespace legible {

// NSGA-II's survival and selection. Members are kept in order of rank.
class Population {
 public:
  explicit Population(const Settings& settings) : settings_(settings) {}

  const std::vector<Individual>& members() const { return members_; }
  std::size_t front_size() const;
  void clear();

  // Keeps the best of the members and the newcomers. `newcomers` is left holding the losers,
  // whose storage can be used again.
  void absorb(std::vector<Individual>& newcomers);

  // The winner of a tournament of two.
  const Individual& select(Random& random) const;

  // The error that a newcomer has to beat if it is to survive.
  double admission_limit(double complexity, std::uint64_t shape) const;

 private:
  void find_contenders();
  template <typename Before, typename Same>
  void demote_repeats(const Before& before, const Same& same);
  void demote_surplus_of_a_size();
  void choose_survivors();
  void note_admission_limits();

  const Settings& settings_;
  std::vector<Individual> members_;
  std::vector<Standing> standings_;   // One for each member.
  std::vector<Standing> last_front_;  // Empty while there is room to spare.
  std::vector<std::pair<std::uint64_t, double>> errors_by_shape_;

  std::vector<Individual*> pool_;
  std::vector<Standing> contenders_;
  std::vector<Standing> demoted_;
  std::vector<Individual> survivors_;
  Ranker ranker_;
};

}  // namespace legible

#endif
