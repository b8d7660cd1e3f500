#ifndef LEGIBLE_BIND_R_AWE_H
#define LEGIBLE_BIND_R_AWE_H

#include <Rcpp.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "awe/graph/grow.h"
#include "awe/graph/model.h"
#include "bind/r_host.h"

// Reads AWE-ML's data, settings and models from R. Nothing is trusted: each value's type and size
// is checked as it is read, and each graph is validated before it is followed.
namespace legible::awe::from_r {

inline Span<int> integers(SEXP x) {
  require(TYPEOF(x) == INTSXP && XLENGTH(x) < INT_MAX, "a field is not an integer vector");
  return XLENGTH(x) == 0 ? Span<int>() : Span<int>(INTEGER(x), XLENGTH(x));
}

inline Span<double> doubles(SEXP x) {
  require(TYPEOF(x) == REALSXP && XLENGTH(x) < INT_MAX, "a field is not a double vector");
  return XLENGTH(x) == 0 ? Span<double>() : Span<double>(REAL(x), XLENGTH(x));
}

inline std::vector<SEXP> elements(SEXP x) {
  require(TYPEOF(x) == VECSXP, "a field is not a list");
  std::vector<SEXP> items;
  for (R_xlen_t i = 0; i < XLENGTH(x); ++i) items.push_back(VECTOR_ELT(x, i));
  return items;
}

inline SEXP field(SEXP list, const char* name) {
  require(TYPEOF(list) == VECSXP, "a field is not a list");
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; TYPEOF(names) == STRSXP && i < XLENGTH(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  throw Damaged(std::string("the field ") + name + " is missing");
}

inline double number(SEXP list, const char* name, double least, double most) {
  SEXP x = field(list, name);
  const bool is_scalar =
      (TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) && XLENGTH(x) == 1;
  const double value = is_scalar ? Rf_asReal(x) : NAN;
  if (!(value >= least && value <= most)) throw Damaged(std::string(name) + " is invalid");
  return value;
}

// Inf, for no limit, becomes the largest integer.
inline int whole(SEXP list, const char* name, int least, double most = INFINITY) {
  return static_cast<int>(std::min<double>(number(list, name, least, most), INT_MAX));
}

inline bool flag(SEXP list, const char* name) { return number(list, name, 0, 1) != 0; }

inline std::size_t choice(SEXP list, const char* name, const std::vector<std::string>& choices) {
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

constexpr double kHuge = 1e300;
constexpr double kTiny = 1e-300;

// `rows` has n, columns and, where there is an outcome, y, classes and weights.
inline Table read_table(SEXP rows) {
  Table table;
  table.rows = whole(rows, "n", 0);
  for (SEXP values : elements(field(rows, "columns"))) {
    Column column;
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

inline Outcome read_outcome(SEXP holder) {
  return {static_cast<std::size_t>(whole(holder, "classes", 0, kMostBins))};
}

inline Span<double> read_case_weights(SEXP rows, const Table& table) {
  const Span<double> weights = doubles(field(rows, "weights"));
  require(weights.size() == table.rows && all_within(weights, kTiny, kHuge), "bad case weights");
  return weights;
}

inline Target read_target(SEXP rows, const Table& table) {
  Target target{read_outcome(rows), {}, {}, read_case_weights(rows, table)};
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

inline Cuts read_cuts(SEXP cuts) {
  Cuts read;
  for (SEXP edges : elements(cuts)) read.push_back(doubles(edges));
  return read;
}

inline GraphView read_arrays(SEXP graph) {
  return {integers(field(graph, "node_splits")), integers(field(graph, "split_feature")),
          integers(field(graph, "split_cells")), integers(field(graph, "cell_bin")),
          integers(field(graph, "cell_node")),   doubles(field(graph, "cell_stats"))};
}

inline Member read_member(SEXP graph, const Table& table, Outcome outcome) {
  Member member{read_arrays(graph), read_cuts(field(graph, "cuts")), {}};
  validate_graph(member.graph, count_bins(table, member.cuts), outcome);
  require(number(graph, "checksum", 0, kHuge) == checksum(member.graph, member.cuts),
          "a graph has been edited");
  return member;
}

// 0 for none.
inline std::size_t read_rule_limit(SEXP settings) {
  const int max_rules = whole(settings, "max_rules", 1);
  return max_rules == INT_MAX ? 0 : max_rules;
}

inline GraphWeighting read_weighting(SEXP settings) {
  GraphWeighting weighting;
  weighting.method =
      static_cast<Method>(choice(settings, "method", {"bayes", "literal", "heuristic"}));
  weighting.min_rows = number(settings, "min_rows", kTiny, kHuge);
  weighting.multiclass =
      static_cast<Multiclass>(choice(settings, "multiclass", {"blend", "joint", "per_class"}));
  weighting.imbalance = flag(settings, "imbalance");
  weighting.max_rules = read_rule_limit(settings);
  weighting.kappa = number(settings, "kappa", kTiny, kHuge);
  weighting.gamma = number(settings, "gamma", kTiny, kHuge);
  weighting.surprise = number(settings, "surprise", 0, 4);
  weighting.trust_rows = number(settings, "trust_rows", kTiny, kHuge);
  weighting.count_exponent = number(settings, "count_exponent", 0, 4);
  weighting.noise_rows = number(settings, "noise_rows", kTiny, kHuge);
  weighting.gentle = flag(settings, "gentle");
  weighting.usefulness =
      static_cast<Usefulness>(choice(settings, "usefulness", {"simple", "scaled", "none"}));
  return weighting;
}

// Gives each bin of one graph its number among the model's `count` conditions.
inline void read_conditions(SEXP numbers, const Table& table, int count, Member& member) {
  const Span<int> all = integers(numbers);
  require(all_within(all, 0, count - 1), "a condition is unknown");
  std::size_t first = 0;
  for (const int bins : count_bins(table, member.cuts)) {
    require(first + bins <= all.size(), "a condition is missing");
    member.conditions.emplace_back(all.begin() + first, bins);
    first += bins;
  }
}

// `model` has classes, settings, graphs, condition_numbers and condition_features.
inline GraphModel read_graph_model(SEXP model, const Table& table) {
  GraphModel read{read_outcome(model), read_weighting(field(model, "settings")), {}};
  const std::vector<SEXP> graphs = elements(field(model, "graphs"));
  const std::vector<SEXP> numbers = elements(field(model, "condition_numbers"));
  const Span<int> features = integers(field(model, "condition_features"));
  require(!graphs.empty() && numbers.size() == graphs.size(), "there is no graph");
  require(all_within(features, 1, static_cast<int>(table.columns.size())), "a feature is unknown");
  require(read.weighting.method != Method::kHeuristic || !read.outcome.regression(),
          "the heuristic model cannot regress");
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    Member member = read_member(graphs[i], table, read.outcome);
    require(read.outcome.count(member.graph.cell_stats.begin()) > 0, "a graph holds no rows");
    read_conditions(numbers[i], table, static_cast<int>(features.size()), member);
    read.members.push_back(member);
  }
  return read;
}

inline Span<int> read_targets(SEXP targets, Outcome outcome, const Table& table) {
  const Span<int> read = integers(targets);
  const int last = static_cast<int>(outcome.dimensions()) - 1;
  require(read.size() == table.rows && all_within(read, 0, last), "a class is unknown");
  return read;
}

inline GrowSettings read_growth(SEXP settings) {
  GrowSettings growth;
  growth.depth = whole(settings, "depth", 1, kMostDepth);
  growth.full_depth = whole(settings, "full_depth", 0);
  growth.features_per_node = whole(settings, "features_per_node", 1);
  growth.min_rows = number(settings, "min_rows", kTiny, kHuge);
  growth.max_bytes = 1e9 * number(settings, "max_memory", 0, INFINITY);
  return growth;
}

// `run` has threads and progress.
inline Job start_job(SEXP run) {
  return {static_cast<std::size_t>(whole(run, "threads", 1, 1024)), r_host(field(run, "progress"))};
}

}  // namespace legible::awe::from_r

#endif
