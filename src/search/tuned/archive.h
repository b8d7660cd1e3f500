#ifndef LEGIBLE_SEARCH_TUNED_ARCHIVE_H
#define LEGIBLE_SEARCH_TUNED_ARCHIVE_H

#include <cstddef>
#include <map>
#include <vector>

#include "fit/problem.h"
#include "search/individual.h"

namespace legible {

// The best formulas ever seen: the most accurate of each size and of each complexity, and those
// with the shortest descriptions.
class Archive {
 public:
  explicit Archive(const Problem& problem) : problem_(problem) {}

  void consider(const std::vector<Individual>& individuals);
  // The members that no smaller one beats on error, smallest first.
  std::vector<const Individual*> front() const { return front_of(by_size_); }
  // By its estimated description. There is none until something has been considered.
  const Individual* best() const { return shortest_.empty() ? nullptr : &shortest_.front(); }
  double shortest_description() const {
    return shortest_.empty() ? kUnfit : shortest_.front().description;
  }
  // While the best formula is nearly as long as it may be, the data has more to say.
  bool has_room_to_grow() const;
  // Each structure that is worth polishing, best supported first.
  std::vector<const Individual*> finalists() const;

 private:
  static std::vector<const Individual*> front_of(const std::map<double, Individual>& members);
  void rank_by_description(const Individual& one);

  const Problem& problem_;
  std::map<double, Individual> by_size_;
  std::map<double, Individual> by_complexity_;
  // Estimates miss what polishing sees, so plainer formulas have places of their own.
  std::map<std::pair<int, int>, Individual> by_size_and_plainness_;
  std::vector<Individual> shortest_;  // One of each structure, shortest first.
};

}  // namespace legible

#endif
