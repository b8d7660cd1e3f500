#include "awe/rule_limit.h"

#include <cmath>
#include <utility>

namespace legible::awe {

namespace {

constexpr int kNoRule = -1;

double distance(const Rule& a, const Rule& b, Outcome outcome) {
  double sum = 0.0;
  for (std::size_t k = 0; k < outcome.dimensions(); ++k) {
    sum += std::abs(outcome.mean(a.stats, a.count, k) - outcome.mean(b.stats, b.count, k));
  }
  return sum;
}

}  // namespace

void limit_rules(std::vector<Rule>& rules, std::size_t most, Outcome outcome) {
  for (Rule& rule : rules) rule.own_weight = rule.weight;
  if (most == 0) return;
  std::vector<int> order;
  for (std::size_t r = 0; r < rules.size(); ++r) {
    if (rules[r].weight > 0.0) order.push_back(static_cast<int>(r));
  }
  if (order.size() <= most) return;
  std::vector<int> nearest(rules.size(), 0);
  std::vector<double> distances(rules.size(), 1.0);
  for (std::size_t kept = 0; kept < most; ++kept) {
    int best = kNoRule;
    double best_score = 0.0;
    for (const int r : order) {
      const double score = rules[r].weight * distances[r];
      if (score > best_score * (1.0 + 1e-9)) {
        best_score = score;
        best = r;
      }
    }
    if (best == kNoRule) break;
    for (const int r : order) {
      const double apart = distance(rules[r], rules[best], outcome);
      if (kept == 0 || apart < distances[r] * (1.0 - 1e-9)) {
        distances[r] = apart;
        nearest[r] = best;
      }
    }
  }
  for (const int r : order) {
    if (nearest[r] != r) rules[nearest[r]].weight += std::exchange(rules[r].weight, 0.0);
  }
}

}  // namespace legible::awe
