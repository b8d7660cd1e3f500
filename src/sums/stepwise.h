#ifndef LEGIBLE_SUMS_STEPWISE_H
#define LEGIBLE_SUMS_STEPWISE_H

#include <vector>

#include "sums/solver.h"

namespace legible::sums {

// Searches for sums by stepwise selection: it adds the best term, and then drops or swaps terms for
// as long as that shortens the description. Returns the best sum of each length, for
// each link; a length that none reached has no finite description.
std::vector<Sum> select_terms(const Design& design, const std::vector<Term>& evolved,
                              bool tries_log_link, Workers& workers, Cancellation& cancellation);

}  // namespace legible::sums

#endif
