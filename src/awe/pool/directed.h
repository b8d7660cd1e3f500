#ifndef LEGIBLE_AWE_POOL_DIRECTED_H
#define LEGIBLE_AWE_POOL_DIRECTED_H

#include <vector>

#include "awe/pool/distil.h"
#include "awe/pool/partition.h"

namespace legible::awe {

// A pool in which directed features enter only through monotone partitions.
struct DirectedPool {
  Pool pool;  // Its weights are those of the rules outside the partitions.
  std::vector<MonotonePartition> partitions;
};

// Keeps the rules of `free` that bound no directed feature. The others are grouped by the rest of
// their conditions, and each group becomes partitions that are about as fine as its rules were.
// The examples have been matched to `free`, which has counted the sample's first `rows`.
DirectedPool impose_directions(const Pool& free, const Examples& examples, const Sample& sample,
                               std::size_t rows, const PoolSettings& settings, Job& job);

}  // namespace legible::awe

#endif
