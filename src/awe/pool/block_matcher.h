#ifndef LEGIBLE_AWE_POOL_BLOCK_MATCHER_H
#define LEGIBLE_AWE_POOL_BLOCK_MATCHER_H

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "awe/pool/pool.h"

namespace legible::awe {

// Matches 64 rows at once, with a bit for each. For many rows it is several times quicker than
// Matcher, which costs less to set up.
class BlockMatcher {
 public:
  using Mask = std::uint64_t;
  static constexpr std::size_t kRows = 64;

  // Refers to the pool.
  BlockMatcher(const Pool& pool, std::size_t features);

  // For each rule, which rows meet it. `values` holds the features of each row in turn, with
  // infinity for missing.
  void match(Span<double> values, std::size_t rows, std::vector<Mask>& masks) const;

  // Calls `use(row)` for each row of a mask, in order.
  template <typename Use>
  static void for_each_row(Mask mask, const Use& use) {
    for (; mask != 0; mask &= mask - 1) use(static_cast<std::size_t>(__builtin_ctzll(mask)));
  }

 private:
  std::size_t place(std::size_t feature, double value) const;

  const Pool& pool_;
  std::vector<double> ends_;  // Those of each feature's ranges in turn, ascending to infinity.
  std::vector<std::ptrdiff_t> first_end_;
  // A condition is a union of ranges, each given by the places of its ends.
  std::vector<std::pair<int, int>> ranges_;
  std::vector<std::size_t> first_range_ = {0};
};

}  // namespace legible::awe

#endif
