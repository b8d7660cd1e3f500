#ifndef LEGIBLE_BIND_R_HOST_H
#define LEGIBLE_BIND_R_HOST_H

#include <Rcpp.h>

#include "support/cancellation.h"

namespace legible {

// Connects a Cancellation to R's Ctrl-C and to `progress`, an R function or NULL. The interrupt is
// consumed here, so the binding decides whether to return partial work or to raise it again.
inline Cancellation::Host r_host(SEXP progress) {
  return [progress](double share) {
    if (Rf_isFunction(progress) == TRUE) {
      const Rcpp::Function report(progress);
      report(share);
    }
    return R_ToplevelExec([](void*) { R_CheckUserInterrupt(); }, nullptr) == FALSE;
  };
}

}  // namespace legible

#endif
