// What R calls in bind/. Rcpp looks for exports only in this folder.
#ifndef LEGIBLE_EXPORTS_SUPPORT_H
#define LEGIBLE_EXPORTS_SUPPORT_H

#include <Rcpp.h>

#include <vector>

// [[Rcpp::export(rng = false)]]
int hardware_threads();

// One column of coefficients for each of `penalties`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix survey_sgd_path(const Rcpp::NumericMatrix& x, const std::vector<double>& y,
                                    const std::vector<double>& weights,
                                    const std::vector<double>& penalties, double l1_ratio,
                                    double seed);

#endif
