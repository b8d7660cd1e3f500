#ifndef LEGIBLE_BIND_R_FORMULA_H
#define LEGIBLE_BIND_R_FORMULA_H

#include <Rcpp.h>

#include <cmath>
#include <string>
#include <vector>

#include "formula/complexity.h"
#include "formula/kernels.h"
#include "formula/tree.h"

// Formulas cross the border as tokens in postfix order: a list of `symbol` (text), `value` (a
// constant, or a variable's position from 1) and `length` (the tokens of each formula).
namespace legible {

inline Node node_from_token(Op op, double value, std::size_t variables) {
  Node node;
  node.op = op;
  if (op == Op::kConstant) node.value = value;
  if (op == Op::kVariable) {
    if (!(value >= 1 && value <= static_cast<double>(variables))) Rcpp::stop("unknown variable");
    node.variable = static_cast<std::uint32_t>(value) - 1;
  }
  return node;
}

// Tokens may come from an edited fit, so nothing about them is trusted.
inline std::vector<Tree> trees_from_r(const Rcpp::List& tokens, std::size_t variables,
                                      int most_tokens = 10000) {
  const Rcpp::CharacterVector symbols = tokens["symbol"];
  const Rcpp::NumericVector values = tokens["value"];
  const Rcpp::IntegerVector lengths = tokens["length"];
  if (symbols.size() != values.size()) Rcpp::stop("malformed formula");
  std::vector<Tree> trees;
  R_xlen_t next = 0;
  for (const int length : lengths) {
    if (length < 1 || length > most_tokens || length > symbols.size() - next) {
      Rcpp::stop("malformed formula");
    }
    Tree& tree = trees.emplace_back();
    int operands = 0;
    for (const R_xlen_t end = next + length; next < end; ++next) {
      const std::optional<Op> op = op_named(CHAR(STRING_ELT(symbols, next)));
      if (!op) Rcpp::stop("unknown operation");
      operands += static_cast<int>(is_leaf(*op)) - static_cast<int>(is_binary(*op));
      if (operands < 1) Rcpp::stop("malformed formula");
      push_node(tree, node_from_token(*op, values[next], variables));
    }
    if (operands != 1) Rcpp::stop("malformed formula");
  }
  return trees;
}

inline Rcpp::List trees_to_r(const std::vector<Tree>& trees) {
  Rcpp::CharacterVector names;
  for (std::size_t op = 0; op < kOpCount; ++op) {
    names.push_back(std::string(name_of(static_cast<Op>(op))));
  }
  std::vector<int> lengths;
  R_xlen_t total = 0;
  for (const Tree& tree : trees) total += lengths.emplace_back(static_cast<int>(tree.size()));
  const Rcpp::CharacterVector symbols(total);
  Rcpp::NumericVector values(total);
  R_xlen_t next = 0;
  for (const Tree& tree : trees) {
    for (const Node& node : tree) {
      SET_STRING_ELT(symbols, next, STRING_ELT(names, static_cast<R_xlen_t>(node.op)));
      values[next++] = node.op == Op::kVariable ? node.variable + 1.0 : node.value;
    }
  }
  return Rcpp::List::create(Rcpp::Named("symbol") = symbols, Rcpp::Named("value") = values,
                            Rcpp::Named("length") = lengths);
}

inline Rcpp::List features_to_r(const std::vector<Features>& rows) {
  const auto column = [&](int Features::*feature) {
    std::vector<int> counts;
    counts.reserve(rows.size());
    for (const Features& row : rows) counts.push_back(row.*feature);
    return counts;
  };
  return Rcpp::List::create(Rcpp::Named("size") = column(&Features::size),
                            Rcpp::Named("n_ops") = column(&Features::n_ops),
                            Rcpp::Named("n_nonarith") = column(&Features::n_nonarith),
                            Rcpp::Named("n_nested") = column(&Features::n_nested));
}

inline InstructionSet instruction_set_named(const std::string& name) {
  if (name == "baseline") return InstructionSet::kBaseline;
  return name == "avx2" ? InstructionSet::kAvx2 : InstructionSet::kAvx512;
}

}  // namespace legible

#endif
