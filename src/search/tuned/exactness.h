#ifndef LEGIBLE_SEARCH_TUNED_EXACTNESS_H
#define LEGIBLE_SEARCH_TUNED_EXACTNESS_H

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "fit/fitter.h"
#include "fit/problem.h"
#include "search/individual.h"

namespace legible {

// Single precision cannot tell a law from a very good approximation of it, so nearly exact
// formulas are tuned again in double precision, on a few rows.
class ExactnessCheck {
 public:
  explicit ExactnessCheck(const Problem& problem);

  // The first formula of the front that fits exactly, or null.
  const Individual* simplest_exact(const std::vector<const Individual*>& front);

 private:
  Dataset<double> data_;
  Fitter<double> fitter_;
  std::unordered_map<std::uint64_t, bool> verdicts_;
};

}  // namespace legible

#endif
