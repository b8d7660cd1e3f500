#include "bind/r_tuning.h"

#include <algorithm>
#include <string>
#include <vector>

#include "search/tuned/proposers.h"

namespace legible {

void read_tuning(const Rcpp::List& settings, Specification& spec) {
  if (!settings.containsElementNamed("tuning")) return;
  const Rcpp::List tuning = settings["tuning"];
  if (tuning.containsElementNamed("off"))
    spec.switches.off = Rcpp::as<std::vector<std::string>>(tuning["off"]);
  const std::vector<std::string_view> known = proposer_names();
  for (const std::string& name : spec.switches.off) {
    if (std::count(known.begin(), known.end(), name) == 0)
      Rcpp::stop("unknown proposer `%s`", name);
  }
  if (!tuning.containsElementNamed("prices")) return;
  const Rcpp::List prices = tuning["prices"];
  for (const std::string& name : Rcpp::as<std::vector<std::string>>(prices.names())) {
    const auto* const found = std::find_if(kPriceNames.begin(), kPriceNames.end(),
                                           [&](const auto& price) { return price.first == name; });
    if (found == kPriceNames.end()) Rcpp::stop("unknown price `%s`", name);
    spec.prices.*found->second = number_in(prices, name.c_str(), 0, 1e9);
  }
}

}  // namespace legible
