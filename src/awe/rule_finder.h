#ifndef LEGIBLE_AWE_RULE_FINDER_H
#define LEGIBLE_AWE_RULE_FINDER_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "awe/data.h"

namespace legible::awe {

// A set of conditions, with the statistics of the training rows that meet them.
struct Rule {
  std::uint64_t key = 0;
  const double* stats = nullptr;
  double count = 0.0;
  double weight = 0.0;
  double own_weight = 0.0;  // Before a limit on the number of rules handed it that of others.
  int number = 0;           // In its pool. A graph's rules have none.
  int depth = 0;
  std::array<int, kMostDepth> conditions{};

  Span<int> listed() const { return {conditions.data(), static_cast<std::size_t>(depth)}; }
};

// By depth, then by the numbers of the conditions.
inline bool comes_before(const Rule& a, const Rule& b) {
  return a.depth != b.depth ? a.depth < b.depth : a.conditions < b.conditions;
}

// One rule narrows another by a condition on a feature, which counts from 0.
struct Link {
  int parent;
  int child;
  int feature;
};

// What explanations need of any model. Each worker has its own.
class RuleFinder {
 public:
  RuleFinder() = default;
  RuleFinder(const RuleFinder&) = delete;
  RuleFinder& operator=(const RuleFinder&) = delete;
  RuleFinder(RuleFinder&&) = delete;
  RuleFinder& operator=(RuleFinder&&) = delete;
  virtual ~RuleFinder() = default;

  // The distinct rules that a row meets, with weights that sum to 1 and may be 0. The baseline is
  // first. `target` is the class to explain, from 0.
  virtual const std::vector<Rule>& find(std::size_t row, int target) = 0;

  // The links among the rules last found. Those out of a rule come before those into it.
  virtual const std::vector<Link>& links() = 0;
};

// A model applied to some rows.
struct Finders {
  Outcome outcome;
  std::size_t rows = 0;
  std::size_t features = 0;
  std::vector<std::unique_ptr<RuleFinder>> of_worker;
};

}  // namespace legible::awe

#endif
