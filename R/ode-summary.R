#' The constants of a system, with their errors
#'
#' `summary()` writes the equations with names for their constants, and gives each constant's
#' standard error and interval. A constant in several equations has one name. One that differs by
#' series has a value for each, named as in `b1[A]`.
#'
#' The errors are those of [nls()]: they come from the curvature of the likelihood, with the initial
#' states fitted too. They are widened if consecutive residuals are correlated, and they take the
#' form of the equations as given. A constant that the data cannot determine has the error `NA`.
#'
#' @param object,x A fit from [nsgp_ode()].
#' @param which The number of a system, as printed. By default, the chosen one.
#' @param level,conf.level The coverage of the intervals, between 0 and 1.
#' @param parm The names or positions of constants. By default, all.
#' @param constants `FALSE` to list the systems, in place of one system's constants.
#' @param conf.int `FALSE` to leave out the intervals.
#' @param ... Must be empty.
#' @return
#' * `summary()`: a list that prints, with the `equations`, and data frames of the `constants` and
#'   the `initial` states.
#' * `coef()`, `confint()`, `vcov()` and `df.residual()`: as for any model.
#' * `sigma()`: the noise of each measured state, as a share of the state if it is relative.
#' * `tidy()`: a data frame of `term`, `estimate`, `std.error`, `conf.low` and `conf.high`. For the
#'   systems, it has a row for each equation: `which`, `state`, `rate`, `behind` and
#'   `forecast_error`.
#' * `glance()`: one row, with `n_states`, `n_series`, `n_constants`, `nobs`, `df.residual`,
#'   `logLik`, `AIC` and `BIC`.
#' * `fitted()` and `residuals()`: a matrix with a column for each state, and a row for each row of
#'   the data that has a time. `nobs()` counts measurements.
#' @examples
#' set.seed(1)
#' fit <- nsgp_ode(circumference ~ 1, Orange,
#'   time = "age", template = ~ r * circumference * (1 - circumference / K[Tree])
#' )
#' summary(fit)
#' confint(fit, "r")
#' @export
summary.nsgp_ode <- function(object, which = NULL, level = 0.95, ...) {
  rlang::check_dots_empty()
  found <- open_system(object, which, level)
  fit <- found$fit
  system <- found$system
  firsts <- fit$first_rows[!duplicated(fit$rows$series[fit$first_rows])]
  states <- seq_len(nrow(fit$states))
  errors <- lapply(match(firsts, fit$first_rows), function(piece) {
    sqrt(rowSums(found$uncertainty$piece(piece)[states, , drop = FALSE]^2))
  })
  initial <- data.frame(
    series = rep(fit$group$levels %||% "", each = length(states)), state = fit$states$name,
    estimate = as.vector(t(system$path[firsts, , drop = FALSE])), std.error = unlist(errors)
  )
  structure(list(
    equations = system_equations(fit, system, by_name = TRUE),
    constants = found$estimates[estimate_columns], level = level,
    initial = initial[!initial$state %in% names(system$initial), ],
    notes = c(
      describe_series(fit, system, found$uncertainty), describe_free(fit, system, found$estimates),
      sprintf(
        "The errors have %s degrees of freedom, and take the form of the equations as given.",
        format_count(found$uncertainty$df)
      )
    )
  ), class = "summary.nsgp_ode")
}

estimate_columns <- c("term", "estimate", "std.error", "conf.low", "conf.high")

open_system <- function(fit, which, level = 0.95, call = caller_env()) {
  fit <- open_ode(fit, "object", call)
  system <- select_system(fit, which, call)
  uncertainty <- system_uncertainty(fit, system)
  estimates <- system_estimates(fit, system, uncertainty, check_share(level, "level", call))
  list(fit = fit, system = system, uncertainty = uncertainty, estimates = estimates)
}

most_summary_rows <- 40

#' @export
print.summary.nsgp_ode <- function(x, ...) {
  local_default_numbers()
  ends <- sprintf("%.6g %%", 50 * (1 + c(-x$level, x$level)))
  table <- function(labels, rows, columns, headings) {
    shown <- utils::head(order(grepl("[", labels, fixed = TRUE)), most_summary_rows)
    cells <- lapply(rows[shown, columns], format_to_error, rows$std.error[shown])
    cells$std.error <- format_digits(rows$std.error[shown], 2)
    left <- length(labels) - length(shown)
    c(
      "", align_columns(c(list(format(labels[shown])), stats::setNames(cells, headings))),
      if (left > 0) sprintf("and %s more", format_count(left))
    )
  }
  cat(
    format_equations(x$equations),
    if (nrow(x$constants) > 0) {
      table(x$constants$term, x$constants, estimate_columns[-1], c("estimate", "std.error", ends))
    },
    if (identical(unique(x$initial$series), "")) {
      table(paste("initial", x$initial$state), x$initial, 3:4, c("estimate", "std.error"))
    },
    "", wrap_sentences(x$notes),
    sep = "\n"
  )
  invisible(x)
}

#' @rdname summary.nsgp_ode
#' @export
coef.nsgp_ode <- function(object, which = NULL, ...) {
  rlang::check_dots_empty()
  estimates <- open_system(object, which)$estimates
  stats::setNames(estimates$estimate, estimates$term)
}

#' @rdname summary.nsgp_ode
#' @export
confint.nsgp_ode <- function(object, parm = NULL, level = 0.95, which = NULL, ...) {
  rlang::check_dots_empty()
  estimates <- open_system(object, which, level)$estimates
  ends <- cbind(estimates$conf.low, estimates$conf.high)
  dimnames(ends) <- list(estimates$term, sprintf("%.6g %%", 50 * (1 + c(-level, level))))
  estimates$name <- sub("[[].*", "", estimates$term)
  ends[pick_constants(parm, estimates), , drop = FALSE]
}

#' @rdname summary.nsgp_ode
#' @export
vcov.nsgp_ode <- function(object, which = NULL, ...) {
  rlang::check_dots_empty()
  found <- open_system(object, which)
  system_covariance(found$estimates, found$uncertainty)
}

#' @rdname summary.nsgp_ode
#' @export
tidy.nsgp_ode <- function(x, which = NULL, constants = TRUE, level = 0.95,
                          conf.int = TRUE, conf.level = level, ...) { # nolint: object_name_linter.
  rlang::check_dots_empty()
  if (check_flag(constants)) {
    columns <- estimate_columns[seq_len(if (check_flag(conf.int)) 5 else 3)]
    return(open_system(x, which, conf.level)$estimates[columns])
  }
  if (!is.null(which) || !all(missing(level), missing(conf.int), missing(conf.level))) {
    fail("{.arg which} and the intervals need {.code constants = TRUE}.", "argument")
  }
  x <- open_ode(x)
  do.call(rbind, Map(function(system, which) {
    data.frame(
      which,
      state = x$states$name, rate = unname(system_equations(x, system, digits = 17)),
      behind = system$description - x$systems[[1]]$description,
      forecast_error = unname(system$forecast["system", ])
    )
  }, x$systems, seq_along(x$systems)))
}

#' @rdname summary.nsgp_ode
#' @export
glance.nsgp_ode <- function(x, which = NULL, ...) {
  rlang::check_dots_empty()
  found <- open_system(x, which)
  log_lik <- logLik.nsgp_ode(x, which)
  data.frame(
    n_states = nrow(x$states), n_series = max(x$rows$series), n_constants = nrow(found$estimates),
    nobs = nobs(x), df.residual = found$uncertainty$df, logLik = as.double(log_lik),
    AIC = stats::AIC(log_lik), BIC = stats::BIC(log_lik)
  )
}

#' @rdname summary.nsgp_ode
#' @export
logLik.nsgp_ode <- function(object, which = NULL, ...) {
  rlang::check_dots_empty()
  found <- open_system(object, which)
  path <- found$system$path
  measured <- seq_len(ncol(path))[object$states$is_measured]
  densities <- vapply(measured, function(state) {
    spread <- noise_spread(path[, state], object$states$floor[state])
    sd <- sqrt(found$system$variances[state]) * spread
    sum(stats::dnorm(object$rows$measured[, state], path[, state], sd, log = TRUE), na.rm = TRUE)
  }, 0)
  df <- found$uncertainty$n_fitted + length(measured)
  structure(sum(densities), df = df, nobs = nobs(object), class = "logLik")
}

#' @rdname summary.nsgp_ode
#' @export
sigma.nsgp_ode <- function(object, which = NULL, ...) {
  rlang::check_dots_empty()
  sigmas <- open_system(object, which)$uncertainty$sigma
  stats::setNames(sigmas, object$states$name)[object$states$is_measured]
}

#' @rdname summary.nsgp_ode
#' @export
df.residual.nsgp_ode <- function(object, which = NULL, ...) {
  rlang::check_dots_empty()
  open_system(object, which)$uncertainty$df
}

#' @rdname summary.nsgp_ode
#' @export
nobs.nsgp_ode <- function(object, ...) {
  rlang::check_dots_empty()
  sum(!is.na(open_ode(object)$rows$measured))
}

#' @rdname summary.nsgp_ode
#' @export
fitted.nsgp_ode <- function(object, which = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_ode(object)
  select_system(object, which)$path[in_data_order(object$rows), , drop = FALSE]
}

#' @rdname summary.nsgp_ode
#' @export
residuals.nsgp_ode <- function(object, which = NULL, ...) {
  rlang::check_dots_empty()
  fitted <- fitted(object, which)
  object$rows$measured[in_data_order(object$rows), , drop = FALSE] - fitted
}

in_data_order <- function(rows) order(rows$row, na.last = NA)
