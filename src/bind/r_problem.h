#ifndef LEGIBLE_BIND_R_PROBLEM_H
#define LEGIBLE_BIND_R_PROBLEM_H

#include <functional>
#include <string>
#include <vector>

#include "bind/r_formula.h"
#include "fit/problem.h"

namespace legible {

// Tables and specifications, as R sends them.

double number_in(const Rcpp::List& list, const char* name, double low, double high);
std::size_t count_in(const Rcpp::List& list, const char* name, double low, double high);

Family family_from_r(const Rcpp::List& list);
Specification specification_from_r(const Rcpp::List& list);
// `columns` has one entry for each variable, so a factor appears once for each of its `levels`.
Table table_from_r(const Rcpp::List& list, const std::vector<int>& levels);

template <typename Item, typename Field>
auto column_of(const std::vector<Item>& items, const Field& field) {
  std::vector<std::decay_t<std::invoke_result_t<Field, const Item&>>> column;
  column.reserve(items.size());
  for (const Item& item : items) column.push_back(std::invoke(field, item));
  return column;
}

}  // namespace legible

#endif
