#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "awe/explain.h"
#include "awe/graph/rules.h"
#include "awe/pool/apply.h"
#include "bind/r_pool.h"
#include "exports_awe.h"

namespace {

namespace awe = legible::awe;
using namespace awe::from_r;
using Rcpp::Named;

// Conditions count from 1, in a matrix with a column for each rule and NA below its last.
Rcpp::List write_rules(const std::vector<const awe::Rule*>& rules, awe::Outcome outcome) {
  int depth = 0;
  for (const awe::Rule* rule : rules) depth = std::max(depth, rule->depth);
  const auto count = static_cast<int>(rules.size());
  Rcpp::IntegerMatrix conditions(depth, count);
  Rcpp::NumericMatrix stats(static_cast<int>(outcome.width()), count);
  Rcpp::NumericVector weights(count);
  Rcpp::NumericVector own_weights(count);
  Rcpp::IntegerVector numbers(count);
  for (int r = 0; r < count; ++r) {
    const awe::Rule& rule = *rules[r];
    for (int d = 0; d < depth; ++d) {
      conditions(d, r) = d < rule.depth ? rule.conditions[d] + 1 : NA_INTEGER;
    }
    std::copy_n(rule.stats, outcome.width(), &stats(0, r));
    numbers[r] = rule.number + 1;
    weights[r] = rule.weight;
    own_weights[r] = rule.own_weight;
  }
  return Rcpp::List::create(Named("conditions") = conditions, Named("stats") = stats,
                            Named("weight") = weights, Named("own_weight") = own_weights,
                            Named("number") = numbers);
}

// Calls `use(finders, targets, job)` for either kind of model, which lives until that returns.
template <typename Use>
SEXP with_finders(SEXP model, SEXP rows, SEXP targets, SEXP run, const Use& use) {
  const awe::Table table = read_table(rows);
  const awe::Span<int> classes = read_targets(targets, read_outcome(model), table);
  awe::Job job = start_job(run);
  if (has_pool(model)) {
    const awe::Pool pool = read_pool(model, table);
    const awe::Matcher matcher(pool);
    const std::size_t most = read_rule_limit(field(model, "settings"));
    return use(awe::pool_finders(pool, matcher, table, most, job.threads()), classes, job);
  }
  const awe::GraphModel graphs = read_graph_model(model, table);
  const awe::Priors priors = awe::find_priors(graphs, job);
  return use(awe::graph_finders(graphs, priors, table, job.threads()), classes, job);
}

}  // namespace

SEXP awe_explain_rules(SEXP model, SEXP rows, SEXP targets, SEXP run) {
  const auto use = [&](const awe::Finders& finders, awe::Span<int> classes, awe::Job& job) -> SEXP {
    const std::vector<awe::RowRules> explained =
        awe::explain_rules(finders, classes, whole(run, "top", 1), job);
    std::vector<const awe::Rule*> rules;
    std::vector<int> shown;
    std::vector<double> rest;
    for (const awe::RowRules& row : explained) {
      for (const awe::Rule& rule : row.rules) rules.push_back(&rule);
      shown.push_back(static_cast<int>(row.rules.size()));
      rest.insert(rest.end(), {static_cast<double>(row.rest_rules), row.rest_weight, row.rest_sum});
    }
    return Rcpp::List::create(Named("rules") = write_rules(rules, finders.outcome),
                              Named("shown") = shown, Named("rest") = rest);
  };
  return with_finders(model, rows, targets, run, use);
}

SEXP awe_explain_features(SEXP model, SEXP rows, SEXP targets, SEXP run) {
  const auto use = [&](const awe::Finders& finders, awe::Span<int> classes, awe::Job& job) -> SEXP {
    const awe::Span<int> features = integers(field(model, "condition_features"));
    awe::require(all_within(features, 1, static_cast<int>(finders.features)) &&
                     (!has_pool(model) ||
                      features.size() == integers(field(field(model, "pool"), "feature")).size()),
                 "a feature is unknown");
    const auto explained = awe::explain_features(finders, classes, features, job);
    std::vector<double> flat;
    for (std::size_t row = 0; row < explained.size(); ++row) {
      for (const awe::FeatureShare& share : explained[row]) {
        flat.insert(flat.end(), {static_cast<double>(row + 1), static_cast<double>(share.feature),
                                 share.weight, share.sum, share.count_sum, share.contribution,
                                 share.alone_value, share.raising + 1.0, share.lowering + 1.0});
      }
    }
    return Rcpp::wrap(flat);
  };
  return with_finders(model, rows, targets, run, use);
}

SEXP awe_total_rules(SEXP model, SEXP rows, SEXP targets, SEXP run) {
  const auto use = [&](const awe::Finders& finders, awe::Span<int> classes, awe::Job& job) -> SEXP {
    const std::vector<awe::RuleTotal> totals =
        awe::total_rules(finders, classes, read_case_weights(rows, read_table(rows)), job);
    std::vector<const awe::Rule*> rules;
    std::vector<double> meeting;
    for (const awe::RuleTotal& total : totals) {
      rules.push_back(&total.rule);
      meeting.push_back(total.rows);
    }
    return Rcpp::List::create(Named("rules") = write_rules(rules, finders.outcome),
                              Named("rows") = meeting);
  };
  return with_finders(model, rows, targets, run, use);
}
