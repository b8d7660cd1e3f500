#ifndef LEGIBLE_SEARCH_TEMPLATE_STRATEGY_H
#define LEGIBLE_SEARCH_TEMPLATE_STRATEGY_H

#include <memory>

#include "search/strategy.h"

namespace legible {

// The search of a template, and of one shape for many groups. Without a hole it is a global search
// for the named constants.
std::unique_ptr<Strategy> make_template_strategy(const SearchContext& context);

}  // namespace legible

#endif
