#ifndef LEGIBLE_AWE_POOL_ROWS_OF_RULES_H
#define LEGIBLE_AWE_POOL_ROWS_OF_RULES_H

#include <cstddef>
#include <functional>

#include "awe/job.h"
#include "awe/pool/pool.h"
#include "awe/pool/sample.h"

namespace legible::awe {

using RuleVisit = std::function<void(int rule, Span<int> rows)>;

// Calls `visit` for each rule of a pool on bins, with those of the sample's first `rows` that meet
// it, in order. With many rules and rows this is much faster than matching row by row.
void visit_rows_of_rules(const Pool& pool, const Sample& sample, std::size_t rows, Job& job,
                         const RuleVisit& visit);

}  // namespace legible::awe

#endif
