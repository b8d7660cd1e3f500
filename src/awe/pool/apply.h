#ifndef LEGIBLE_AWE_POOL_APPLY_H
#define LEGIBLE_AWE_POOL_APPLY_H

#include <cstddef>
#include <vector>

#include "awe/job.h"
#include "awe/pool/matcher.h"
#include "awe/rule_finder.h"

namespace legible::awe {

// A pool on values, applied to a table. `most` limits the rules behind a prediction, unless 0.

// As predict() for graphs.
std::vector<double> predict_pool(const Pool& pool, const Table& table, std::size_t most, Job& job);

// The finders refer to their arguments.
Finders pool_finders(const Pool& pool, const Matcher& matcher, const Table& table, std::size_t most,
                     std::size_t workers);

// The statistics of these rows for each rule.
std::vector<double> count_pool(const Pool& pool, const Table& table, const Target& target,
                               Job& job);

}  // namespace legible::awe

#endif
