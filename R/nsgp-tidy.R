#' Tidy summaries of a front
#'
#' `tidy()` lists the formulas, or one formula's constants. `glance()` sums up the fit and one
#' formula in a single row, and `augment()` adds that formula's predictions to data.
#'
#' @param x A fit from [nsgp()].
#' @inheritParams front
#' @param which One row number of `front(x)`. By default, the chosen formula.
#' @param data,newdata The rows to predict; give either. By default, the rows that the fit kept.
#'   For `tidy()` and `glance()`, `data` is as in [confint.nsgp()].
#' @param constants `TRUE` for the constants of formula `which`, in place of the front.
#' @param interval,level As in [predict.nsgp()]. For `tidy()`, `level` is that of the constants.
#' @param conf.int,conf.level As in broom. Giving either asks for the constants in broom's columns.
#' @param ... Must be empty.
#' @return A data frame.
#'
#' * `tidy()`: the columns of [front()], after `which`, each formula's row of the training front.
#'   With `constants`: `term` as in `coef(x, inner = TRUE)`, `name` as in `summary(x)`, `estimate`,
#'   `std.error`, `conf.low` and `conf.high`. With `conf.int`, a `statistic` and a `p.value` too,
#'   which take the formula's shape as given.
#' * `glance()`: `formula`, `which`, `size`, `phi`, `train_mse`, `validation_mse`, `r.squared` (on
#'   the training rows), `objective`, `n_formulas`, `generations`, `evaluations` and `nobs`. Then
#'   `family`, `train_loss`, `validation_loss`, `sigma`, `logLik`, `AIC`, `BIC`, `deviance` and
#'   `df.residual`, of which the last six are `NA` if they need rows that the fit did not keep.
#' * `augment()`: the data with `.fitted` and, if it holds the outcome, `.resid`. An interval adds
#'   `.lower` and `.upper`, and an outcome of classes `.class`.
#' @seealso [coef.nsgp()] for the coefficients of one formula.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' tidy(fit)[c("which", "size", "train_mse", "chosen")]
#' tidy(fit, constants = TRUE)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.nsgp <- function(x, on = c("training", "validation"), constants = FALSE, which = NULL,
                      level = 0.95, data = NULL,
                      conf.int = FALSE, conf.level = level, ...) { # nolint: object_name_linter.
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  as_broom <- !missing(conf.int) || !missing(conf.level)
  if (check_flag(constants) || as_broom) {
    if (!missing(on)) fail("{.arg on} is for the front, not for {.arg constants}.", "argument")
    level <- check_share(level)
    found <- open_uncertainty(x, which, data)
    estimates <- constant_estimates(x, found$member, found, check_share(conf.level))
    if (as_broom) estimates <- with_tests(estimates, found$t_df, check_flag(conf.int))
    return(estimates)
  }
  if (!is.null(which) || !is.null(data) || !missing(level)) {
    fail("{.arg which}, {.arg level} and {.arg data} need {.code constants = TRUE}.", "argument")
  }
  members <- front(x, on)
  new_table(c(list(which = match(members$formula, front(x)$formula)), members), nrow(members))
}

with_tests <- function(estimates, df, has_ends) {
  tests <- estimates[c("term", "estimate", "std.error")]
  tests$statistic <- tests$estimate / tests$std.error
  tests$p.value <- if (df > 0) 2 * stats::pt(-abs(tests$statistic), df) else NaN * tests$estimate
  if (has_ends) cbind(tests, estimates[c("conf.low", "conf.high")]) else tests
}

#' @rdname tidy.nsgp
#' @export
glance.nsgp <- function(x, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  member <- select_member(x, which)
  uncertainty <- if (!is.null(data) || can_measure(x, member)) member_uncertainty(x, member, data)
  data.frame(
    formula = with_level_checks(member$formula, x), which = member$row,
    member[c("size", "phi", "train_mse", "validation_mse")],
    r.squared = r_squared(x, member),
    objective = x$objective$name, n_formulas = nrow(front_table(x)),
    generations = max(0, x$history$generation), evaluations = max(0, x$history$evaluations),
    nobs = nobs(x), family = describe_family(x$family), member[c("train_loss", "validation_loss")],
    likelihood_columns(uncertainty)
  )
}

likelihood_columns <- function(uncertainty) {
  values <- if (is.null(uncertainty)) {
    rep(NA_real_, 6)
  } else {
    log_lik <- as_log_lik(uncertainty)
    c(
      uncertainty$sigma, log_lik, stats::AIC(log_lik), stats::BIC(log_lik), uncertainty$deviance,
      uncertainty$df
    )
  }
  stats::setNames(as.list(values), c("sigma", "logLik", "AIC", "BIC", "deviance", "df.residual"))
}

#' @rdname tidy.nsgp
#' @export
augment.nsgp <- function(x, data = NULL, newdata = NULL, which = NULL,
                         interval = c("none", "confidence", "prediction"), level = 0.95, ...) {
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  member <- select_member(x, which)
  arg <- if (is.null(newdata)) "data" else "newdata"
  data <- data_or_kept(newdata %||% data, x$data)
  if (!is.data.frame(data)) data <- as_table(data, arg, rlang::current_env())
  request <- list(
    type = "response", interval = check_choice(interval, c("none", "confidence", "prediction")),
    level = check_share(level), newdata = data
  )
  check_request(request, x$family, 1, has_level = !missing(level))
  inputs <- formula_inputs(x, member$formula, data, arg)
  note_new_groups(x, inputs$groups)
  predicted <- report_undefined(evaluate_formulas(member$formula, inputs))
  outcome <- x$blueprint$outcome
  observed <- if (all(outcome$columns %in% names(data))) observed_outcome(x$blueprint, data, arg)
  if (has_own_likelihood(x$family)) observed <- NULL
  data[[".fitted"]] <- predicted
  if (request$interval != "none") {
    check_one_formula(x$family, "A column of intervals")
    # A fit without its rows may have been given them here.
    if (!can_measure(x, member) && arg == "data") request$data <- data
    ends <- predict_interval(x, member, predicted, inputs, request)
    data[[".lower"]] <- as.vector(ends[, "lwr"])
    data[[".upper"]] <- as.vector(ends[, "upr"])
  }
  if (has_classes(x$blueprint)) {
    data[[".class"]] <- without_input_notes(predict(x, data, member$row, type = "class"))
  }
  data[[".resid"]] <- if (!is.null(observed)) observed - predicted
  data
}
