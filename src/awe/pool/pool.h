#ifndef LEGIBLE_AWE_POOL_POOL_H
#define LEGIBLE_AWE_POOL_POOL_H

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "awe/data.h"

namespace legible::awe {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

enum class Test : std::uint8_t { kRange, kAmong, kMissing };

// `lower < x <= upper`, x among the ascending `values`, or x missing. Only a factor's condition
// has several values, which are codes of levels.
struct Condition {
  int feature = 0;
  Test test = Test::kRange;
  double lower = -kInfinity;
  double upper = kInfinity;
  std::vector<double> values;
};

std::uint64_t key_of(const Condition& condition);

// Rules, each with one weight. A prediction is the weighted average of the rules that a row meets.
//
// Rule 0 is the baseline. Every other rule narrows an earlier one, its parent, by a condition that
// replaces any on the same feature. A rule without weight is only a step towards others.
struct Pool {
  Outcome outcome;
  std::vector<Condition> conditions;
  std::vector<int> parent = {0};
  std::vector<int> condition = {0};
  std::vector<double> stats;  // Outcome::width() for each rule.
  std::vector<double> weight;

  std::size_t size() const { return parent.size(); }
  const double* stats_of(std::size_t rule) const { return &stats[rule * outcome.width()]; }
  int feature_of(std::size_t rule) const { return conditions[condition[rule]].feature; }
};

// The conditions in force, one for each feature.
void list_conditions(const Pool& pool, int rule, std::vector<int>& listed);

// The rules that have weight, and the steps to them. `places` receives their old numbers.
Pool without_unused(const Pool& pool, std::vector<int>& places);

}  // namespace legible::awe

#endif
