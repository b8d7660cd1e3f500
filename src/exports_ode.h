// What R calls in bind/ode.cpp.
#ifndef LEGIBLE_EXPORTS_ODE_H
#define LEGIBLE_EXPORTS_ODE_H

#include <Rcpp.h>

// The search of nsgp_ode(). R/ode-engine.R makes the arguments and reads the result.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_ode(const Rcpp::List& series, const Rcpp::List& form, const Rcpp::List& settings,
                   SEXP progress);

#endif
