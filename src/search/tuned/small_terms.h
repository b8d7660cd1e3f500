#ifndef LEGIBLE_SEARCH_TUNED_SMALL_TERMS_H
#define LEGIBLE_SEARCH_TUNED_SMALL_TERMS_H

#include <vector>

#include "search/individual.h"
#include "search/strategy.h"

namespace legible {

// A term that is a millionth of the outcome is lost in single precision. So where a formula fits
// nearly exactly, this searches what it leaves over, at that scale. Returns the formula with each
// correction, on the search scale. `front` is smallest first.
std::vector<TermSum> with_small_terms(const SearchContext& at,
                                      const std::vector<const Individual*>& front);

}  // namespace legible

#endif
