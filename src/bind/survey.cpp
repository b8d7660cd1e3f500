#include <Rcpp.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "exports_support.h"
#include "survey/sgd.h"

Rcpp::NumericMatrix survey_sgd_path(const Rcpp::NumericMatrix& x, const std::vector<double>& y,
                                    const std::vector<double>& weights,
                                    const std::vector<double>& penalties, double l1_ratio,
                                    double seed) {
  if (y.empty() || static_cast<std::size_t>(x.nrow()) != y.size() || weights.size() != y.size()) {
    Rcpp::stop("Features, labels and weights must have the same, positive number of rows.");
  }
  const legible::WeightedRows rows{std::vector<double>(x.begin(), x.end()), y, weights,
                                   static_cast<std::size_t>(x.ncol())};
  Rcpp::NumericMatrix path(x.ncol(), static_cast<int>(penalties.size()));
  for (int index = 0; index < path.ncol(); ++index) {
    legible::Random random(static_cast<std::uint64_t>(seed), 0, index);
    const std::vector<double> coefficients =
        legible::sgd_elastic_net(rows, {penalties[index], l1_ratio}, random);
    std::copy(coefficients.begin(), coefficients.end(), path.column(index).begin());
  }
  return path;
}
