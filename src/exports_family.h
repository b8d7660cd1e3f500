// What R calls in bind/family.cpp.
#ifndef LEGIBLE_EXPORTS_FAMILY_H
#define LEGIBLE_EXPORTS_FAMILY_H

#include <Rcpp.h>

#include <vector>

// A family's loss at the `predictor` of each of a table's rows: the Loss::Working columns `loss`,
// `root_weight` and `residual`, its own `parameters`, and its `error`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_loss(const Rcpp::List& family, const Rcpp::List& table,
                    const std::vector<double>& predictor);

#endif
