#include "bind/r_problem.h"

#include <algorithm>
#include <array>

#include "fit/family_prices.h"

namespace legible {

namespace {

// No conversion happens here, so the pointer lives as long as the caller's list does.
Column read_column(SEXP values, int level, R_xlen_t rows) {
  if (Rf_xlength(values) != rows) Rcpp::stop("columns differ in length");
  if (TYPEOF(values) == REALSXP) return {REAL(values)};
  if (TYPEOF(values) != INTSXP) Rcpp::stop("a column is neither numbers nor a factor");
  return {nullptr, INTEGER(values), level};
}

template <typename Enum, std::size_t Count>
Enum choice_in(const Rcpp::List& list, const char* name,
               const std::array<const char*, Count>& names) {
  const auto found = std::find(names.begin(), names.end(), Rcpp::as<std::string>(list[name]));
  if (found == names.end()) Rcpp::stop("unknown `%s`", name);
  return static_cast<Enum>(found - names.begin());
}

OpSet read_operators(const std::vector<std::string>& symbols) {
  if (symbols.empty()) Rcpp::stop("no operators");
  OpSet operators;
  for (const std::string& symbol : symbols) {
    const std::optional<Op> op = op_named(symbol);
    if (!op || is_leaf(*op)) Rcpp::stop("unknown operator");
    operators.add(*op);
  }
  return operators;
}

// `given` is NULL for a search without a template.
Template read_template(SEXP given, const Specification& spec, std::size_t columns) {
  if (Rf_isNull(given))
    return spec.groups > 1 ? Template::open(columns, spec.rules.operators, spec.rules.max_size)
                           : Template{};
  const Rcpp::List list(given);
  Template pattern{{}, columns, {}, {}, spec.rules.operators, spec.rules.max_size};
  const auto starts = Rcpp::as<std::vector<double>>(list["start"]);
  const auto lows = Rcpp::as<std::vector<double>>(list["lower"]);
  const auto highs = Rcpp::as<std::vector<double>>(list["upper"]);
  const auto by_level = Rcpp::as<std::vector<bool>>(list["by_level"]);
  for (std::size_t index = 0; index < starts.size(); ++index) {
    if (!(lows.at(index) <= highs.at(index))) Rcpp::stop("malformed template");
    pattern.named.push_back({starts[index], {lows[index], highs[index]}});
    if (!by_level.empty()) pattern.named.back().differs = by_level.at(index);
  }
  for (const std::vector<int>& hole : Rcpp::as<std::vector<std::vector<int>>>(list["holes"])) {
    std::vector<std::size_t>& own = pattern.holes.emplace_back();
    for (const int column : hole) {
      if (column < 1 || static_cast<std::size_t>(column) > columns)
        Rcpp::stop("malformed template");
      own.push_back(static_cast<std::size_t>(column) - 1);
    }
  }
  pattern.tree = trees_from_r(list["tokens"], columns + starts.size() + pattern.holes.size()).at(0);
  return pattern;
}

}  // namespace

double number_in(const Rcpp::List& list, const char* name, double low, double high) {
  const auto value = Rcpp::as<double>(list[name]);
  if (!(value >= low && value <= high)) Rcpp::stop("`%s` is out of range", name);
  return value;
}

std::size_t count_in(const Rcpp::List& list, const char* name, double low, double high) {
  return static_cast<std::size_t>(number_in(list, name, low, high));
}

Family family_from_r(const Rcpp::List& list) {
  constexpr std::array kDispersions = {"free", "at least 1", "fixed"};
  constexpr std::array kLinks = {"identity", "log",     "logit", "probit",
                                 "cloglog",  "inverse", "sqrt"};
  std::optional<Family> family = Family::named(Rcpp::as<std::string>(list["name"]));
  if (!family) Rcpp::stop("unknown family");
  family->link = choice_in<Link>(list, "link", kLinks);
  family->quantile = number_in(list, "quantile", 0, 1);
  family->theta = number_in(list, "theta", 0, 1e300);
  family->intercept = Rcpp::as<bool>(list["intercept"]);
  family->dispersion = choice_in<Dispersion>(list, "dispersion", kDispersions);
  family->trials = number_in(list, "trials", 0, 1e300);
  family->counted_rows = number_in(list, "counted_rows", 0, 1e300);
  return *family;
}

Specification specification_from_r(const Rcpp::List& list) {
  Specification spec;
  if (list.containsElementNamed("family")) spec.family = family_from_r(list["family"]);
  spec.penalty = {number_in(list, "size", 0, 1e100), number_in(list, "n_ops", 0, 1e100),
                  number_in(list, "n_nonarith", 0, 1e100), number_in(list, "n_nested", 0, 1e100)};
  spec.rules.max_size = static_cast<int>(count_in(list, "max_size", 1, 1000));
  spec.rules.operators = read_operators(list["operators"]);
  spec.observations = number_in(list, "observations", 0, 1e300);
  spec.prices = prices_for(spec.family, spec.observations);
  spec.rules.avoid_poles = spec.scaling.margins = Rcpp::as<bool>(list["avoid_poles"]);
  spec.scaling.standardize = Rcpp::as<bool>(list["standardize"]);
  spec.seed = static_cast<std::uint64_t>(number_in(list, "seed", 0, 0x1p53));
  spec.instruction_set = instruction_set_named(Rcpp::as<std::string>(list["kernels"]));
  if (list.containsElementNamed("groups")) {
    spec.groups = count_in(list, "groups", 1, 1e6);
    spec.pattern = read_template(list["template"], spec, count_in(list, "columns", 0, 1e9));
  }
  // The limits are for the holes. The user's own part may be any size, and use any operator.
  if (!spec.pattern.tree.empty() && !spec.pattern.is_open()) {
    spec.rules.operators = OpSet::all();
    spec.rules.max_size = static_cast<int>(2 * spec.pattern.tree.size() +
                                           spec.pattern.holes.size() *
                                               (static_cast<std::size_t>(spec.rules.max_size) + 4));
  }
  return spec;
}

Table table_from_r(const Rcpp::List& list, const std::vector<int>& levels) {
  const Rcpp::List columns = list["columns"];
  const Rcpp::IntegerVector rows = list["rows"];
  const Rcpp::NumericVector weights = list["weights"];
  const R_xlen_t length = Rf_xlength(list["outcome"]);
  if (static_cast<std::size_t>(columns.size()) != levels.size() || weights.size() != rows.size()) {
    Rcpp::stop("malformed table");
  }
  Table table;
  table.outcome = read_column(list["outcome"], 0, length);
  if (!Rf_isNull(list["offset"])) table.offset = read_column(list["offset"], 0, length).numbers;
  if (list.containsElementNamed("groups") && !Rf_isNull(list["groups"])) {
    table.groups = read_column(list["groups"], 0, length).codes;
  }
  if (list.containsElementNamed("clusters")) {
    table.clusters = read_column(list["clusters"], 0, length).codes;
  }
  if (list.containsElementNamed("response") && !Rf_isNull(list["response"])) {
    for (SEXP column : Rcpp::List(list["response"])) {
      if (TYPEOF(column) != REALSXP) Rcpp::stop("malformed response");
      table.response.push_back(read_column(column, 0, length).numbers);
    }
  }
  for (const int level : levels) {
    table.columns.push_back(
        read_column(columns[static_cast<R_xlen_t>(table.columns.size())], level, length));
  }
  if (list.containsElementNamed("ordered")) {
    const auto ordered = Rcpp::as<std::vector<bool>>(list["ordered"]);
    for (std::size_t column = 0; column < levels.size(); ++column) {
      table.columns[column].is_ordered = ordered.at(column);
    }
  }
  table.rows.reserve(static_cast<std::size_t>(rows.size()));
  for (R_xlen_t place = 0; place < rows.size(); ++place) {
    if (rows[place] < 1 || rows[place] > length || !(weights[place] > 0))
      Rcpp::stop("malformed rows");
    table.rows.push_back({static_cast<std::uint32_t>(rows[place] - 1), weights[place]});
  }
  return table;
}

}  // namespace legible
