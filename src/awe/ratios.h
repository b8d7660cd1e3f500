#ifndef LEGIBLE_AWE_RATIOS_H
#define LEGIBLE_AWE_RATIOS_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/data.h"
#include "awe/job.h"

namespace legible::awe {

struct Ratio {
  std::size_t numerator;
  std::size_t denominator;
};

// What a ratio must tell more than: either of its columns, or the sum of what both tell alone.
// Short of the latter, a ratio would only blur two separate effects.
enum class RatioRival : std::uint8_t { kEither, kBoth };

// At most `count` ratios of positive measurements, each of which tells clearly more about the
// outcome than either of its columns. Boxes follow a slanted boundary badly; a ratio is one slant.
std::vector<Ratio> find_ratios(const Table& table, const Target& target, std::size_t count,
                               RatioRival rival, Job& job);

}  // namespace legible::awe

#endif
