#ifndef LEGIBLE_SEARCH_PAPER_STRATEGY_H
#define LEGIBLE_SEARCH_PAPER_STRATEGY_H

#include <memory>

#include "search/strategy.h"

namespace legible {

// The published algorithm: one population, for a fixed number of generations.
std::unique_ptr<Strategy> make_paper_strategy(const SearchContext& context);

}  // namespace legible

#endif
