#include "awe/explain.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "awe/key_index.h"

namespace legible::awe {

namespace {

// Calls `use(row, rules, finder)` in parallel for the rows from `first` up to `last`.
template <typename Use>
void for_each_row(const Finders& finders, Span<int> targets, std::size_t first, std::size_t last,
                  Job& job, const Use& use) {
  job.for_each(last - first, [&](std::size_t offset, std::size_t worker) {
    const std::size_t row = first + offset;
    RuleFinder& finder = *finders.of_worker[worker];
    use(row, finder.find(row, targets[row]), finder);
  });
}

RowRules fold_tail(const std::vector<Rule>& rules, std::size_t top, Outcome outcome, int target) {
  std::vector<const Rule*> order;
  for (std::size_t r = 1; r < rules.size(); ++r) {
    if (rules[r].weight > 0.0) order.push_back(&rules[r]);
  }
  // A remainder of one rule would hide it and save nothing.
  const std::size_t shown = order.size() <= top + 1 ? order.size() : top;
  std::partial_sort(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(shown), order.end(),
                    [](const Rule* a, const Rule* b) {
                      return a->weight != b->weight ? a->weight > b->weight : comes_before(*a, *b);
                    });
  RowRules folded;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const Rule& rule = *order[place];
    if (place < shown) {
      folded.rules.push_back(rule);
    } else {
      ++folded.rest_rules;
      folded.rest_weight += rule.weight;
      folded.rest_sum += rule.weight * outcome.mean(rule.stats, rule.count, target);
    }
  }
  if (rules[0].weight > 0.0) folded.rules.push_back(rules[0]);
  return folded;
}

// Weight flows back to the baseline, in equal parts where a rule has several parents.
void add_contributions(const std::vector<Rule>& rules, const std::vector<Link>& links,
                       Span<int> condition_features, Outcome outcome, int target,
                       std::vector<FeatureShare>& shares) {
  const auto value = [&](int r) { return outcome.mean(rules[r].stats, rules[r].count, target); };
  std::vector<double> flows;
  flows.reserve(rules.size());
  for (const Rule& rule : rules) flows.push_back(rule.weight);
  std::vector<int> parents(rules.size(), 0);
  for (const Link& link : links) ++parents[link.child];
  std::vector<double> clearest(2 * shares.size(), 0.0);
  for (const Link& link : links) {
    const double flow = flows[link.child] / parents[link.child];
    flows[link.parent] += flow;
    const double moved = flow * (value(link.child) - value(link.parent));
    FeatureShare& share = shares[link.feature + 1];
    share.contribution += moved;
    // A condition on many rows makes a better reason than a narrow one.
    const double clarity = std::abs(moved) * rules[link.child].count;
    double& best = clearest[2 * link.feature + (moved > 0.0 ? 1 : 0)];
    if (!(clarity > best)) continue;
    best = clarity;
    for (const int condition : rules[link.child].listed()) {
      if (condition_features[condition] == link.feature + 1)
        (moved > 0.0 ? share.raising : share.lowering) = condition;
    }
  }
  shares[0].contribution = value(0);
}

std::vector<FeatureShare> share_out(const std::vector<Rule>& rules, const std::vector<Link>& links,
                                    Span<int> condition_features, std::size_t features,
                                    Outcome outcome, int target) {
  std::vector<FeatureShare> shares(features + 1);
  std::vector<int> alone(features + 1, 0);
  for (const Rule& rule : rules) {
    const double value = outcome.mean(rule.stats, rule.count, target);
    const int parts = std::max(rule.depth, 1);
    for (int part = 0; part < parts; ++part) {
      const int feature = rule.depth == 0 ? 0 : condition_features[rule.conditions[part]];
      FeatureShare& share = shares[feature];
      share.feature = feature;
      share.weight += rule.weight / parts;
      share.sum += rule.weight / parts * value;
      share.count_sum += rule.weight / parts * rule.count;
      if (parts > 1) continue;
      if (++alone[feature] == 1) share.alone_value = value;
      share.alone_value += (value - share.alone_value) / alone[feature];
    }
  }
  add_contributions(rules, links, condition_features, outcome, target, shares);
  std::vector<FeatureShare> used = {shares[0]};
  std::copy_if(shares.begin() + 1, shares.end(), std::back_inserter(used),
               [](const FeatureShare& share) { return share.weight > 0.0; });
  return used;
}

}  // namespace

std::vector<RowRules> explain_rules(const Finders& finders, Span<int> targets, std::size_t top,
                                    Job& job) {
  std::vector<RowRules> explained(finders.rows);
  for_each_row(finders, targets, 0, finders.rows, job,
               [&](std::size_t row, const std::vector<Rule>& rules, RuleFinder&) {
                 explained[row] = fold_tail(rules, top, finders.outcome, targets[row]);
               });
  return explained;
}

std::vector<std::vector<FeatureShare>> explain_features(const Finders& finders, Span<int> targets,
                                                        Span<int> condition_features, Job& job) {
  std::vector<std::vector<FeatureShare>> explained(finders.rows);
  for_each_row(finders, targets, 0, finders.rows, job,
               [&](std::size_t row, const std::vector<Rule>& rules, RuleFinder& finder) {
                 explained[row] = share_out(rules, finder.links(), condition_features,
                                            finders.features, finders.outcome, targets[row]);
               });
  return explained;
}

// Rows are weighed in parallel, a batch at a time, and added in order, so that the sums do not
// depend on the threads.
std::vector<RuleTotal> total_rules(const Finders& finders, Span<int> targets,
                                   Span<double> case_weights, Job& job) {
  std::vector<std::vector<Rule>> batch(4 * job.threads());
  std::vector<RuleTotal> totals;
  KeyIndex index;
  for (std::size_t first = 0; first < finders.rows; first += batch.size()) {
    const std::size_t last = std::min(finders.rows, first + batch.size());
    const double done = static_cast<double>(first) / static_cast<double>(finders.rows);
    job.set_stage(done, done);
    for_each_row(finders, targets, first, last, job,
                 [&](std::size_t row, const std::vector<Rule>& rules, RuleFinder&) {
                   batch[row - first] = rules;
                 });
    for (std::size_t row = first; row < last; ++row) {
      for (const Rule& rule : batch[row - first]) {
        const auto [number, is_new] = index.insert(rule.key);
        if (is_new) {
          totals.push_back({rule, 0.0});
          totals.back().rule.weight = 0.0;
        }
        totals[number].rule.weight += case_weights[row] * rule.weight;
        totals[number].rows += case_weights[row];
      }
    }
  }
  const auto is_unused = [](const RuleTotal& total) { return total.rule.weight == 0.0; };
  totals.erase(std::remove_if(totals.begin(), totals.end(), is_unused), totals.end());
  return totals;
}

}  // namespace legible::awe
