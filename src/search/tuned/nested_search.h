#ifndef LEGIBLE_SEARCH_TUNED_NESTED_SEARCH_H
#define LEGIBLE_SEARCH_TUNED_NESTED_SEARCH_H

#include <vector>

#include "search/strategy.h"

namespace legible {

// A formula's value on each row, from which a related problem's outcome is made.
std::vector<double> values_of(const Tree& formula, const Dataset<double>& data);

// A short default search of a related problem. Returns its formulas, shortest description first.
std::vector<Candidate> run_nested_search(const SearchContext& at, Table table,
                                         const Specification& spec, std::size_t most_generations,
                                         const SearchState& from = {});

}  // namespace legible

#endif
