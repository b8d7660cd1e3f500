#include <Rcpp.h>

#include <vector>

#include "awe/cuts.h"
#include "awe/graph/grow.h"
#include "awe/graph/predict.h"
#include "awe/graph/stream.h"
#include "awe/pool/apply.h"
#include "awe/ranking.h"
#include "awe/ratios.h"
#include "bind/r_pool.h"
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

}  // namespace

SEXP awe_find_gaps(SEXP rows, SEXP settings, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Target target = read_target(rows, table);
  awe::CutSettings cutting;
  cutting.bins = whole(settings, "nbins", 2, awe::kMostBins);
  const std::size_t binning = choice(settings, "binning", {"supervised", "quantile", "isolating"});
  cutting.supervised = binning == 0;
  cutting.isolate = binning == 2;
  std::vector<std::vector<double>> gaps(table.columns.size());
  awe::Job job = start_job(run);
  job.set_stage(0.0, 0.0);
  job.for_each(gaps.size(), [&](std::size_t feature, std::size_t) {
    for (const awe::Gap gap : awe::find_cuts(table.columns[feature].numbers, target, cutting)) {
      gaps[feature].insert(gaps[feature].end(), {gap.below, gap.above});
    }
  });
  return Rcpp::wrap(gaps);
}

SEXP awe_screen(SEXP rows, SEXP cuts, SEXP settings) {
  const awe::Table table = read_table(rows);
  return Rcpp::wrap(awe::screen_features({table, read_cuts(cuts)}, read_target(rows, table),
                                         whole(settings, "max_features", 1),
                                         number(settings, "bin_penalty", 0, kHuge)));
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
  awe::Job job = start_job(run);
  const awe::Binned data(table, read_cuts(cuts));
  return write_graph(awe::grow_graph(data, target, read_growth(settings), job), cuts);
}

double awe_checksum(SEXP graph) {
  return awe::checksum(read_arrays(graph), read_cuts(field(graph, "cuts")));
}

void awe_validate(SEXP model, SEXP rows) {
  if (has_pool(model)) {
    read_pool(model, read_table(rows));
  } else {
    read_graph_model(model, read_table(rows));
  }
}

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
  awe::Job job = start_job(run);
  if (!has_pool(model)) return Rcpp::wrap(awe::predict(read_graph_model(model, table), table, job));
  const std::size_t most = read_rule_limit(field(model, "settings"));
  return Rcpp::wrap(awe::predict_pool(read_pool(model, table), table, most, job));
}
