#' Find a formula
#'
#' Searches for formulas that trade error against how easily people read them, and stars one. Where
#' the data holds a law, the star is that law. Otherwise it is a sum of plain terms, which can be
#' read one at a time. What you read is the model: a formula's text evaluates to its predictions.
#'
#' Most data needs only `nsgp(y ~ ., data)`. Factors, dates and missing values can stay as they are,
#' and the type of the outcome picks the family: a number, classes, or a survival time.
#'
#' | if | give | see |
#' | --- | --- | --- |
#' | a subject has several rows | `cluster` | [legible_weights] |
#' | some rows are more precise, or stand for several | `weights` | [legible_weights] |
#' | the outcome is a count, or has wild values | `family` | [legible_families] |
#' | you know part of the formula | `template` | [legible_templates] |
#' | groups share a curve, but not its constants | `group` | [legible_templates] |
#' | the curve must rise, be bounded or keep its units | `constraints` | [nsgp_constraints()] |
#'
#' [legible_choice] has the rules by which the star is chosen, and [legible_input] the data that is
#' accepted.
#'
#' @section Repeating and stopping a search:
#' [set.seed()] fixes the result, whatever the number of threads. Processors with other vector
#' instructions round differently, and so may find other formulas;
#' `options(legible.kernels = "baseline")` or `"avx2"` limits the instructions that are used.
#'
#' Ctrl-C, or `max_time` in [nsgp_control()], stops the search and keeps the formulas so far.
#' [evolve()] goes on from there.
#'
#' @param x A model formula, or the predictors as a data frame or matrix.
#' @param y The data frame if `x` is a formula, or else the outcome: numbers, classes, a matrix of
#'   successes and failures, or a `survival::Surv()`. See [legible_outcomes].
#' @param objective What is traded against error: `"phi"` (see [phi_score()]), `"size"`, a model
#'   from [fit_phi()], or named coefficients as in [phi_score()], none of them positive.
#' @param validation `NULL` to use every row, the share of rows to hold out at random, from 0 to
#'   0.9, or a data frame of further rows, which count equally.
#'   With `x` and `y`, its outcome column is named `y`.
#' @param control Settings from [nsgp_control()] or [nsgp_paper()].
#' @param weights `NULL`, a non-negative number for each row, or the bare name of a column. They say
#'   how rows compare, as in [lm()], unless they are frequency weights. See [legible_weights].
#' @param start `NULL`, or formulas to start from, as text or calls in the predictors. Their
#'   constants are refitted, and each is reported beside the chosen formula. With a `template`, it
#'   may be named numbers instead, as for [nls()].
#' @param threads The number of threads: by default the option `legible.threads`, or at most 2.
#' @param keep_data `TRUE` to keep the rows in the fit. Otherwise the functions that need them take
#'   `data`.
#' @param formula,data Other names for `x` and `y` when they are a formula and its data.
#' @param family How the outcome scatters about the formula: `"auto"`, [gaussian()], [binomial()],
#'   [poisson()], their quasi families, `"negbin"`, [Gamma()], `"relative"`, `"robust"` or
#'   [quantile_loss()]; or `"cox"`, `"multinomial"` or `"ordinal"`. See [legible_families].
#' @param template `NULL`, or a one-sided formula of what is known, with named constants to fit and
#'   `hole()`s to search. See [legible_templates].
#' @param group `NULL`, or the name of a column whose groups share the formula's shape.
#' @param constraints `NULL`, or shapes and units from [nsgp_constraints()].
#' @param cluster `NULL`, or the name of a column whose rows are not independent, such as the
#'   subject. It is not a predictor. See [legible_weights].
#' @return A fit of class `nsgp`. It is plain data, which [saveRDS()] can store. Its `history` is a
#'   data frame with the best training error after each generation.
#' @seealso [summary.nsgp()] for error bars, [predict.nsgp()], [front()] for the other formulas,
#'   [assess()], and `vignette("legible")`.
#' @inherit phi_score references
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees)
#' fit
#' predict(fit, data.frame(Girth = 12, Height = 80))
#' @export
nsgp <- function(x = NULL, y = NULL, objective = "phi", validation = NULL, control = nsgp_control(),
                 weights = NULL, start = NULL, threads = NULL, keep_data = TRUE,
                 formula = NULL, data = NULL, family = "auto", template = NULL, group = NULL,
                 constraints = NULL, cluster = NULL) {
  began <- elapsed_seconds()
  objective <- check_objective(objective)
  control <- check_control(control)
  family <- check_family(family)
  threads <- search_threads(threads, control)
  known <- what_is_known(check_template(template), group, start)
  run <- list(control = control, start = known$formulas, threads = threads, began = began)
  constraints <- check_constraints(constraints)
  keep_data <- check_flag(keep_data)
  call <- rlang::current_env()
  weights <- rlang::enquo(weights)
  also <- c(known$names, if (is_string(cluster)) cluster)
  source <- resolve_source(x, y, formula, data, weights, call, also)
  source$weights_code <- weights_code(weights)
  source <- with_cluster(source, cluster, call)
  fit_nsgp(source, known, objective, validation, family, run, keep_data, constraints)
}

# `source` is from resolve_source(), `known` from what_is_known(), and `run` is as in run_search().
fit_nsgp <- function(source, known, objective, validation, family, run, keep_data,
                     constraints = NULL, call = caller_env()) {
  read <- function(required) {
    read_source(with_group_term(source, known$group, call),
      classes = TRUE, drop_incomplete = required, model_parts = TRUE, keep_data = keep_data,
      call = call
    )
  }
  fit_to <- function(input, run) {
    fit_input(
      input, source, known, objective, validation, family, run, keep_data, constraints, call
    )
  }
  # What the user knows is about the predictors as they were measured.
  is_open <- !has_structure(known) && is.null(constraints) && is.null(run$start)
  has_gaps <- is_open && search_method(run$control)$has_descriptions &&
    anyNA(source$data[intersect(term_columns(source$predictors), names(source$data))])
  fit_around_gaps(read, fit_to, run, has_gaps)
}

fit_input <- function(input, source, known, objective, validation, family, run, keep_data,
                      constraints, call) {
  structure <- read_structure(input, known, names(source$data), run$control, call)
  family <- settle_family(family, input, run$control, call)
  # Without a hole a template stands in for nls().
  if (is_whole_template(structure$template)) {
    family <- family %||% new_family("gaussian", automatic = TRUE)
  }
  note_template_link(structure$template, family)
  input <- with_family_outcome(input, family, call)
  method <- search_method(run$control)
  validation <- validation %||% method$validation
  split <- new_split(input, source, family, validation, method, call)
  further <- if (is.data.frame(validation) || is.matrix(validation)) {
    read_validation(input$blueprint, validation, call)
  }
  setup <- nsgp_setup(list(
    blueprint = input$blueprint, variables = structure$variables,
    template = structure$template, group = structure$group,
    objective = objective, control = run$control, family = family, split = split,
    constraints = constraints,
    data = if (keep_data) input$data, validation_data = if (keep_data) further$data
  ))
  rows <- split_rows(split, input, further)
  check_family_takes(setup, run, call)
  warn_of_contrary_rows(setup, rows$training, call)
  run_search(setup, rows, run, call = call)
}
