#' Find a front of formulas
#'
#' Searches by genetic programming for formulas that trade error against interpretability, and
#' chooses one of them. What you read is the model: evaluating a formula's text on the data gives
#' its predictions.
#'
#' @section The chosen formula:
#' Validation rows only choose among formulas; nothing is refitted on them. The chosen formula is
#' the simplest whose validation error is within one standard error of the lowest.
#'
#' A share that would hold out fewer than 5 rows, or leave fewer than 5, holds out none. Without
#' validation rows the chosen formula has the shortest description: with `n` rows, `k` fitted
#' numbers, `v` variables and `o` operators to choose from, it minimises
#' `(n - k) / 2 * log(mse / variance) + k / 2 * log(n) + leaves * log(v + 1) + n_ops * log(o + 1)`.
#'
#' Phi finds a function as hard to read as about nine more arithmetic operations, so on noisy data
#' it prefers a short polynomial to an equally accurate `sin(x)`. To look for a law, try
#' `objective = "size"` as well.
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
#' @param y The data frame if `x` is a formula, or else the outcome: numbers, two classes, or a
#'   matrix of successes and failures.
#' @param objective What is traded against error: `"phi"` (see [phi_score()]), `"size"`, a model
#'   from [fit_phi()], or named coefficients as in [phi_score()], none of them positive.
#' @param validation The share of rows to hold out at random, from 0 to 0.9, or a data frame of
#'   further rows, which count equally. With `x` and `y`, its outcome column is named `y`.
#' @param control Settings from [nsgp_control()] or [nsgp_paper()].
#' @param weights `NULL`, a non-negative number for each row, or the bare name of a column. A weight
#'   of 2 counts a row twice, and 0 leaves it out.
#' @param start `NULL`, or formulas to start from, as text or calls in the predictors. Their
#'   constants are refitted.
#' @param threads The number of threads: by default the option `legible.threads`, or at most 2.
#' @param keep_data `TRUE` to keep the rows in the fit. Otherwise the functions that need them take
#'   `data`.
#' @param formula,data Other names for `x` and `y` when they are a formula and its data.
#' @param family How the outcome scatters about the formula: `"auto"`, [gaussian()], [binomial()],
#'   [poisson()], [Gamma()], `"relative"`, `"robust"` or [quantile_loss()]. See [legible_families].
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
nsgp <- function(x = NULL, y = NULL, objective = "phi", validation = 0.2, control = nsgp_control(),
                 weights = NULL, start = NULL, threads = NULL, keep_data = TRUE,
                 formula = NULL, data = NULL, family = "auto") {
  began <- elapsed_seconds()
  objective <- check_objective(objective)
  control <- check_control(control)
  family <- check_family(family)
  run <- list(control = control, start = start, threads = check_threads(threads), began = began)
  keep_data <- check_flag(keep_data)
  input <- read_training(x, y, formula, data, rlang::enquo(weights),
    classes = TRUE, drop_incomplete = TRUE, model_parts = TRUE, keep_data = keep_data
  )
  fit_nsgp(input, objective, validation, family, run, keep_data)
}

# `input` is from read_training(), and `run` is as in run_search().
fit_nsgp <- function(input, objective, validation, family, run, keep_data, call = caller_env()) {
  family <- settle_family(family, input, run$control, call)
  input <- with_two_classes(input, call)
  split <- record_split(input, choose_held_out(validation, nrow(input$x), call))
  further <- if (is.data.frame(validation) || is.matrix(validation)) {
    read_validation(input$blueprint, validation, call)
  }
  setup <- nsgp_setup(list(
    blueprint = input$blueprint, variables = search_variables(input$blueprint$predictors, input$x),
    objective = objective, control = run$control, family = family, split = split,
    data = if (keep_data) input$data, validation_data = if (keep_data) further$data
  ))
  run_search(setup, split_rows(split, input, further), run, call = call)
}

elapsed_seconds <- function() proc.time()[["elapsed"]]
