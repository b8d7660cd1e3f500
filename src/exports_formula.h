// What R calls in bind/. Rcpp looks for exports only in this folder.
#ifndef LEGIBLE_EXPORTS_FORMULA_H
#define LEGIBLE_EXPORTS_FORMULA_H

#include <Rcpp.h>

#include <string>
#include <vector>

// The operator table, without its leaves.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_operators();

// Nodes are in postfix order, and `lengths` divides them into formulas.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_count_features(const std::vector<int>& arities, const std::vector<int>& arithmetic,
                              const std::vector<int>& lengths);

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_print_formulas(const Rcpp::List& tokens,
                                            const std::vector<std::string>& names, int digits);

// The same, with each formula's own digits, and a - 2 * b for a + -2 * b.
// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_write_formulas(const Rcpp::List& tokens,
                                            const std::vector<std::string>& names,
                                            const std::vector<int>& digits);

// A formula that cannot be simplified comes back as it was.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_simplify(const Rcpp::List& tokens, int variables);

// Lets the tests compare the kernels and derivatives with R's own.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_evaluate(const Rcpp::List& tokens, const Rcpp::NumericMatrix& x,
                                 bool single, const std::string& kernels);

// Lets the tests compare interval arithmetic with sampled values. Empty if there may be a pole.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_bounds(const Rcpp::List& tokens, const std::vector<double>& lows,
                               const std::vector<double>& highs);

// [[Rcpp::export(rng = false)]]
int cpp_instruction_sets();

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_nsgp(const Rcpp::List& tables, const Rcpp::List& variables,
                    const Rcpp::List& settings, const Rcpp::List& given, SEXP progress);

// Lets the tests compare the fitting of constants with nls() and glm(). Each formula's summands are
// fitted to convergence.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_constants(const Rcpp::List& table, const std::vector<int>& levels,
                             const Rcpp::List& settings, const Rcpp::List& tokens);

// Lets the tests see what the default search's moves make of the first formula, with the second as
// the donor.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_mutate(const Rcpp::List& table, const std::vector<int>& levels,
                      const Rcpp::List& settings, const Rcpp::List& tokens, int count);

// The names that a benchmark can switch off.
// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_proposers();

// Lets the tests compare proofs of shapes with sampled values.
// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_prove_shapes(const Rcpp::List& tokens, const Rcpp::List& shapes);

// For each formula, a matrix whose columns hold the units of its constants, in the places of their
// nodes. NULL for a formula that no units would make sound. `names` has for each token the
// position of the named constant that it is, or 0.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_constant_units(const Rcpp::List& tokens, const Rcpp::List& units,
                              const std::vector<int>& names);

// Lets the tests compare the fast sort with the naive one.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rank(const std::vector<double>& error, const std::vector<double>& complexity);

#endif
