#ifndef LEGIBLE_BIND_R_HOST_H
#define LEGIBLE_BIND_R_HOST_H

#include <Rcpp.h>

#include "support/cancellation.h"

namespace legible {

// A time limit from setTimeLimit() fires at the same check as Ctrl-C. It is an error, and leaves as
// a C++ exception that Rcpp turns back into R's jump.
inline bool r_is_interrupted() {
  const Rcpp::CharacterVector caught("interrupt");
  const auto check = [](void* /*data*/) {
    R_CheckUserInterrupt();
    return R_NilValue;
  };
  const auto keep = [](SEXP condition, void* /*data*/) { return condition; };
  return Rcpp::unwindProtect([&] {
           return R_tryCatch(check, nullptr, caught, keep, nullptr, nullptr, nullptr);
         }) != R_NilValue;
}

// Connects a Cancellation to R's Ctrl-C and to `progress`, an R function or NULL. The interrupt is
// consumed here, so the binding decides whether to return partial work or to raise it again.
inline Cancellation::Host r_host(SEXP progress) {
  return [progress](double share) {
    if (Rf_isFunction(progress) == TRUE) {
      const Rcpp::Function report(progress);
      report(share);
    }
    return r_is_interrupted();
  };
}

}  // namespace legible

#endif
