// The border between R and AWE-ML. Nothing from R is trusted: each value's type and size is
// checked as it is read, and each graph is validated before it is followed.

#include <Rcpp.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "awe/cuts.h"
#include "awe/explain.h"
#include "awe/grow.h"
#include "awe/predict.h"
#include "awe/ranking.h"
#include "awe/ratios.h"
#include "awe/stream.h"
#include "r_host.h"

namespace {

namespace awe = legible::awe;
using awe::require;
using awe::Span;
using Rcpp::Named;

// ---- Reading plain values ----

Span<int> integers(SEXP x) {
  require(TYPEOF(x) == INTSXP && XLENGTH(x) < INT_MAX, "a field is not an integer vector");
  return XLENGTH(x) == 0 ? Span<int>() : Span<int>(INTEGER(x), XLENGTH(x));
}

Span<double> doubles(SEXP x) {
  require(TYPEOF(x) == REALSXP && XLENGTH(x) < INT_MAX, "a field is not a double vector");
  return XLENGTH(x) == 0 ? Span<double>() : Span<double>(REAL(x), XLENGTH(x));
}

std::vector<SEXP> elements(SEXP x) {
  require(TYPEOF(x) == VECSXP, "a field is not a list");
  std::vector<SEXP> items;
  for (R_xlen_t i = 0; i < XLENGTH(x); ++i) items.push_back(VECTOR_ELT(x, i));
  return items;
}

SEXP field(SEXP list, const char* name) {
  const std::vector<SEXP> items = elements(list);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; TYPEOF(names) == STRSXP && i < XLENGTH(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return items[i];
  }
  throw awe::Damaged(std::string("the field ") + name + " is missing");
}

double number(SEXP list, const char* name, double least, double most) {
  SEXP x = field(list, name);
  const bool is_scalar =
      (TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) && XLENGTH(x) == 1;
  const double value = is_scalar ? Rf_asReal(x) : NAN;
  if (!(value >= least && value <= most)) throw awe::Damaged(std::string(name) + " is invalid");
  return value;
}

// Inf, for no limit, becomes the largest integer.
int whole(SEXP list, const char* name, int least, double most = INFINITY) {
  return static_cast<int>(std::min<double>(number(list, name, least, most), INT_MAX));
}

bool flag(SEXP list, const char* name) { return number(list, name, 0, 1) != 0; }

std::size_t choice(SEXP list, const char* name, const std::vector<std::string>& choices) {
  SEXP x = field(list, name);
  require(TYPEOF(x) == STRSXP && XLENGTH(x) == 1, "a setting is not a string");
  const auto found = std::find(choices.begin(), choices.end(), CHAR(STRING_ELT(x, 0)));
  require(found != choices.end(), "a setting is unknown");
  return found - choices.begin();
}

template <typename T>
bool all_within(Span<T> values, T least, T most) {
  return std::all_of(values.begin(), values.end(), [&](T x) { return x >= least && x <= most; });
}

// ---- Reading data and models ----

constexpr double kHuge = 1e300;
constexpr double kTiny = 1e-300;

// `rows` has n, columns and, where there is an outcome, y, classes and weights.
awe::Table read_table(SEXP rows) {
  awe::Table table;
  table.rows = whole(rows, "n", 0);
  for (SEXP values : elements(field(rows, "columns"))) {
    awe::Column column;
    column.numeric = TYPEOF(values) == REALSXP;
    if (column.numeric) {
      column.numbers = doubles(values);
    } else {
      column.codes = integers(values);
      column.levels = Rf_length(Rf_getAttrib(values, R_LevelsSymbol));
    }
    require(static_cast<std::size_t>(XLENGTH(values)) == table.rows, "columns differ in length");
    table.columns.push_back(column);
  }
  return table;
}

awe::Outcome read_outcome(SEXP holder) {
  return {static_cast<std::size_t>(whole(holder, "classes", 0, awe::kMostBins))};
}

Span<double> read_case_weights(SEXP rows, const awe::Table& table) {
  const Span<double> weights = doubles(field(rows, "weights"));
  require(weights.size() == table.rows && all_within(weights, kTiny, kHuge), "bad case weights");
  return weights;
}

awe::Target read_target(SEXP rows, const awe::Table& table) {
  awe::Target target{read_outcome(rows), {}, {}, read_case_weights(rows, table)};
  if (target.outcome.regression()) {
    target.responses = doubles(field(rows, "y"));
  } else {
    target.labels = integers(field(rows, "y"));
  }
  require(target.responses.size() + target.labels.size() == table.rows &&
              all_within(target.responses, -kHuge, kHuge) &&
              all_within(target.labels, 1, static_cast<int>(target.outcome.classes)),
          "the outcome is invalid");
  return target;
}

awe::Cuts read_cuts(SEXP cuts) {
  awe::Cuts read;
  for (SEXP edges : elements(cuts)) read.push_back(doubles(edges));
  return read;
}

awe::GraphView read_arrays(SEXP graph) {
  return {integers(field(graph, "node_splits")), integers(field(graph, "split_feature")),
          integers(field(graph, "split_cells")), integers(field(graph, "cell_bin")),
          integers(field(graph, "cell_node")),   doubles(field(graph, "cell_stats"))};
}

awe::Member read_member(SEXP graph, const awe::Table& table, awe::Outcome outcome) {
  awe::Member member{read_arrays(graph), read_cuts(field(graph, "cuts")), {}};
  awe::validate_graph(member.graph, awe::count_bins(table, member.cuts), outcome);
  require(number(graph, "checksum", 0, kHuge) == awe::checksum(member.graph, member.cuts),
          "a graph has been edited");
  return member;
}

awe::Weighting read_weighting(SEXP settings) {
  awe::Weighting weighting;
  weighting.method =
      static_cast<awe::Method>(choice(settings, "method", {"bayes", "literal", "heuristic"}));
  weighting.min_rows = number(settings, "min_rows", kTiny, kHuge);
  weighting.multiclass =
      static_cast<awe::Multiclass>(choice(settings, "multiclass", {"blend", "joint", "per_class"}));
  weighting.imbalance = flag(settings, "imbalance");
  const int max_rules = whole(settings, "max_rules", 1);
  weighting.max_rules = max_rules == INT_MAX ? 0 : max_rules;
  weighting.kappa = number(settings, "kappa", kTiny, kHuge);
  weighting.gamma = number(settings, "gamma", kTiny, kHuge);
  weighting.surprise = number(settings, "surprise", 0, 4);
  weighting.trust_rows = number(settings, "trust_rows", kTiny, kHuge);
  weighting.count_exponent = number(settings, "count_exponent", 0, 4);
  weighting.noise_rows = number(settings, "noise_rows", kTiny, kHuge);
  weighting.gentle = flag(settings, "gentle");
  weighting.usefulness =
      static_cast<awe::Usefulness>(choice(settings, "usefulness", {"simple", "scaled", "none"}));
  return weighting;
}

// Gives each bin of one graph its number among the model's `count` conditions.
void read_conditions(SEXP numbers, const awe::Table& table, int count, awe::Member& member) {
  const Span<int> all = integers(numbers);
  require(all_within(all, 0, count - 1), "a condition is unknown");
  std::size_t first = 0;
  for (const int bins : awe::count_bins(table, member.cuts)) {
    require(first + bins <= all.size(), "a condition is missing");
    member.conditions.emplace_back(all.begin() + first, bins);
    first += bins;
  }
}

// `model` has classes, settings, graphs, condition_numbers and condition_features.
awe::Model read_model(SEXP model, const awe::Table& table) {
  awe::Model read{read_outcome(model), read_weighting(field(model, "settings")), {}};
  const std::vector<SEXP> graphs = elements(field(model, "graphs"));
  const std::vector<SEXP> numbers = elements(field(model, "condition_numbers"));
  const Span<int> features = integers(field(model, "condition_features"));
  require(!graphs.empty() && numbers.size() == graphs.size(), "there is no graph");
  require(all_within(features, 1, static_cast<int>(table.columns.size())), "a feature is unknown");
  require(read.weighting.method != awe::Method::kHeuristic || !read.outcome.regression(),
          "the heuristic model cannot regress");
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    awe::Member member = read_member(graphs[i], table, read.outcome);
    require(read.outcome.count(member.graph.cell_stats.begin()) > 0, "a graph holds no rows");
    read_conditions(numbers[i], table, static_cast<int>(features.size()), member);
    read.members.push_back(member);
  }
  return read;
}

Span<int> read_targets(SEXP targets, const awe::Model& model, const awe::Table& table) {
  const Span<int> read = integers(targets);
  const int last = static_cast<int>(model.outcome.dimensions()) - 1;
  require(read.size() == table.rows && all_within(read, 0, last), "a class is unknown");
  return read;
}

awe::GrowSettings read_growth(SEXP settings) {
  awe::GrowSettings growth;
  growth.depth = whole(settings, "depth", 1, awe::kMostDepth);
  growth.full_depth = whole(settings, "full_depth", 0);
  growth.features_per_node = whole(settings, "features_per_node", 1);
  growth.root_features = whole(settings, "root_features", 1);
  growth.bin_penalty = number(settings, "bin_penalty", 0, kHuge);
  growth.feature_share = number(settings, "feature_share", 0, 1);
  growth.min_rows = number(settings, "min_rows", kTiny, kHuge);
  growth.max_bytes = 1e9 * number(settings, "max_memory", 0, INFINITY);
  return growth;
}

// `run` has threads and progress.
awe::Job start_job(SEXP run) {
  return {static_cast<std::size_t>(whole(run, "threads", 1, 1024)),
          legible::r_host(field(run, "progress"))};
}

// ---- Writing results ----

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

// For each feature and graph, the training values on either side of each cut, in pairs.
// [[Rcpp::export(rng = false)]]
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

// Features count from 0.
// [[Rcpp::export(rng = false)]]
SEXP awe_screen(SEXP rows, SEXP cuts, SEXP settings) {
  const awe::Table table = read_table(rows);
  return Rcpp::wrap(awe::screen_features({table, read_cuts(cuts)}, read_target(rows, table),
                                         whole(settings, "max_features", 1),
                                         read_growth(settings).bin_penalty));
}

// The numerator and the denominator of each ratio in turn, counting from 0.
// [[Rcpp::export(rng = false)]]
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

// [[Rcpp::export(rng = false)]]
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

// [[Rcpp::export(rng = false)]]
double awe_checksum(SEXP graph) {
  return awe::checksum(read_arrays(graph), read_cuts(field(graph, "cuts")));
}

// [[Rcpp::export(rng = false)]]
void awe_validate(SEXP model, SEXP rows) { read_model(model, read_table(rows)); }

// The graphs keep their own `classes`; the rows may have more.
// [[Rcpp::export(rng = false)]]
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

// `rows` has no rows: it gives the features' levels and the classes.
// [[Rcpp::export(rng = false)]]
SEXP awe_apply_counts(SEXP graph, SEXP counts, SEXP rows, bool remove) {
  const awe::Table table = read_table(rows);
  const awe::Outcome outcome = read_outcome(rows);
  const awe::Member member = read_member(graph, table, outcome);
  const awe::CountsView view{integers(field(counts, "split")), integers(field(counts, "bin")),
                             doubles(field(counts, "stats"))};
  awe::validate_counts(view, member.graph, awe::count_bins(table, member.cuts), outcome);
  return write_graph(awe::apply_counts(member.graph, view, outcome, remove), field(graph, "cuts"));
}

// [[Rcpp::export(rng = false)]]
SEXP awe_predict(SEXP model, SEXP rows, SEXP run) {
  const awe::Table table = read_table(rows);
  const awe::Model read = read_model(model, table);
  awe::Job job = start_job(run);
  return Rcpp::wrap(awe::predict(read, table, job));
}

// [[Rcpp::export(rng = false)]]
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

// Six numbers for each row and feature that has weight.
// [[Rcpp::export(rng = false)]]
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

// [[Rcpp::export(rng = false)]]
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
