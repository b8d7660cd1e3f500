#' Find a front of formulas
#'
#' Searches by genetic programming for formulas that trade error against interpretability, and
#' chooses one of them. What you read is the model: evaluating a formula's text on the data gives
#' its predictions.
#'
#' @section The chosen formula:
#' By default every row is used both to fit and to choose. Most tables hold no law, and for those
#' the answer is a sum of up to 25 *plain* terms, perhaps inside one `exp()`. In a plain term,
#'
#' * variables occur at most three times, or it is a product of powers;
#' * no function is inside another, none is a wave, and exponents are from 0.1 to 10 in size;
#' * a set of levels or a threshold only multiplies the rest.
#'
#' Any other formula is chosen only as a law: if it leaves at most 60% of the best plain formula's
#' loss, and leads it by a nat for each node beyond 14; or if it is shorter, and leaves at most 15%
#' of a constant's loss. In the second case a fitted wave must show one and a half cycles, and no
#' level may be inside its arithmetic. `form` in [nsgp_control()] changes these rules.
#'
#' Among those, the chosen formula gives the shortest description of the data. A description is a
#' message that spells out the formula and then the outcome's misses from it, and its length is
#' measured in nats. It adds up:
#'
#' * the misses, by the family's likelihood. Beyond 1000 rows, `n` rows count as `sqrt(1000 * n)`,
#'   so that a gain too small to matter cannot pay for a long formula;
#' * each term and operator, with more for products and for rare and nested operators;
#' * the hardest term, by the `objective`, since people read a sum one term at a time;
#' * each variable, with more when there are many to choose from;
#' * each fitted constant, by the precision that it needs;
#' * leaning on single rows, and straying from the outcome's range just outside the data.
#'
#' Among formulas within 0.3 nats of the shortest, the `objective` decides. Before the choice,
#' terms and intercepts that the data does not support are dropped, and an exponent becomes a
#' simple fraction if its interval allows. For counts and classes, a sum's coefficients have a
#' heavy-tailed prior. It is kept, and the print says so, if one would be four times as large
#' without it, or 35% larger in a sum of five terms or more.
#'
#' @section Missing values:
#' The chosen formula is fitted to every row that has its variables. If one of them is missing in
#' over a tenth of the rows, those rows stay too: the formula puts a usual value in the gaps, as in
#' `ifelse(is.na(x), 12, x)`, and may add a term `is.na(x)`. Other formulas of the front do the same
#' for the predictors that the chosen one lacks. With a `template`, `group`, `constraints` or
#' `start`, and in [nsgp_paper()], rows that lack any predictor are dropped.
#'
#' @section Error on unseen rows:
#' By default `validation_mse` and `validation_loss` are estimates: the leave-one-out error of the
#' formula, linearised in its constants, times `exp(s / n)`. Here `s` is the price in nats of its
#' terms, operators and variables, less that of one term, which stands for the search's freedom to
#' fit noise.
#'
#' If you give `validation` a share or a data frame, they are measured on those rows instead.
#' Nothing is fitted to them, and the chosen formula is the simplest whose validation error is
#' within one standard error of the lowest. A share of 0, or one that would hold out or leave fewer
#' than 5 rows, holds out none and gives no validation error. [nsgp_paper()] holds out a fifth by
#' default.
#'
#' @section Long runs:
#' [set.seed()] fixes the result, whatever the number of threads. `max_time` and Ctrl-C both stop
#' the search and keep the front so far, which [evolve()] can continue.
#'
#' @section Variables:
#' A factor or text column gives an indicator, such as `(cyl == "6")`, for each of its 500 commonest
#' levels. [legible_input] describes the data that is accepted.
#'
#' The search runs on the widest vector instructions that the processor has. Processors that differ
#' in them round differently, and so find different fronts; `options(legible.kernels = "baseline")`
#' or `"avx2"` limits the choice.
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
#' @seealso [front()], [predict.nsgp()], [evolve()]
#' @inherit phi_score references
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 50))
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
