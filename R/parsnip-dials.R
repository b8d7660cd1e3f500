#' Tuning parameters for tidymodels
#'
#' The ranges over which [symbolic_reg()] and [averaged_rules()] are tuned. They need the dials
#' package. The other arguments of `averaged_rules()` use the dials parameters of the same names,
#' with ranges that suit it: `tree_depth` 2 to 8, `min_n` 2 to 20, `num_breaks` 4 to 64 and
#' `max_rules` 2 to 100.
#'
#' @param range The lowest and the highest value, after the transformation.
#' @param trans `NULL`, or a transformation from the scales package.
#' @param values The objectives to try.
#' @return A dials parameter.
#' @examplesIf requireNamespace("dials", quietly = TRUE)
#' dials::grid_regular(search_max_size(c(5, 15)), search_objective())
#' prior_rows()
#' @name legible_dials
NULL

#' @rdname legible_dials
#' @export
search_max_size <- function(range = c(5L, 40L), trans = NULL) {
  new_dial("integer", range, trans, c(max_size = "Largest Formula Size"))
}

#' @rdname legible_dials
#' @export
search_generations <- function(range = c(50L, 2500L), trans = NULL) {
  new_dial("integer", range, trans, c(generations = "# Generations"))
}

#' @rdname legible_dials
#' @export
search_population <- function(range = c(100L, 1000L), trans = NULL) {
  new_dial("integer", range, trans, c(population = "Population Size"))
}

#' @rdname legible_dials
#' @export
search_objective <- function(values = c("phi", "size")) {
  rlang::check_installed("dials")
  dials::new_qual_param("character", values, label = c(objective = "Objective"))
}

#' @rdname legible_dials
#' @export
prior_rows <- function(range = c(-1, 2), trans = scales::log10_trans()) {
  new_dial("double", range, trans, c(prior_rows = "Strength of the Prior (Rows)"))
}

new_dial <- function(type, range, trans, label, call = caller_env()) {
  rlang::check_installed("dials", call = call)
  dials::new_quant_param(type, range, inclusive = c(TRUE, TRUE), trans = trans, label = label)
}
