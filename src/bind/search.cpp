#include <Rcpp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "bind/r_formula.h"
#include "bind/r_host.h"
#include "exports_formula.h"
#include "formula/printer.h"
#include "search/run.h"

namespace {

using Rcpp::Named;

constexpr int kMostGivenTokens = 1000;
constexpr std::array<const char*, 6> kEndings = {"budget",     "exact fit", "stall",
                                                 "time limit", "interrupt", "nothing to search"};
constexpr std::array<const char*, 5> kObjections = {"", "size", "operator", "pole", "undefined"};

double number_in(const Rcpp::List& list, const char* name, double low, double high) {
  const auto value = Rcpp::as<double>(list[name]);
  if (!(value >= low && value <= high)) Rcpp::stop("`%s` is out of range", name);
  return value;
}

std::size_t count_in(const Rcpp::List& list, const char* name, double low, double high) {
  return static_cast<std::size_t>(number_in(list, name, low, high));
}

legible::Settings read_settings(const Rcpp::List& list) {
  legible::Settings settings;
  settings.paper = Rcpp::as<std::string>(list["method"]) == "paper";
  settings.population = count_in(list, "population", 2, 1e6);
  settings.generations = count_in(list, "generations", 0, 1e10);
  settings.patience = count_in(list, "patience", 1, 1e10);
  settings.max_size = static_cast<int>(count_in(list, "max_size", 1, 1000));
  settings.standardize = Rcpp::as<bool>(list["standardize"]);
  settings.avoid_poles = Rcpp::as<bool>(list["avoid_poles"]);
  settings.cache = Rcpp::as<bool>(list["cache"]);
  settings.demote_duplicates = Rcpp::as<bool>(list["demote_duplicates"]);
  settings.seed = static_cast<std::uint64_t>(number_in(list, "seed", 0, 0x1p53));
  settings.instruction_set = legible::instruction_set_named(Rcpp::as<std::string>(list["kernels"]));
  settings.penalty = {number_in(list, "size", 0, 1e100), number_in(list, "n_ops", 0, 1e100),
                      number_in(list, "n_nonarith", 0, 1e100),
                      number_in(list, "n_nested", 0, 1e100)};
  const auto symbols = Rcpp::as<std::vector<std::string>>(list["operators"]);
  if (symbols.empty()) Rcpp::stop("no operators");
  for (const std::string& symbol : symbols) {
    const std::optional<legible::Op> op = legible::op_named(symbol);
    if (!op || legible::is_leaf(*op)) Rcpp::stop("unknown operator");
    settings.operators.add(*op);
  }
  return settings;
}

// No conversion happens here, so the pointer lives as long as the caller's list does.
legible::Column read_column(SEXP values, int level, R_xlen_t rows) {
  if (Rf_xlength(values) != rows) Rcpp::stop("columns differ in length");
  if (TYPEOF(values) == REALSXP) return {REAL(values)};
  if (TYPEOF(values) != INTSXP) Rcpp::stop("a column is neither numbers nor a factor");
  return {nullptr, INTEGER(values), level};
}

// `columns` has one entry for each variable, so a factor appears once for each of its `levels`.
legible::Table read_table(const Rcpp::List& list, const std::vector<int>& levels) {
  const Rcpp::List columns = list["columns"];
  const Rcpp::IntegerVector rows = list["rows"];
  const Rcpp::NumericVector weights = list["weights"];
  const R_xlen_t length = Rf_xlength(list["outcome"]);
  if (static_cast<std::size_t>(columns.size()) != levels.size() || weights.size() != rows.size()) {
    Rcpp::stop("malformed table");
  }
  legible::Table table;
  table.outcome = read_column(list["outcome"], 0, length);
  for (const int level : levels) {
    table.columns.push_back(
        read_column(columns[static_cast<R_xlen_t>(table.columns.size())], level, length));
  }
  table.rows.reserve(static_cast<std::size_t>(rows.size()));
  for (R_xlen_t place = 0; place < rows.size(); ++place) {
    if (rows[place] < 1 || rows[place] > length || !(weights[place] > 0))
      Rcpp::stop("malformed rows");
    table.rows.push_back({static_cast<std::uint32_t>(rows[place] - 1), weights[place]});
  }
  return table;
}

template <typename Item, typename Field>
auto column_of(const std::vector<Item>& items, const Field& field) {
  std::vector<std::decay_t<std::invoke_result_t<Field, const Item&>>> column;
  column.reserve(items.size());
  for (const Item& item : items) column.push_back(std::invoke(field, item));
  return column;
}

Rcpp::List write_candidates(const std::vector<legible::Candidate>& candidates,
                            const std::vector<std::string>& names,
                            const std::vector<std::string>& core_names) {
  using legible::Candidate;
  using legible::print_formula;
  const auto formula = [&](const Candidate& one) { return print_formula(one.formula, names); };
  const auto label = [&](const Candidate& one) {
    return print_formula(one.formula, names, one.digits);
  };
  const auto core = [&](const Candidate& one) { return print_formula(one.core, core_names); };
  const auto constants = [](const Candidate& one) {
    return static_cast<int>(
        std::count_if(one.core.begin(), one.core.end(),
                      [](const legible::Node& node) { return node.op == legible::Op::kConstant; }));
  };
  return Rcpp::List::create(
      Named("formula") = column_of(candidates, formula),
      Named("label") = column_of(candidates, label), Named("core") = column_of(candidates, core),
      Named("n_constants") = column_of(candidates, constants),
      Named("features") = legible::features_to_r(column_of(candidates, &Candidate::features)),
      Named("train_mse") = column_of(candidates, &Candidate::training_error),
      Named("validation_mse") = column_of(candidates, &Candidate::validation_error));
}

Rcpp::List write_history(const std::vector<legible::Snapshot>& history) {
  using legible::Snapshot;
  return Rcpp::List::create(Named("evaluations") = column_of(history, &Snapshot::evaluations),
                            Named("train_mse") = column_of(history, &Snapshot::best_error),
                            Named("front_size") = column_of(history, &Snapshot::front_size));
}

}  // namespace

Rcpp::List cpp_nsgp(const Rcpp::List& tables, const Rcpp::List& variables,
                    const Rcpp::List& settings, const Rcpp::List& given, SEXP progress) {
  const auto levels = Rcpp::as<std::vector<int>>(variables["level"]);
  legible::Request request;
  request.settings = read_settings(settings);
  request.training = read_table(tables["training"], levels);
  request.validation = read_table(tables["validation"], levels);
  request.starts = legible::trees_from_r(given["starts"], levels.size(), kMostGivenTokens);
  request.survivors = legible::trees_from_r(given["survivors"], levels.size(), kMostGivenTokens);
  request.threads = count_in(settings, "threads", 1, 1024);
  request.max_seconds = number_in(settings, "max_time", 1e-6, R_PosInf);
  request.host = legible::r_host(progress);
  if (request.training.rows.empty()) Rcpp::stop("no training rows");

  const legible::Outcome outcome = legible::run_nsgp(std::move(request));
  const auto objection = [](legible::Objection one) {
    return std::string(kObjections.at(static_cast<std::size_t>(one)));
  };
  return Rcpp::List::create(Named("objections") = column_of(outcome.objections, objection),
                            Named("candidates") = write_candidates(
                                outcome.candidates, variables["code"], variables["core_code"]),
                            Named("survivors") = legible::trees_to_r(outcome.survivors),
                            Named("history") = write_history(outcome.history),
                            Named("ending") = kEndings.at(static_cast<std::size_t>(outcome.ending)),
                            Named("outcome_variance") = outcome.outcome_variance,
                            Named("nodes_evaluated") = outcome.tally.nodes);
}

Rcpp::List cpp_rank(const std::vector<double>& error, const std::vector<double>& complexity) {
  std::vector<legible::Standing> points;
  for (std::uint32_t id = 0; id < error.size(); ++id) {
    if (!std::isfinite(error[id] + complexity.at(id))) Rcpp::stop("objectives must be finite");
    points.push_back({complexity[id], error[id], id});
  }
  legible::Ranker().rank(points);
  std::sort(points.begin(), points.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  return Rcpp::List::create(Named("rank") = column_of(points, &legible::Standing::rank),
                            Named("crowding") = column_of(points, &legible::Standing::crowding));
}
