// What R calls in bind/. Rcpp looks for exports only in this folder.
#ifndef LEGIBLE_EXPORTS_AWE_H
#define LEGIBLE_EXPORTS_AWE_H

#include <Rcpp.h>

// For each feature, the training values on either side of each cut, in pairs.
// [[Rcpp::export(rng = false)]]
SEXP awe_find_gaps(SEXP rows, SEXP settings, SEXP run);

// Features count from 0.
// [[Rcpp::export(rng = false)]]
SEXP awe_screen(SEXP rows, SEXP cuts, SEXP settings);

// The numerator and the denominator of each ratio in turn, counting from 0.
// [[Rcpp::export(rng = false)]]
SEXP awe_find_ratios(SEXP rows, SEXP settings, SEXP run);

// [[Rcpp::export(rng = false)]]
SEXP awe_grow(SEXP rows, SEXP cuts, SEXP settings, SEXP run);

// [[Rcpp::export(rng = false)]]
double awe_checksum(SEXP graph);

// [[Rcpp::export(rng = false)]]
void awe_validate(SEXP model, SEXP rows);

// The graphs keep their own `classes`; the rows may have more.
// [[Rcpp::export(rng = false)]]
SEXP awe_count(SEXP model, SEXP rows, SEXP run);

// `rows` has no rows: it gives the features' levels and the classes.
// [[Rcpp::export(rng = false)]]
SEXP awe_apply_counts(SEXP graph, SEXP counts, SEXP rows, bool remove);

// [[Rcpp::export(rng = false)]]
SEXP awe_predict(SEXP model, SEXP rows, SEXP run);

// [[Rcpp::export(rng = false)]]
SEXP awe_explain_rules(SEXP model, SEXP rows, SEXP targets, SEXP run);

// Nine numbers for each row and feature that has weight.
// [[Rcpp::export(rng = false)]]
SEXP awe_explain_features(SEXP model, SEXP rows, SEXP targets, SEXP run);

// [[Rcpp::export(rng = false)]]
SEXP awe_total_rules(SEXP model, SEXP rows, SEXP targets, SEXP run);

// In these two, the rules' conditions are on the numbers of bins.
// [[Rcpp::export(rng = false)]]
SEXP awe_train_rulebooks(SEXP rows, SEXP cuts, SEXP settings, SEXP run);

// [[Rcpp::export(rng = false)]]
SEXP awe_train_pool(SEXP rows, SEXP cuts, SEXP settings, SEXP run);

// [[Rcpp::export(rng = false)]]
SEXP awe_count_pool(SEXP pool, SEXP rows, SEXP run);

// In these three, `rows` gives only the features' levels and the classes.
// [[Rcpp::export(rng = false)]]
SEXP awe_change_stats(SEXP stats, SEXP counted, SEXP rows, bool remove);

// [[Rcpp::export(rng = false)]]
SEXP awe_weigh_pool(SEXP pool, SEXP weighting, SEXP rows);

// The weight that each rule gets from monotone partitions.
// [[Rcpp::export(rng = false)]]
SEXP awe_share_weights(SEXP pool, SEXP partitions, SEXP rows);

// [[Rcpp::export(rng = false)]]
double awe_pool_checksum(SEXP pool);

#endif
