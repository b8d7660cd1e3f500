#ifndef LEGIBLE_BIND_R_SETTINGS_H
#define LEGIBLE_BIND_R_SETTINGS_H

#include "bind/r_problem.h"
#include "search/settings.h"

namespace legible {

inline Settings settings_from_r(const Rcpp::List& list) {
  Settings settings;
  settings.population = count_in(list, "population", 2, 1e6);
  settings.generations = count_in(list, "generations", 0, 1e10);
  settings.patience = count_in(list, "patience", 1, 1e10);
  settings.settles = Rcpp::as<bool>(list["settle"]);
  settings.has_own_objective = Rcpp::as<bool>(list["own_objective"]);
  settings.cache = Rcpp::as<bool>(list["cache"]);
  settings.demote_duplicates = Rcpp::as<bool>(list["demote_duplicates"]);
  return settings;
}

}  // namespace legible

#endif
