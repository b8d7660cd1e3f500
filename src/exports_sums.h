// What R calls in bind/sums.cpp.
#ifndef LEGIBLE_EXPORTS_SUMS_H
#define LEGIBLE_EXPORTS_SUMS_H

#include <Rcpp.h>

#include <string>
#include <vector>

// As cpp_nsgp(), for sums of plain terms. `evolved` are tokens of formulas whose terms it may use.
// `spell` is an R function that gives the `code` and `core_code` of the conditions found.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sums(const Rcpp::List& tables, const Rcpp::List& variables,
                    const Rcpp::List& settings, const Rcpp::List& evolved, SEXP spell);

// As cpp_sums(), for one sum a class (see sums/classes.h). `evolved` has tokens for each class.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_class_sums(const Rcpp::List& table, const Rcpp::List& variables,
                          const Rcpp::List& settings, const Rcpp::List& evolved, SEXP spell);

// How each whole formula reads: "plain", "nested" or "tangled" (see R/nsgp-choice.R).
// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_readings(const Rcpp::List& tokens, const Rcpp::List& variables);

// See sums/lasso.h.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_lasso(const std::vector<double>& gram, const std::vector<double>& products,
                              const std::vector<double>& penalties,
                              const std::vector<double>& start);

#endif
