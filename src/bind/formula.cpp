#include <Rcpp.h>

#include <algorithm>
#include <string>
#include <vector>

#include "bind/r_problem.h"
#include "data/table.h"
#include "exports_formula.h"
#include "formula/evaluator.h"
#include "formula/natural.h"
#include "formula/printer.h"
#include "formula/simplifier.h"

namespace {

// The values of a tree, and its slope with respect to each of its constants.
template <typename T>
Rcpp::NumericMatrix evaluate_tree(const legible::Tree& tree, const legible::Table& table,
                                  legible::InstructionSet instruction_set) {
  legible::Dataset<T> data = legible::make_dataset<T>(table, {}, instruction_set);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    legible::add_view(data, column, table, {column});
  }
  std::fill_n(data.root_weights.data(), data.rows, T{1});
  legible::Evaluator<T> evaluator(data, data.rows);
  evaluator.load(tree);
  evaluator.forward(0, legible::padded(data.rows));
  evaluator.backward(std::vector<std::uint8_t>(tree.size(), 1), data.root_weights.data());

  const legible::Operand<T> values = evaluator.values(tree.size() - 1);
  std::vector<double> cells;
  cells.reserve(data.rows);
  for (std::size_t row = 0; row < data.rows; ++row) {
    cells.push_back(values.data[values.mask == 0 ? 0 : row]);
  }
  for (std::size_t node = 0; node < tree.size(); ++node) {
    if (tree[node].op != legible::Op::kConstant) continue;
    const auto slope = evaluator.slope(node);
    for (std::size_t row = 0; row < data.rows; ++row)
      cells.push_back(slope.factor * slope.values[row]);
  }
  return {static_cast<int>(data.rows), static_cast<int>(cells.size() / data.rows), cells.begin()};
}

}  // namespace

Rcpp::List cpp_operators() {
  using legible::OperatorEntry;
  const std::vector<OperatorEntry> entries(
      legible::kOperators.begin() + legible::index_of(legible::Op::kAdd),
      legible::kOperators.end());
  const auto text = [&](std::string_view legible::Spelling::*field) {
    return legible::column_of(
        entries, [&](const OperatorEntry& entry) { return std::string(entry.spelling.*field); });
  };
  using legible::Spelling;
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("name") = text(&Spelling::name), Named("r") = text(&Spelling::r),
      Named("latex") = text(&Spelling::latex), Named("example") = text(&Spelling::example),
      Named("arity") = legible::column_of(entries, &OperatorEntry::arity),
      Named("arithmetic") = legible::column_of(entries, &OperatorEntry::arithmetic),
      Named("rarity") = legible::column_of(entries, &OperatorEntry::rarity));
}

Rcpp::List cpp_count_features(const std::vector<int>& arities, const std::vector<int>& arithmetic,
                              const std::vector<int>& lengths) {
  legible::FeatureCounter counter;
  std::vector<legible::Features> rows;
  std::size_t next = 0;
  for (const int length : lengths) {
    int operands = 0;
    for (int node = 0; node < length; ++node, ++next) {
      const int arity = arities.at(next);
      if (arity < 0 || arity > operands) Rcpp::stop("malformed formula");
      operands += 1 - arity;
      if (arity == 0) {
        counter.add_leaf();
      } else {
        counter.add_operation(static_cast<std::size_t>(arity), arithmetic.at(next) != 0);
      }
    }
    rows.push_back(counter.finish());
  }
  return legible::features_to_r(rows);
}

std::vector<std::string> cpp_print_formulas(const Rcpp::List& tokens,
                                            const std::vector<std::string>& names, int digits) {
  std::vector<std::string> texts;
  for (const legible::Tree& tree : legible::trees_from_r(tokens, names.size())) {
    texts.push_back(legible::print_formula(tree, names, digits));
  }
  return texts;
}

std::vector<std::string> cpp_write_formulas(const Rcpp::List& tokens,
                                            const std::vector<std::string>& names,
                                            const std::vector<int>& digits) {
  std::vector<std::string> texts;
  for (legible::Tree& tree : legible::trees_from_r(tokens, names.size())) {
    legible::move_signs_out(tree);
    texts.push_back(legible::print_formula(tree, names, digits.at(texts.size())));
  }
  return texts;
}

Rcpp::List cpp_simplify(const Rcpp::List& tokens, int variables) {
  std::vector<legible::Tree> trees =
      legible::trees_from_r(tokens, static_cast<std::size_t>(std::max(variables, 0)));
  for (legible::Tree& tree : trees) {
    const legible::Tree simpler = legible::simplify(tree).value_or(tree);
    if (simpler.size() <= tree.size()) tree = simpler;
  }
  return legible::trees_to_r(trees);
}

Rcpp::NumericMatrix cpp_evaluate(const Rcpp::List& tokens, const Rcpp::NumericMatrix& x,
                                 bool single, const std::string& kernels) {
  if (x.size() == 0) Rcpp::stop("no data");
  legible::Table table;
  for (int column = 0; column < x.ncol(); ++column) table.columns.push_back({&x(0, column)});
  table.outcome = table.columns.front();
  for (int row = 0; row < x.nrow(); ++row)
    table.rows.push_back({static_cast<std::uint32_t>(row), 1.0});
  const legible::Tree tree = legible::trees_from_r(tokens, table.columns.size()).at(0);
  const legible::InstructionSet instruction_set = legible::instruction_set_named(kernels);
  return single ? evaluate_tree<float>(tree, table, instruction_set)
                : evaluate_tree<double>(tree, table, instruction_set);
}

std::vector<double> cpp_bounds(const Rcpp::List& tokens, const std::vector<double>& lows,
                               const std::vector<double>& highs) {
  std::vector<legible::Interval> ranges;
  ranges.reserve(lows.size());
  for (std::size_t index = 0; index < lows.size(); ++index)
    ranges.push_back({lows[index], highs.at(index)});
  const legible::Tree tree = legible::trees_from_r(tokens, ranges.size()).at(0);
  legible::Algebra algebra(true);
  const legible::Algebra::Part whole = algebra.read(tree, tree.size() - 1);
  const auto bounds = legible::bounds_of(algebra, whole.form, {ranges});
  if (!algebra.finite() || !bounds) return {};
  return {whole.weight * bounds->low, whole.weight * bounds->high};
}

int cpp_instruction_sets() { return 1 + static_cast<int>(legible::widest_instruction_set()); }
