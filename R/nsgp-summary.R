#' Summarise a fit
#'
#' Shows the chosen formula, then one formula's constants with their standard errors and 95%
#' intervals, and an account of the run. [confint.nsgp()] says how the errors are computed. There
#' are no p-values, since the search chose the terms for fitting these very rows.
#'
#' @inheritParams confint.nsgp
#' @param ... Not used.
#' @return A list with the `front` and the `chosen` formula. For the formula that `which` picks, it
#'   has the matrix of `coefficients`, and `r_squared`, `sigma`, `df`, `deviance` and `log_lik` on
#'   the training rows; all but `r_squared` are absent if the rows are. For the run, it has
#'   `n_rows`, `generations`, `evaluations` and `ending`. `rivals` is a data frame of the formulas
#'   that were given as `start`, or `NULL`.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' summary(fit)
#' coef(summary(fit))
#' @export
summary.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::local_options(OutDec = ".", scipen = 0)
  object <- open_nsgp(object)
  members <- front_table(object)
  member <- select_member(object, which)
  listed <- front(object)
  result <- list(
    front = listed, chosen = listed$formula[listed$chosen],
    r_squared = r_squared(object, member), n_rows = object$n_rows,
    rivals = rivals_table(object), ending = object$ending,
    generations = max(0, object$history$generation),
    evaluations = max(0, object$history$evaluations)
  )
  constants <- "The fit did not keep its rows. Pass `data` for the errors of the constants."
  if (!is.null(data) || can_measure(object, member)) {
    uncertainty <- member_uncertainty(object, member, data)
    estimates <- constant_estimates(object, member, uncertainty)
    result$coefficients <- cbind(Estimate = estimates$estimate, `Std. Error` = estimates$std.error)
    rownames(result$coefficients) <- estimates$term
    result <- c(result, uncertainty[c("sigma", "df", "deviance")])
    result$log_lik <- as_log_lik(uncertainty)
    constants <- c(
      describe_constants(object, member, estimates), "",
      wrap_sentences(c(
        describe_doubts(object, uncertainty), describe_bounds(object, estimates),
        describe_noise(object, uncertainty)
      ))
    )
  }
  result$text <- c(
    about_fit(object, "format") %||% format_equation(object, members$label[members$chosen]),
    about_fit(object, "about_formula"), "",
    wrap_sentences(c(describe_fit(object, members), describe_shapes(object))),
    describe_rivals(object), "", constants,
    wrap_sentences(c(describe_run(result), describe_front(object, members)))
  )
  structure(result, class = "summary.nsgp")
}

#' @export
print.summary.nsgp <- function(x, ...) {
  cat(x$text, sep = "\n")
  invisible(x)
}

# The variance of a tiny outcome is zero to a computer, but the share of it that is left is not.
r_squared <- function(fit, member) {
  if (fit$outcome_variance > 1e-280) {
    return(1 - member$train_mse / fit$outcome_variance)
  }
  is_known <- is_least_squares(fit$family) && fit$ending != "nothing to search"
  if (is_known) 1 - member$error else NA_real_
}

describe_constants <- function(fit, member, estimates) {
  if (nrow(estimates) == 0) {
    return(sprintf("Formula %d has no fitted constants.", member$row))
  }
  if (has_class_formulas(fit$family)) {
    estimates$name <- format(encodeString(estimates$term))
    return(c(sprintf("The constants of formula %d:", member$row), shared_constant_lines(estimates)))
  }
  equation <- paste(predicted_name(fit), "=", model_text(fit, member))
  lines <- wrap_formula(equation, max(30, cli::console_width() - 4))
  differs <- !is.na(estimates[["group"]] %||% NA)
  c(
    sprintf("The constants of formula %d:", member$row),
    paste0("  ", paste(lines, collapse = "\n    ")),
    if (!all(differs)) c("", shared_constant_lines(estimates[!differs, ])),
    if (any(differs)) c("", group_constant_lines(fit, estimates[differs, ]))
  )
}

shared_constant_lines <- function(estimates) {
  errors <- estimates$std.error
  columns <- list(
    estimates$name,
    Estimate = format_to_error(estimates$estimate, errors),
    `Std. Error` = format_digits(errors, 3L),
    `2.5 %` = format_to_error(estimates$conf.low, errors),
    `97.5 %` = format_to_error(estimates$conf.high, errors)
  )
  columns$Unit <- estimates[["unit"]]
  paste0("  ", align_columns(columns))
}

group_constant_lines <- function(fit, estimates, most = 12) {
  levels <- fit$group$levels
  shown <- utils::head(levels, most)
  estimates <- estimates[estimates$group %in% shown, ]
  columns <- lapply(unique(estimates$name), function(name) {
    own <- estimates[estimates$name == name, ]
    digits <- digits_to_error(min(abs(own$estimate)), stats::median(own$std.error, na.rm = TRUE))
    cells <- list(format(own$estimate, digits = digits), format(own$std.error, digits = 2))
    heading <- paste(c(name, sprintf("(%s)", setdiff(own[["unit"]], c("", NA)))), collapse = " ")
    stats::setNames(cells, c(heading, "Std. Error"))
  })
  labels <- list(encodeString(shorten_label(shown, 24)))
  names(labels) <- group_term(fit)$columns[1]
  paste0("  ", c(
    align_columns(c(labels, unlist(columns, recursive = FALSE))),
    if (length(levels) > most) {
      sprintf("... and %s more: see tidy(constants = TRUE)", format_count(length(levels) - most))
    }
  ))
}

# A formula with names for its constants, and its other numbers rounded.
model_text <- function(fit, member) {
  model <- member_model(fit, member)
  text <- if (is.na(member$model)) exact_code(model$expr) else member$model
  if (!is.null(model$group)) text <- with_group_subscripts(text, model)
  quoted <- "(\"([^\"\\\\]|\\\\.)*\"|`[^`]*`)(*SKIP)(*F)"
  long <- gregexpr(paste0(quoted, "|\\b[0-9]+[.][0-9]{7,}"), text, perl = TRUE)
  regmatches(text, long) <- lapply(regmatches(text, long), function(number) {
    sprintf("%.6g", as.double(number))
  })
  with_inverse_link(text, fit$family)
}

# At least four digits, and as many as reach the second digit of the error.
digits_to_error <- function(values, errors) {
  digits <- floor(log10(abs(values))) - floor(log10(errors)) + 2
  as.integer(pmin(pmax(digits, 4, na.rm = TRUE), 10))
}

format_to_error <- function(values, errors) format_digits(values, digits_to_error(values, errors))

# Writes 12180, and not 1.218e+04.
format_digits <- function(values, digits) sprintf("%.*g", pmax(digits, 6L), signif(values, digits))

describe_doubts <- function(fit, uncertainty) {
  c(
    "The errors and intervals take the formula's shape as given.",
    if (!is.null(describe_shapes(fit))) "They make no allowance for the constraints.",
    if (any(uncertainty$held)) {
      "A constant whose error is NA is held: the rows cannot determine it."
    },
    if (uncertainty$df < 1) "The formula has as many constants as there are rows.",
    if (uncertainty$separated) "The formula separates the classes, so its errors mean little."
  )
}

describe_bounds <- function(fit, estimates) {
  at <- function(ends) abs(estimates$estimate - ends) <= 1e-6 * estimates$std.error
  bounds <- constant_bounds(fit, estimates$name)
  names <- unique(estimates$name[which(at(bounds$lower) | at(bounds$upper))])
  sprintf("%s is at its bound, so its interval does not hold.", names)
}

describe_noise <- function(fit, uncertainty) {
  scatter <- family_spec(fit$family)$scatter(uncertainty)
  sprintf(
    "%s on %s degrees of freedom. AIC %.1f.", scatter, format_count(uncertainty$df),
    stats::AIC(as_log_lik(uncertainty))
  )
}

describe_run <- function(result) {
  c(
    if (!is.na(result$r_squared)) {
      sprintf("Its R-squared on the training rows is %.4g.", result$r_squared)
    },
    sprintf(
      "The search evaluated %s formulas in %s generations. Reason for ending: %s.",
      format_count(result$evaluations), format_count(result$generations), result$ending
    )
  )
}
