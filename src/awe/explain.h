#ifndef LEGIBLE_AWE_EXPLAIN_H
#define LEGIBLE_AWE_EXPLAIN_H

#include <cstddef>
#include <limits>
#include <vector>

#include "awe/job.h"
#include "awe/rule_finder.h"

namespace legible::awe {

// Throughout, `targets` holds for each row the class to explain, from 0. It is 0 in regression.

// A row's baseline and its `top` heaviest rules, with the rest folded into a remainder.
struct RowRules {
  std::vector<Rule> rules;
  int rest_rules = 0;
  double rest_weight = 0.0;
  double rest_sum = 0.0;  // Of weight times value.
};

std::vector<RowRules> explain_rules(const Finders& finders, Span<int> targets, std::size_t top,
                                    Job& job);

// A rule's weight is split equally among its conditions, but each is credited with the change that
// it made to the rule's mean.
struct FeatureShare {
  int feature = 0;  // From 1; 0 is the baseline.
  double weight = 0.0;
  double sum = 0.0;           // Of weight times value.
  double count_sum = 0.0;     // Of weight times rows.
  double contribution = 0.0;  // How far it moved the prediction, or the baseline's value.
  // The mean value of the rules on this feature alone, if the graphs have any.
  double alone_value = std::numeric_limits<double>::quiet_NaN();
  // The conditions that most clearly raised and lowered the prediction, or -1.
  int raising = -1;
  int lowering = -1;
};

// `condition_features` holds the feature, from 1, of each condition.
std::vector<std::vector<FeatureShare>> explain_features(const Finders& finders, Span<int> targets,
                                                        Span<int> condition_features, Job& job);

// Every rule that has weight for some row. `rule.weight` is summed over the rows, and `rows`
// counts those that meet its conditions, each by its case weight.
struct RuleTotal {
  Rule rule;
  double rows = 0.0;
};

std::vector<RuleTotal> total_rules(const Finders& finders, Span<int> targets,
                                   Span<double> case_weights, Job& job);

}  // namespace legible::awe

#endif
