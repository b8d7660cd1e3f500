#ifndef LEGIBLE_SEARCH_TUNED_START_VALUES_H
#define LEGIBLE_SEARCH_TUNED_START_VALUES_H

#include <vector>

#include "search/tuned/race.h"

namespace legible {

// Random starting values for a template's named constants. Workers share it.
class StartValues {
 public:
  StartValues(const Problem& problem, const SearchRows& rows);

  double draw(std::size_t named, Random& random) const;

 private:
  double on_scale_of_data(Random& random) const;

  const Template& pattern_;
  const SearchRows& rows_;
  std::vector<std::size_t> columns_;
  // For each constant that sets a wave's frequency, the values that give the strongest waves.
  std::vector<std::vector<double>> frequencies_;
};

}  // namespace legible

#endif
