#include "awe/pool/pool.h"

#include <algorithm>

#include "awe/checksum.h"

namespace legible::awe {

std::uint64_t key_of(const Condition& condition) {
  std::uint64_t key = hash_combine(condition.feature + 1, static_cast<int>(condition.test));
  key = hash_combine(hash_combine(key, bits_of(condition.lower)), bits_of(condition.upper));
  for (const double value : condition.values) key = hash_combine(key, bits_of(value));
  return key;
}

void list_conditions(const Pool& pool, int rule, std::vector<int>& listed) {
  listed.clear();
  for (; rule != 0; rule = pool.parent[rule]) {
    const int feature = pool.feature_of(rule);
    const auto replaces = [&](int later) { return pool.conditions[later].feature == feature; };
    if (std::none_of(listed.begin(), listed.end(), replaces))
      listed.push_back(pool.condition[rule]);
  }
  std::reverse(listed.begin(), listed.end());
}

Pool without_unused(const Pool& pool, std::vector<int>& places) {
  std::vector<char> needed(pool.size(), 0);
  for (std::size_t rule = pool.size(); rule-- > 0;) {
    if (rule == 0 || pool.weight[rule] > 0.0) needed[rule] = 1;
    if (needed[rule] != 0) needed[pool.parent[rule]] = 1;
  }
  Pool kept{pool.outcome, {}, {}, {}, {}, {}};
  std::vector<int> new_rule(pool.size(), 0);
  std::vector<int> new_condition(pool.conditions.size(), -1);
  places.clear();
  for (std::size_t rule = 0; rule < pool.size(); ++rule) {
    if (needed[rule] == 0) continue;
    if (rule > 0 && new_condition[pool.condition[rule]] < 0) {
      new_condition[pool.condition[rule]] = static_cast<int>(kept.conditions.size());
      kept.conditions.push_back(pool.conditions[pool.condition[rule]]);
    }
    new_rule[rule] = static_cast<int>(places.size());
    places.push_back(static_cast<int>(rule));
    kept.parent.push_back(new_rule[pool.parent[rule]]);
    kept.condition.push_back(rule == 0 ? 0 : new_condition[pool.condition[rule]]);
    kept.weight.push_back(pool.weight[rule]);
    kept.stats.insert(kept.stats.end(), pool.stats_of(rule),
                      pool.stats_of(rule) + pool.outcome.width());
  }
  return kept;
}

}  // namespace legible::awe
