#ifndef LEGIBLE_AWE_POOL_THIN_H
#define LEGIBLE_AWE_POOL_THIN_H

#include "awe/job.h"
#include "awe/pool/pool.h"
#include "awe/pool/sample.h"

namespace legible::awe {

// Moves the weight of each rule to another that covers nearly the same rows, and drops the
// rules that count least, so that at most `most` have weight. The pool is on bins. Returns whether
// each rule's weight is still there, as its own or merged into another rule.
std::vector<char> thin_rules(Pool& pool, const Sample& sample, std::size_t most, Job& job);

}  // namespace legible::awe

#endif
