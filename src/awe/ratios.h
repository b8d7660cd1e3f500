#ifndef LEGIBLE_AWE_RATIOS_H
#define LEGIBLE_AWE_RATIOS_H

#include <cstddef>
#include <vector>

#include "awe/data.h"
#include "awe/job.h"

namespace legible::awe {

struct Ratio {
  std::size_t numerator;
  std::size_t denominator;
};

// At most `count` ratios of positive measurements, each of which tells clearly more about the
// outcome than its two columns do separately. Rules on single columns follow such a boundary badly.
std::vector<Ratio> find_ratios(const Table& table, const Target& target, std::size_t count,
                               Job& job);

}  // namespace legible::awe

#endif
