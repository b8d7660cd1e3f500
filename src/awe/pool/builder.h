#ifndef LEGIBLE_AWE_POOL_BUILDER_H
#define LEGIBLE_AWE_POOL_BUILDER_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/key_index.h"
#include "awe/pool/tree.h"

namespace legible::awe {

// Gathers the rules of many trees into one pool, each once however it was reached.
class PoolBuilder {
 public:
  explicit PoolBuilder(Outcome outcome);

  // The rule that narrows `parent` by `condition`, which is added if it is new.
  int add(int parent, const Condition& condition);
  // Returns the rule of each branch, after the baseline's.
  std::vector<int> add(const std::vector<Branch>& tree);

  Pool& pool() { return pool_; }

 private:
  Pool pool_;
  KeyIndex rules_;
  KeyIndex conditions_;
  std::vector<std::uint64_t> condition_keys_;
  std::vector<int> listed_;
};

// The rows of a draw of this share of the sample's first `rows`.
std::vector<DrawnRow> draw_rows(const Sample& sample, std::size_t rows, std::size_t stream,
                                double share);

// Fills in the statistics of a pool on bins, from the sample's first `rows`.
void count_sample(Pool& pool, const Sample& sample, std::size_t rows, Job& job);

}  // namespace legible::awe

#endif
