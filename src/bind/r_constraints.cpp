#include "bind/r_constraints.h"

#include "exports_formula.h"

namespace legible {

namespace {

std::size_t column_from_r(int position, std::size_t columns) {
  if (position < 1 || static_cast<std::size_t>(position) > columns) Rcpp::stop("unknown variable");
  return static_cast<std::size_t>(position) - 1;
}

std::vector<double> numbers_from_r(SEXP numbers, std::size_t count) {
  auto values = Rcpp::as<std::vector<double>>(numbers);
  if (values.size() != count) Rcpp::stop("malformed constraints");
  return values;
}

Shapes shapes_from_r(const Rcpp::List& list, std::size_t columns) {
  Shapes shapes;
  const std::vector<double> lows = numbers_from_r(list["lows"], columns);
  const std::vector<double> highs = numbers_from_r(list["highs"], columns);
  for (std::size_t column = 0; column < columns; ++column) {
    shapes.box.push_back({lows[column], highs[column]});
  }
  for (const Rcpp::List bend : Rcpp::List(list["bends"])) {
    shapes.bends.push_back({column_from_r(bend["variable"], columns),
                            static_cast<int>(count_in(bend, "order", 1, 2)),
                            number_in(bend, "sign", -1, 1)});
  }
  for (const Rcpp::List point : Rcpp::List(list["points"])) {
    shapes.points.push_back({numbers_from_r(point["at"], columns), point["value"]});
  }
  const std::vector<double> bounds = numbers_from_r(list["bounds"], 2);
  shapes.bounds = {bounds[0], bounds[1]};
  shapes.response = trees_from_r(list["response"], 1).at(0);
  shapes.spread = list["spread"];
  return shapes;
}

// A unit for each column, and then the outcome's.
Units units_from_r(const Rcpp::List& list) {
  Units units;
  for (SEXP parts : list) {
    Unit& unit = units.columns.emplace_back();
    std::copy_n(numbers_from_r(parts, unit.parts.size()).begin(), unit.parts.size(),
                unit.parts.begin());
  }
  if (!units.any()) return units;
  units.outcome = units.columns.back();
  units.columns.pop_back();
  return units;
}

}  // namespace

void read_constraints(SEXP constraints, std::size_t columns, Specification& spec) {
  if (Rf_isNull(constraints)) return;
  const Rcpp::List list(constraints);
  spec.rules.shapes = shapes_from_r(list["shapes"], columns);
  spec.scaling.reach = spec.rules.shapes.box;
  spec.rules.units = units_from_r(list["units"]);
  spec.rules.units.has_template = !spec.pattern.tree.empty() && !spec.pattern.is_open();
  spec.rules.units.named = spec.pattern.named.size();
  if (spec.rules.units.any() && spec.rules.units.columns.size() != columns) {
    Rcpp::stop("malformed units");
  }
  for (const Rcpp::IntegerVector positions : Rcpp::List(list["uses"])) {
    if (positions.size() == 0) Rcpp::stop("malformed constraints");
    std::vector<std::size_t>& any_of = spec.rules.uses.emplace_back();
    for (const int position : positions) any_of.push_back(column_from_r(position, columns));
  }
}

}  // namespace legible

std::vector<bool> cpp_prove_shapes(const Rcpp::List& tokens, const Rcpp::List& shapes) {
  const auto columns = static_cast<std::size_t>(Rf_xlength(shapes["lows"]));
  const legible::Shapes read = legible::shapes_from_r(shapes, columns);
  return legible::column_of(legible::trees_from_r(tokens, columns), [&](const legible::Tree& tree) {
    return legible::proves_shapes(read, tree, legible::kExactMiss);
  });
}

Rcpp::List cpp_constant_units(const Rcpp::List& tokens, const Rcpp::List& units,
                              const std::vector<int>& names) {
  legible::Units read = legible::units_from_r(units);
  for (const int name : names)
    read.named = std::max(read.named, static_cast<std::size_t>(std::max(name, 0)));
  std::size_t token = 0;
  legible::DimensionCheck check(read);
  Rcpp::List all;
  for (legible::Tree& tree : legible::trees_from_r(tokens, read.columns.size())) {
    for (legible::Node& node : tree) {
      const int name = names.at(token++);
      node.fixed = name < 1;
      if (node.op == legible::Op::kConstant && !node.fixed) node.variable = name - 1;
    }
    Rcpp::NumericMatrix parts(legible::Unit::kBases + 1, static_cast<int>(tree.size()));
    const bool is_sound = check.count(tree, read.outcome).has_value();
    for (std::size_t node = 0; node < tree.size(); ++node) {
      const auto& own = check.unit_of(node).parts;
      std::copy(own.begin(), own.end(), parts.column(static_cast<int>(node)).begin());
    }
    all.push_back(is_sound ? static_cast<SEXP>(parts) : R_NilValue);
  }
  return all;
}
