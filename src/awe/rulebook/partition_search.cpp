#include "awe/rulebook/partition_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace legible::awe {

namespace {

bool divides(const PartitionPlan& plan, int feature) {
  return std::any_of(plan.divisions.begin(), plan.divisions.end(),
                     [&](const auto& division) { return division.feature == feature; });
}

std::vector<Conditions> leaf_conditions(const PartitionPlan& plan, const Directions& directions) {
  std::vector<Conditions> nodes = plan.nodes(directions);
  for (const MonotonePartition::Division& division : plan.divisions) nodes[division.node].clear();
  nodes.erase(std::remove_if(nodes.begin(), nodes.end(),
                             [](const Conditions& node) { return node.empty(); }),
              nodes.end());
  return nodes;
}

}  // namespace

PartitionSearch::PartitionSearch(const Rulebook& book, const SignificanceTest& test,
                                 CandidateSearch& search, const RulebookSettings& settings)
    : book_(book),
      test_(test),
      search_(search),
      settings_(settings),
      range_(outcome_range(book.training().sample())) {}

// The emphasised leaf has one of the trial weights.
PartitionSearch::Start PartitionSearch::score(const Conditions& context, Span<int> rows,
                                              int feature) {
  double penalty = book_.condition_penalty({});
  for (const Condition& condition : context) penalty += book_.condition_penalty(condition);
  Start best;
  for (const auto& cut : search_.cuts(rows, feature, settings_.directions[feature])) {
    for (const Emphasis emphasis : {Emphasis::kLow, Emphasis::kHigh}) {
      const double low = leaf_factor(cut.low.mean, range_, emphasis);
      const double high = leaf_factor(cut.high.mean, range_, emphasis);
      for (const double trial : search_.weights()) {
        const double weight = trial / std::max(low, high);
        const double gain = search_.gain_of(cut.low, weight * low) +
                            search_.gain_of(cut.high, weight * high) - book_.weight_penalty(weight);
        if (book_.beats(gain / 2.0 - penalty, best.gain))
          best = {gain / 2.0 - penalty, weight, emphasis};
      }
    }
  }
  return best;
}

// Nothing if a node has too few rows, or if the means are out of order.
std::optional<MonotoneLeaves> PartitionSearch::ordered_leaves(const PartitionPlan& plan) const {
  std::vector<double> means;
  for (const Conditions& conditions : plan.nodes(settings_.directions)) {
    const Entry entry = book_.make_entry(conditions, 1.0);
    if (!has_enough(entry.count, test_.min_rows())) return std::nullopt;
    means.push_back(entry.mean[0]);
  }
  MonotoneLeaves leaves(means[0]);
  for (std::size_t d = 0; d < plan.divisions.size(); ++d) {
    if (!leaves.allows(plan.divisions[d], means[2 * d + 1], means[2 * d + 2])) return std::nullopt;
    leaves.add(plan.divisions[d], means[2 * d + 1], means[2 * d + 2], true);
  }
  return leaves;
}

bool PartitionSearch::add_divisions(PartitionPlan& plan, int feature, double weight) {
  // The feature and its direction were given, so a division needs less evidence than a condition.
  constexpr double kLeastDivisionEvidence = 4.0;
  const auto is_same = [&](const Condition& condition) { return condition.feature == feature; };
  const auto own = std::find_if(plan.root.begin(), plan.root.end(), is_same);
  if (own == plan.root.end()) {
    plan.root.push_back({feature, Test::kRange, -kInfinity, kInfinity, {}});
  } else if (own->test == Test::kMissing) {
    return false;
  }
  if (plan.root.size() > settings_.conditions) return false;
  std::optional<MonotoneLeaves> leaves = ordered_leaves(plan);
  if (!leaves) return false;
  const auto gain_of = [&](const CandidateSearch::Part& part) {
    return search_.gain_of(part, weight * leaf_factor(part.mean, range_, plan.emphasis));
  };
  // A leaf that did not bound the feature could not say that it must be known.
  const bool divides_all = !divides(plan, feature);
  const std::vector<Conditions> nodes = plan.nodes(settings_.directions);
  Choice best;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (!leaves->is_leaf(node)) continue;
    const std::vector<int> rows = book_.rows_meeting(nodes[node]);
    for (const auto& cut : search_.cuts(rows, feature, settings_.directions[feature])) {
      const Choice choice{gain_of(cut.low) + gain_of(cut.high) - gain_of(cut.whole),
                          {static_cast<int>(node), feature, cut.position, 0, 0},
                          cut.low.mean,
                          cut.high.mean};
      if (book_.beats(choice.gain, best.gain) &&
          (divides_all || cut.evidence > kLeastDivisionEvidence) &&
          leaves->allows(choice.division, choice.low, choice.high)) {
        best = choice;
      }
    }
    if (!divides_all) continue;
    if (!std::isfinite(best.gain)) return false;
    leaves->add(best.division, best.low, best.high, true);
    plan.divisions.push_back(std::exchange(best, {}).division);
  }
  if (std::isfinite(best.gain)) plan.divisions.push_back(best.division);
  return divides_all || std::isfinite(best.gain);
}

// The leaves of a plan, with the emphasis and the weight near `weight` that gain most.
Addition PartitionSearch::weigh(PartitionPlan plan, double weight) const {
  Entries leaves;
  for (Conditions& conditions : leaf_conditions(plan, settings_.directions)) {
    leaves.push_back(book_.make_entry(std::move(conditions), weight));
    leaves.back().shares_weight = leaves.size() > 1;
  }
  const auto gain_with = [&](Emphasis emphasis, double shared) {
    for (Entry& leaf : leaves) {
      leaf.weight = shared;
      leaf.factor = leaf_factor(leaf.mean[0], range_, emphasis);
    }
    return book_.gain(leaves);
  };
  double best = -kInfinity;
  for (const Emphasis emphasis : {Emphasis::kBoth, Emphasis::kLow, Emphasis::kHigh}) {
    const double gain = gain_with(emphasis, weight);
    if (!book_.beats(gain, best)) continue;
    best = gain;
    plan.emphasis = emphasis;
  }
  const double start = weight;
  for (const double factor : {0.4, 2.5}) {
    const double gain = gain_with(plan.emphasis, start * factor);
    if (!book_.beats(gain, best)) continue;
    best = gain;
    weight = start * factor;
    break;
  }
  gain_with(plan.emphasis, weight);
  leaves[0].plan = std::move(plan);
  return {std::move(leaves), best};
}

// A new context must pass the test on its own, or within one of the leaves.
Addition PartitionSearch::divide(PartitionPlan plan, int feature, double weight) {
  const Conditions context = plan.divisions.empty() ? plan.root : Conditions();
  if (!add_divisions(plan, feature, weight)) return {};
  Addition found = weigh(std::move(plan), weight);
  const auto passes = [&](const Entry& leaf) { return test_.passes(leaf.conditions); };
  const bool is_supported = context.empty() || test_.passes(context) ||
                            std::any_of(found.entries.begin(), found.entries.end(), passes);
  return is_supported ? found : Addition();
}

}  // namespace legible::awe
