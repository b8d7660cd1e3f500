#' Settings of the formula search
#'
#' `nsgp_control()` is the default search. `nsgp_paper()` is the published algorithm with its
#' published settings, for reproducing the paper and for comparison.
#'
#' Both run NSGA-II on error and complexity. The paper's algorithm uses subtree crossover and
#' one-point mutation, scales each formula linearly, protects division and the logarithm (see
#' [protected_div()]), and never simplifies a formula or tunes a constant.
#'
#' The default search simplifies every formula, solves the coefficients of its terms by least
#' squares, and tunes the inner constants of promising formulas by Levenberg-Marquardt. It keeps
#' the best formula at every size and complexity, and restarts its population when that has
#' converged. It screens formulas on samples of up to 16,384 rows, and then solves and scores the
#' front on every row. It breeds no formula with more than one fitted number for every two rows, and
#' stops early on an exact fit, a stall or a settled choice.
#'
#' Beside it, a stepwise search adds, drops and swaps plain terms: lines, powers, logarithms,
#' decays, saturating curves, hinges, steps, special values, sets of levels, products and ratios of
#' up to three of those, and the short terms that the evolution finds. For an outcome that is never
#' negative it also tries the whole sum under `exp()`. On large or noisy data the evolution first
#' gets 40 generations on 2,048 rows. It stops there if a sum has clearly won, leaves over 1% of the
#' variance, and has misses that look like noise.
#'
#' A third search enumerates products of powers of short sums, such as a root of a sum or a ratio of
#' two, and solves their exponents.
#'
#' @section Exact laws:
#' A formula that leaves only rounding, under 1e-22 of a constant's loss, is taken to be the law.
#' Unless you give `max_size`, it may be twice as large. Without a template, groups or constraints,
#' it may also have a pole between the rows and, unless you give `operators`, be the `asin()` or
#' `acos()` of a product.
#'
#' @section Islands:
#' With `islands = 8`, eight populations search side by side, each with the whole budget. They run
#' in rounds of up to 400 generations, and between rounds each receives the best formulas of
#' another. The fit has the best of them all.
#'
#' Islands run on the current `future::plan()`, whether its workers are cores, hosts or a
#' scheduler's jobs, and in turn if there is none. Each worker needs this version of legible, and
#' uses one thread unless you set `threads`. The workers of a `multisession` or `cluster` plan
#' receive the data once; on other plans it goes with every round. Give a `cluster` plan
#' `gc = FALSE`, or recent versions of future collect garbage after each task, which costs seconds.
#'
#' [set.seed()] fixes the result for any plan, if the workers have the same kind of processor. When
#' a worker is lost, its island repeats the round elsewhere, with a warning and the same result.
#' Ctrl-C keeps the front and stops the workers. Those on other hosts need future 1.49 for that, and
#' otherwise finish their round.
#'
#' @section Operators:
#' `r operator_help()`
#'
#' @param population The number of formulas in each generation, from 4 to 100,000.
#' @param generations The budget, from 0 to 10,000,000. It counts work, so a seed reproduces a fit.
#'   With a `max_time` it may be `Inf`.
#' @param max_time Seconds after which the search stops and returns the front so far. A fit that
#'   ends this way depends on the speed of the machine.
#' @param max_size The most nodes in a formula's core, from 3 to 200. Unless you give it, a sum of
#'   plain terms may be longer, and have up to 25 terms.
#' @param operators A character vector of the operators below. The intercept and one factor are
#'   always allowed; further coefficients need `"*"`. Unless you give it, a sum of plain terms may
#'   also use `pmin()`, `pmax()` and comparisons.
#' @param standardize `TRUE` to search the z-scores of the numeric predictors, by the training
#'   rows' means and population standard deviations. A front's `core` is then in z-scores, while its
#'   `formula` still takes raw columns.
#' @param avoid_poles `TRUE` to reject a formula unless interval arithmetic shows that it is defined
#'   and bounded while each predictor stays within its training range. A range has a margin of up
#'   to 5% where its last rows are sparse. A formula is also rejected if a term has a spike between
#'   the rows, or a wave so fast that the rows miss over 40% of its quarter periods (10%, if
#'   most rows repeat the values of others).
#'   Where one predictor exceeds another on every row, it need only behave while that holds, and a
#'   formula that fits exactly needs no margin, and its roots may be undefined between the rows.
#' @param patience Stop after this many generations in which the front has gained less than 0.1%.
#' @param cache `TRUE` to remember the errors of formulas seen before, in at most 16 MB.
#' @param demote_duplicates `TRUE` to rank a formula last if another has the same error and
#'   complexity. The paper does not; the default search always does.
#' @param settle `TRUE` to stop once a sum has won, or once the chosen formula has not improved for
#'   8 generations for each of its nodes (at least 48, and more with a larger budget). The search
#'   goes on if the misses of neighbouring rows are alike. It does not apply when validation rows
#'   make the choice. A nearly exact formula gets a seventh of the budget to become exact.
#' @param islands The number of populations, from 1 to 1,024. See below.
#' @param form Which formulas may be chosen: `"auto"` for a sum of plain terms unless the data holds
#'   a law, `"additive"` for such sums only, or `"free"` for any formula. See
#'   [legible_choice].
#' @return A list of class `nsgp_control`, for the `control` argument of [nsgp()].
#' @examples
#' quick <- nsgp_control(generations = 30, operators = c("+", "-", "*", "/"))
#' nsgp(mpg ~ wt + hp, mtcars, control = quick)
#'
#' nsgp(mpg ~ wt + hp, mtcars, control = nsgp_paper())
#' @export
nsgp_control <- function(population = 300, generations = 1000, max_time = Inf, max_size = 30,
                         operators = c(
                           "+", "-", "*", "/", "sqrt", "square", "exp", "log", "sin", "cos", "^"
                         ),
                         standardize = FALSE, avoid_poles = TRUE, patience = 500, cache = TRUE,
                         settle = TRUE, islands = 1, form = c("auto", "additive", "free")) {
  new_control(list(
    method = "default", population = population, generations = generations, max_time = max_time,
    max_size = max_size, operators = operators, standardize = standardize,
    avoid_poles = avoid_poles, patience = patience, cache = cache, demote_duplicates = TRUE,
    settle = settle, islands = islands, form = form,
    given = c("max_size", "operators")[c(!missing(max_size), !missing(operators))]
  ))
}

#' @rdname nsgp_control
#' @export
nsgp_paper <- function(population = 1000, generations = 100, max_time = Inf, max_size = 100,
                       operators = c("+", "-", "*", "/", "sin", "cos", "exp", "log"),
                       standardize = TRUE, cache = TRUE, demote_duplicates = FALSE) {
  new_control(list(
    method = "paper", population = population, generations = generations, max_time = max_time,
    max_size = max_size, operators = operators, standardize = standardize,
    avoid_poles = FALSE, patience = Inf, cache = cache, demote_duplicates = demote_duplicates,
    settle = FALSE, islands = 1, form = "free", given = character()
  ))
}

later_settings <- list(settle = FALSE, islands = 1, form = "auto", given = character())

# Whether the user set a limit, in the call or by editing the control.
is_given <- function(control, name) {
  usual <- eval(formals(nsgp_control)[[name]])
  name %in% control$given || !setequal(control[[name]], usual)
}

new_control <- function(x, call = caller_env()) {
  flag <- function(name) check_flag(x[[name]], name, call)
  control <- structure(list(
    method = check_choice(x$method, c("default", "paper"), "method", call),
    population = check_count(x$population, 4, 1e5, "population", call),
    generations = check_generations(x$generations, x$max_time, call),
    max_time = check_number(x$max_time, 0, Inf, above = TRUE, finite = FALSE, "max_time", call),
    max_size = check_count(x$max_size, 3, 200, "max_size", call),
    operators = check_operators(x$operators, call),
    standardize = flag("standardize"),
    avoid_poles = flag("avoid_poles"),
    patience = check_number(x$patience, 1, Inf, finite = FALSE, arg = "patience", call = call),
    cache = flag("cache"),
    demote_duplicates = flag("demote_duplicates"),
    settle = flag("settle"),
    islands = check_count(x$islands, 1, search_method(x)$most_islands, "islands", call),
    form = check_choice(x$form, c("auto", "additive", "free"), "form", call),
    given = intersect(c("max_size", "operators"), x$given)
  ), class = "nsgp_control")
  # Only benchmarks set this: see src/bind/r_tuning.h.
  control$tuning <- x[["tuning"]]
  control
}

check_generations <- function(generations, max_time, call) {
  if (!identical(generations, Inf)) {
    return(check_count(generations, 0, 1e7, "generations", call))
  }
  if (identical(max_time, Inf)) {
    fail("{.arg generations} can be {.val {Inf}} only with a {.arg max_time}.", "argument", call)
  }
  generations
}

check_operators <- function(operators, call) {
  if (!is.character(operators) || length(operators) == 0) {
    fail_argument(operators, "a character vector of operators", "operators", call)
  }
  unknown <- setdiff(operators, known_operators())
  if (length(unknown) > 0) {
    fail(c(
      "{.arg operators} cannot include {.val {unknown}}.",
      i = "Choose from {.val {cli::cli_vec(known_operators(), list(`vec-trunc` = Inf))}}."
    ), "argument", call)
  }
  intersect(known_operators(), operators)
}

# A control is checked again at each use, since it may have been edited. One that was stored before
# a setting existed gets that setting's default.
check_control <- function(control, arg = caller_arg(control), call = caller_env()) {
  check_class(control, "nsgp_control", "made by nsgp_control() or nsgp_paper()", arg, call)
  newer <- setdiff(names(later_settings), names(control))
  new_control(c(unclass(control), later_settings[newer]), call)
}

#' @export
print.nsgp_control <- function(x, ...) {
  local_default_numbers()
  cat(search_method(x)$title, "\n", sep = "")
  values <- vapply(x[!names(x) %in% c("method", "given")], paste, "", collapse = " ")
  cat(sprintf("  %s %s\n", format(names(values)), values), sep = "")
  invisible(x)
}
