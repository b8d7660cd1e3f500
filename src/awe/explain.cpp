#include "awe/explain.h"

#include <algorithm>

namespace legible::awe {

namespace {

// Calls `use(row, rules)` in parallel for the rows from `first` up to `last`.
template <typename Use>
void for_each_row(const Model& model, std::vector<RuleList>& lists, Span<int> targets,
                  std::size_t first, std::size_t last, Job& job, const Use& use) {
  job.for_each(last - first, [&](std::size_t offset, std::size_t worker) {
    const std::size_t row = first + offset;
    lists[worker].gather(row);
    use(row, lists[worker].weighted(model.channels() == 1 ? 0 : targets[row]));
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

std::vector<FeatureShare> share_out(const std::vector<Rule>& rules, Span<int> condition_features,
                                    std::size_t features, Outcome outcome, int target) {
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
  std::vector<FeatureShare> used;
  std::copy_if(shares.begin(), shares.end(), std::back_inserter(used),
               [](const FeatureShare& share) { return share.weight > 0.0; });
  return used;
}

}  // namespace

std::vector<RowRules> explain_rules(const Model& model, const Table& table, Span<int> targets,
                                    std::size_t top, Job& job) {
  const Priors priors = find_priors(model, job);
  std::vector<RuleList> lists(job.threads(), {model, priors, table});
  std::vector<RowRules> explained(table.rows);
  for_each_row(model, lists, targets, 0, table.rows, job,
               [&](std::size_t row, const std::vector<Rule>& rules) {
                 explained[row] = fold_tail(rules, top, model.outcome, targets[row]);
               });
  return explained;
}

std::vector<std::vector<FeatureShare>> explain_features(const Model& model, const Table& table,
                                                        Span<int> targets,
                                                        Span<int> condition_features, Job& job) {
  const Priors priors = find_priors(model, job);
  std::vector<RuleList> lists(job.threads(), {model, priors, table});
  std::vector<std::vector<FeatureShare>> explained(table.rows);
  for_each_row(model, lists, targets, 0, table.rows, job,
               [&](std::size_t row, const std::vector<Rule>& rules) {
                 explained[row] = share_out(rules, condition_features, table.columns.size(),
                                            model.outcome, targets[row]);
               });
  return explained;
}

// Rows are weighed in parallel, a batch at a time, and added in order, so that the sums do not
// depend on the threads.
std::vector<RuleTotal> total_rules(const Model& model, const Table& table, Span<int> targets,
                                   Span<double> case_weights, Job& job) {
  const Priors priors = find_priors(model, job);
  std::vector<RuleList> lists(job.threads(), {model, priors, table});
  std::vector<std::vector<Rule>> batch(4 * job.threads());
  std::vector<RuleTotal> totals;
  KeyIndex index;
  for (std::size_t first = 0; first < table.rows; first += batch.size()) {
    const std::size_t last = std::min(table.rows, first + batch.size());
    const double done = static_cast<double>(first) / static_cast<double>(table.rows);
    job.set_stage(done, done);
    for_each_row(
        model, lists, targets, first, last, job,
        [&](std::size_t row, const std::vector<Rule>& rules) { batch[row - first] = rules; });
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
