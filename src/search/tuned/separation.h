#ifndef LEGIBLE_SEARCH_TUNED_SEPARATION_H
#define LEGIBLE_SEARCH_TUNED_SEPARATION_H

#include <vector>

#include "search/strategy.h"
#include "search/tuned/factors.h"

namespace legible {

// Divides the outcome by a factor, and searches the rest in the other variables alone. Sums that
// were buried in a product are then terms, which least squares can solve. Returns whole formulas,
// on the search scale. The first attempt is broad, and later ones are deep.
std::vector<TermSum> search_without(const SearchContext& at, const KnownFactor& factor,
                                    std::size_t attempt);

}  // namespace legible

#endif
