#ifndef LEGIBLE_SEARCH_TUNED_PRODUCT_SEARCH_H
#define LEGIBLE_SEARCH_TUNED_PRODUCT_SEARCH_H

#include <vector>

#include "search/strategy.h"

namespace legible {

// A beam search for products of powers of sums, such as a root of a sum or a ratio of two, which
// mutation reaches only by changing several exponents at once. It enumerates the small parts that
// could be added, screens them by dot products, and solves the inner exponents by variable
// projection. Adds the best product of each depth to `out`, on the search scale.
void search_products(const SearchContext& at, std::size_t width, std::vector<TermSum>& out);

}  // namespace legible

#endif
