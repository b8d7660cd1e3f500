#include "awe/graph/rules.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "awe/rule_limit.h"
#include "support/random.h"

namespace legible::awe {

namespace {

constexpr int kNone = -1;

void add_condition(Rule& rule, int condition) {
  int at = rule.depth++;
  for (; at > 0 && rule.conditions[at - 1] > condition; --at) {
    rule.conditions[at] = rule.conditions[at - 1];
  }
  rule.conditions[at] = condition;
}

bool generalises(const Rule& shorter, const Rule& longer) {
  const Span<int> few = shorter.listed();
  const Span<int> many = longer.listed();
  return shorter.depth < longer.depth &&
         std::includes(many.begin(), many.end(), few.begin(), few.end());
}

std::uint64_t mean_key(const Rule& rule, Outcome outcome) {
  double mixed = 0.0;
  for (std::size_t k = 0; k < outcome.dimensions(); ++k) {
    mixed = 1.7 * mixed + outcome.mean(rule.stats, rule.count, k);
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, &mixed, sizeof bits);
  return scramble(bits);
}

}  // namespace

Finders graph_finders(const GraphModel& model, const Priors& priors, const Table& table,
                      std::size_t workers) {
  Finders finders{model.outcome, table.rows, table.columns.size(), {}};
  while (finders.of_worker.size() < workers) {
    finders.of_worker.push_back(std::make_unique<RuleList>(model, priors, table));
  }
  return finders;
}

const std::vector<Rule>& RuleList::find(std::size_t row, int target) {
  gather(row);
  return weighted(model_.channels() == 1 ? 0 : target);
}

const std::vector<Link>& RuleList::links() {
  std::stable_sort(links_.begin(), links_.end(), [&](const Link& a, const Link& b) {
    return rules_[a.child].depth > rules_[b.child].depth;
  });
  return links_;
}

void RuleList::gather(std::size_t row) {
  index_.clear();
  rules_.clear();
  links_.clear();
  weights_.clear();
  double vote_totals = 0.0;
  for (std::size_t member = 0; member < model_.members.size(); ++member) {
    weigher_.weigh(member, row);
    add_trace(model_.members[member]);
    vote_totals += weigher_.vote();
  }
  for (double& weight : weights_) weight /= vote_totals;
}

void RuleList::add_trace(const Member& member) {
  const Trace& trace = weigher_.trace();
  const std::size_t channels = model_.channels();

  rule_of_step_.resize(trace.size());
  for (std::size_t s = 0; s < trace.size(); ++s) {
    const Step& step = trace.step(s);
    const int parent = s == 0 ? kNone : rule_of_step_[step.parent];
    const int condition = s == 0 ? 0 : member.conditions[step.feature][step.bin - 1];
    const std::uint64_t key = s == 0 ? 0 : rules_[parent].key + hash_combine(1, condition);
    const auto [number, is_new] = index_.insert(key);
    if (is_new) {
      Rule rule = s == 0 ? Rule() : rules_[parent];
      if (s > 0) {
        require(rule.depth < kMostDepth, "a rule is too long");
        add_condition(rule, condition);
      }
      rule.key = key;
      rule.stats = step.stats;
      rule.count = step.count;
      rules_.push_back(rule);
      for (std::size_t c = 0; c < channels; ++c) weights_.push_back(0.0);
    }
    rule_of_step_[s] = number;
    for (std::size_t c = 0; c < channels; ++c) {
      weights_[number * channels + c] += weigher_.vote() * weigher_.weights(c)[s];
    }
  }
  for (std::size_t s = 0; s < trace.size(); ++s) {
    for (int edge = trace.step(s).first_edge; edge < trace.step(s).last_edge; ++edge) {
      links_.push_back({rule_of_step_[s], rule_of_step_[trace.child(edge)], trace.feature(edge)});
    }
  }
}

const std::vector<Rule>& RuleList::weighted(std::size_t channel) {
  for (std::size_t r = 0; r < rules_.size(); ++r) {
    rules_[r].weight = weights_[r * model_.channels() + channel];
    require(std::isfinite(rules_[r].weight), "a weight is not finite");
  }
  merge_redundant();
  limit_rules(rules_, model_.weighting.max_rules, model_.outcome);
  return rules_;
}

bool RuleList::same_mean(const Rule& a, const Rule& b) const {
  const Outcome outcome = model_.outcome;
  for (std::size_t k = 0; k < outcome.dimensions(); ++k) {
    if (outcome.mean(a.stats, a.count, k) != outcome.mean(b.stats, b.count, k)) return false;
  }
  return true;
}

// A rule that only adds conditions to one with the same mean hands its weight to the first such.
// Rules are grouped by their mean, shortest first, so that few pairs are compared.
void RuleList::merge_redundant() {
  index_.clear();
  group_heads_.clear();
  next_in_group_.resize(rules_.size());
  order_.clear();
  for (int depth = 1, left = static_cast<int>(rules_.size()) - 1; left > 0; ++depth) {
    for (std::size_t r = 1; r < rules_.size(); ++r) {
      if (rules_[r].depth != depth) continue;
      --left;
      if (rules_[r].weight > 0.0) order_.push_back(static_cast<int>(r));
    }
  }
  for (const int r : order_) {
    Rule& rule = rules_[r];
    const auto [group, is_new] = index_.insert(mean_key(rule, model_.outcome));
    if (is_new) group_heads_.push_back(kNone);
    int shorter = kNone;
    int* link = &group_heads_[group];
    for (; *link != kNone && rules_[*link].depth < rule.depth; link = &next_in_group_[*link]) {
      const Rule& other = rules_[*link];
      if (generalises(other, rule) && same_mean(other, rule) &&
          (shorter == kNone || comes_before(other, rules_[shorter]))) {
        shorter = *link;
      }
    }
    if (shorter != kNone) {
      rules_[shorter].weight += std::exchange(rule.weight, 0.0);
    } else {
      next_in_group_[r] = std::exchange(*link, r);
    }
  }
}

}  // namespace legible::awe
