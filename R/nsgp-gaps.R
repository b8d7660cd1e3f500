# Missing predictors cost rows only where the chosen formula uses them. A predictor that may stay
# incomplete gets a `fill`, a usual value that the text of a formula puts in its gaps.

# Rows are dropped for a predictor that is missing in at most this share of them.
most_dropped_share <- 0.1
# Or if the formula's loss is this many times as large in its gaps, as it is for a law.
harm_of_filling <- 4
missing_level <- "(missing)"

# `read(required)` reads the rows that have the required terms: the outcome, and then the predictors
# and offsets. `fit_to(input, run)` makes a fit.
fit_around_gaps <- function(read, fit_to, run, has_gaps) {
  if (!has_gaps) {
    return(fit_to(read(TRUE), run))
  }
  all <- suppressMessages(read(FALSE))
  gaps <- lapply(all$x, is.na)
  is_gappy <- vapply(gaps, any, NA)
  # Only the last fit's conditions are the user's concern.
  attempt <- function(required, run) {
    conditions <- list()
    keep <- function(condition) {
      conditions[[length(conditions) + 1]] <<- condition
      tryInvokeRestart(if (inherits(condition, "warning")) "muffleWarning" else "muffleMessage")
    }
    fit <- withCallingHandlers(
      fit_to(with_fills(read(c(TRUE, required, rep(TRUE, length(all$blueprint$offsets))))), run),
      legible_message = keep, legible_warning = keep
    )
    list(fit = fit, conditions = conditions)
  }
  required <- rep(FALSE, length(gaps))
  last <- attempt(required, if (any(is_gappy)) without_budget(run) else run)
  for (pass in seq_len(sum(is_gappy) + 2 * any(is_gappy))) {
    wanted <- is_gappy & needs_complete(last$fit, all, gaps)
    # After two passes predictors are only released, so that the passes end.
    if (pass > 2) wanted <- wanted & required
    if (pass > 1 && (identical(wanted, required) || last$fit$ending == "interrupt")) break
    required <- wanted
    if (last$fit$ending == "interrupt") break
    last <- attempt(required, run)
  }
  for (condition in last$conditions) rlang::cnd_signal(condition)
  last$fit
}

# For each predictor, whether the chosen formula uses it and should do without its gaps.
needs_complete <- function(fit, input, gaps) {
  formula <- select_member(fit, NULL)$formula
  predicted <- suppressWarnings(formula_predictions(fit, formula, input$data))[, 1]
  observed <- if (is.factor(input$y)) as.integer(input$y) - 1 else input$y
  losses <- (observed - predicted)^2
  vapply(seq_along(gaps), function(k) {
    gap <- gaps[[k]]
    term <- fit$blueprint$predictors[[k]]
    k %in% terms_used(fit, formula)[[1]] && (
      is.null(term$fill) || mean(gap) <= most_dropped_share || term$type == "logical" ||
        isTRUE(mean(losses[gap], na.rm = TRUE) > harm_of_filling * mean(losses[!gap], na.rm = TRUE))
    )
  }, NA)
}

# A number's gaps get its median, rounded, and a factor's a level of their own.
with_fills <- function(input) {
  for (k in which(vapply(input$x, anyNA, NA))) {
    values <- input$x[[k]]
    term <- input$blueprint$predictors[[k]]
    if (is.factor(values)) {
      term$levels <- levels(values) <- make.unique(c(levels(values), missing_level))
      term$fill <- term$levels[nlevels(values)]
    } else {
      middle <- stats::quantile(values, 0.5, type = 1, na.rm = TRUE, names = FALSE)
      digits <- log10(abs(middle) / stats::sd(values, na.rm = TRUE))
      term$fill <- if (is.na(middle)) 0 else signif(middle, min(3 + max(digits, 0, na.rm = TRUE), 15))
    }
    input$x[[k]] <- replace(values, is.na(values), term$fill)
    input$blueprint$predictors[[k]] <- term
  }
  input
}
