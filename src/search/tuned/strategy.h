#ifndef LEGIBLE_SEARCH_TUNED_STRATEGY_H
#define LEGIBLE_SEARCH_TUNED_STRATEGY_H

#include <memory>

#include "search/strategy.h"

namespace legible {

// The default search. It restarts a population that has converged, and then breeds what the new one
// found with the best of all earlier ones.
std::unique_ptr<Strategy> make_tuned_strategy(const SearchContext& context);

}  // namespace legible

#endif
