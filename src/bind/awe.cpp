#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "awe/cuts.h"
#include "awe/explain.h"
#include "awe/grow.h"
#include "awe/predict.h"
#include "awe/ranking.h"
#include "awe/ratios.h"
#include "awe/stream.h"
#include "bind/r_awe.h"
#include "exports_awe.h"

namespace {

namespace awe = legible::awe;
using namespace awe::from_r;
using Rcpp::Named;

Rcpp::List write_graph(const awe::Graph& graph, SEXP cuts) {
  return Rcpp::List::create(
      Named("cuts") = cuts, Named("node_splits") = graph.node_splits,
      Named("split_feature") = graph.split_feature, Named("split_cells") = graph.split_cells,
      Named("cell_bin") = graph.cell_bin, Named("cell_node") = graph.cell_node,
      Named("cell_stats") = graph.cell_stats,
      Named("checksum") = awe::checksum(awe::view(graph), read_cuts(cuts)));
}

// Conditions count from 1, in a matrix with a column for each rule and NA below its last.
Rcpp::List write_rules(const std::vector<const awe::Rule*>& rules, awe::Outcome outcome) {
  int depth = 0;
  for (const awe::Rule* rule : rules) depth = std::max(depth, rule->depth);
  const auto count = static_cast<int>(rules.size());
  Rcpp::IntegerMatrix conditions(depth, count);
  Rcpp::NumericMatrix stats(static_cast<int>(outcome.width()), count);
  Rcpp::NumericVector weights(count);
  for (int r = 0; r < count; ++r) {
    const awe::Rule& rule = *rules[r];
    for (int d = 0; d < depth; ++d) {
      conditions(d, r) = d < rule.depth ? rule.conditions[d] + 1 : NA_INTEGER;
    }
    std::copy_n(rule.stats, outcome.width(), &stats(0, r));
    weights[r] = rule.weight;
  }
  return Rcpp::List::create(Named("conditions") = conditions, Named("stats") = stats,
                            Named("weight") = weights);
}

}  // namespace

SEXP awe_find_gaps(SEXP rows, SEXP settings, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Target target = read_target(rows, table);
  awe::CutSettings cutting;
  cutting.bins = whole(settings, "nbins", 2, awe::kMostBins);
  cutting.supervised = choice(settings, "binning", {"supervised", "quantile"}) == 0;
  cutting.graphs = whole(settings, "graphs", 1, 1000);
  std::vector<std::vector<std::vector<double>>> gaps(table.columns.size());
  awe::Job job = start_job(run);
  job.set_stage(0.0, 0.0);
  job.for_each(gaps.size(), [&](std::size_t feature, std::size_t) {
    for (const auto& cuts :
         awe::find_cuts(table.columns[feature].numbers, feature, target, cutting)) {
      std::vector<double>& pairs = gaps[feature].emplace_back();
      for (const awe::Gap gap : cuts) pairs.insert(pairs.end(), {gap.below, gap.above});
    }
  });
  return Rcpp::wrap(gaps);
}

SEXP awe_screen(SEXP rows, SEXP cuts, SEXP settings) {
  const awe::Table table = read_table(rows);
  return Rcpp::wrap(awe::screen_features({table, read_cuts(cuts)}, read_target(rows, table),
                                         whole(settings, "max_features", 1),
                                         read_growth(settings).bin_penalty));
}

SEXP awe_find_ratios(SEXP rows, SEXP settings, SEXP run) {
  const awe::Table table = read_table(rows);
  awe::Job job = start_job(run);
  std::vector<int> columns;
  for (const awe::Ratio ratio :
       awe::find_ratios(table, read_target(rows, table), whole(settings, "max_ratios", 0), job)) {
    columns.push_back(static_cast<int>(ratio.numerator));
    columns.push_back(static_cast<int>(ratio.denominator));
  }
  return Rcpp::wrap(columns);
}

SEXP awe_grow(SEXP rows, SEXP cuts, SEXP settings, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Target target = read_target(rows, table);
  const std::vector<SEXP> cuts_by_graph = elements(cuts);
  awe::GrowSettings growth = read_growth(settings);
  growth.graphs = cuts_by_graph.size();
  awe::Job job = start_job(run);
  Rcpp::List graphs(growth.graphs);
  for (R_xlen_t i = 0; i < graphs.size(); ++i) {
    const awe::Binned data(table, read_cuts(cuts_by_graph[i]));
    graphs[i] = write_graph(awe::grow_graph(data, target, growth, i, job), cuts_by_graph[i]);
  }
  return graphs;
}

double awe_checksum(SEXP graph) {
  return awe::checksum(read_arrays(graph), read_cuts(field(graph, "cuts")));
}

void awe_validate(SEXP model, SEXP rows) { read_model(model, read_table(rows)); }

SEXP awe_count(SEXP model, SEXP rows, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Target target = read_target(rows, table);
  const std::vector<SEXP> graphs = elements(field(model, "graphs"));
  awe::Job job = start_job(run);
  Rcpp::List counted(graphs.size());
  const double share = 1.0 / static_cast<double>(graphs.size());
  for (R_xlen_t i = 0; i < counted.size(); ++i) {
    const awe::Member member = read_member(graphs[i], table, read_outcome(model));
    job.set_stage(static_cast<double>(i) * share, static_cast<double>(i + 1) * share);
    const awe::Counts counts = awe::count_rows(member.graph, {table, member.cuts}, target, job);
    counted[i] = Rcpp::List::create(Named("split") = counts.split, Named("bin") = counts.bin,
                                    Named("stats") = counts.stats);
  }
  return counted;
}

SEXP awe_apply_counts(SEXP graph, SEXP counts, SEXP rows, bool remove) {
  const awe::Table table = read_table(rows);
  const awe::Outcome outcome = read_outcome(rows);
  const awe::Member member = read_member(graph, table, outcome);
  const awe::CountsView view{integers(field(counts, "split")), integers(field(counts, "bin")),
                             doubles(field(counts, "stats"))};
  awe::validate_counts(view, member.graph, awe::count_bins(table, member.cuts), outcome);
  return write_graph(awe::apply_counts(member.graph, view, outcome, remove), field(graph, "cuts"));
}

SEXP awe_predict(SEXP model, SEXP rows, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Model read = read_model(model, table);
  awe::Job job = start_job(run);
  return Rcpp::wrap(awe::predict(read, table, job));
}

SEXP awe_explain_rules(SEXP model, SEXP rows, SEXP targets, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Model read = read_model(model, table);
  awe::Job job = start_job(run);
  const std::vector<awe::RowRules> explained = awe::explain_rules(
      read, table, read_targets(targets, read, table), whole(run, "top", 1), job);
  std::vector<const awe::Rule*> rules;
  std::vector<int> shown;
  std::vector<double> rest;
  for (const awe::RowRules& row : explained) {
    for (const awe::Rule& rule : row.rules) rules.push_back(&rule);
    shown.push_back(static_cast<int>(row.rules.size()));
    rest.insert(rest.end(), {static_cast<double>(row.rest_rules), row.rest_weight, row.rest_sum});
  }
  return Rcpp::List::create(Named("rules") = write_rules(rules, read.outcome),
                            Named("shown") = shown, Named("rest") = rest);
}

SEXP awe_explain_features(SEXP model, SEXP rows, SEXP targets, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Model read = read_model(model, table);
  awe::Job job = start_job(run);
  const auto explained = awe::explain_features(read, table, read_targets(targets, read, table),
                                               integers(field(model, "condition_features")), job);
  std::vector<double> flat;
  for (std::size_t row = 0; row < explained.size(); ++row) {
    for (const awe::FeatureShare& share : explained[row]) {
      flat.insert(flat.end(), {static_cast<double>(row + 1), static_cast<double>(share.feature),
                               share.weight, share.sum, share.count_sum, share.alone_value});
    }
  }
  return Rcpp::wrap(flat);
}

SEXP awe_total_rules(SEXP model, SEXP rows, SEXP targets, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Model read = read_model(model, table);
  awe::Job job = start_job(run);
  const std::vector<awe::RuleTotal> totals = awe::total_rules(
      read, table, read_targets(targets, read, table), read_case_weights(rows, table), job);
  std::vector<const awe::Rule*> rules;
  std::vector<double> meeting;
  for (const awe::RuleTotal& total : totals) {
    rules.push_back(&total.rule);
    meeting.push_back(total.rows);
  }
  return Rcpp::List::create(Named("rules") = write_rules(rules, read.outcome),
                            Named("rows") = meeting);
}
