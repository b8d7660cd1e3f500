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
  attempt <- function(required, run) {
    required <- c(TRUE, required, rep(TRUE, length(c(all$blueprint$offsets, all$blueprint$strata))))
    holding_conditions(fit_to(with_fills(read(required)), run))
  }
  # The first attempt is a quick one, which only shows what matters.
  required <- rep(FALSE, length(gaps))
  last <- attempt(required, if (any(is_gappy)) without_budget(run) else run)
  for (pass in seq_len(sum(is_gappy) + 2 * any(is_gappy))) {
    # After two passes predictors are only released, so that the passes end.
    wanted <- is_gappy & needs_complete(last$fit, all, gaps) & (pass <= 2 | required)
    if (last$fit$ending == "interrupt" || (pass > 1 && all(wanted == required))) break
    required <- wanted
    last <- attempt(required, run)
  }
  for (condition in last$conditions) {
    # Raised again by cnd_signal(), a message would lack its line break.
    raise <- if (inherits(condition, "warning")) rlang::warn else rlang::inform
    raise(conditionMessage(condition), grep("^legible_", class(condition), value = TRUE))
  }
  last$fit
}

# A `fit` and its messages and warnings, of which the user is to see only the last fit's.
holding_conditions <- function(expr) {
  conditions <- list()
  hold <- function(condition) {
    conditions[[length(conditions) + 1]] <<- condition
    tryInvokeRestart(if (inherits(condition, "warning")) "muffleWarning" else "muffleMessage")
  }
  fit <- withCallingHandlers(expr, legible_message = hold, legible_warning = hold)
  list(fit = fit, conditions = conditions)
}

# For each predictor, whether the chosen formula uses it and should do without its gaps.
needs_complete <- function(fit, input, gaps) {
  formula <- select_member(fit, NULL)$formula
  predicted <- suppressWarnings(formula_predictions(fit, formula, input$data))[, 1]
  observed <- if (is.factor(input$y)) as.integer(input$y) - 1 else input$y
  losses <- if (has_own_likelihood(fit$family)) NA * observed else (observed - predicted)^2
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
      digits <- min(3 + max(digits, 0, na.rm = TRUE), 15)
      term$fill <- if (is.na(middle)) 0 else signif(middle, digits)
    }
    input$x[[k]] <- replace(values, is.na(values), term$fill)
    input$blueprint$predictors[[k]] <- term
  }
  input
}

filled_terms <- function(fit) {
  Filter(function(term) term$type == "numeric" && !is.null(term$fill), fit$blueprint$predictors)
}

filled_code <- function(term) variable_codes(term, 0L)$code[1]

# For print(), which says once what a gap counts as.
without_fills <- function(labels, fit) {
  for (term in filled_terms(fit)) {
    labels <- gsub(filled_code(term), as_operand(bare_code(term)), labels, fixed = TRUE)
  }
  labels
}

# Those of the `labels` that the `earlier` ones lack.
describe_fills <- function(fit, labels, earlier = NULL) {
  has <- function(texts, term) any(grepl(filled_code(term), texts, fixed = TRUE))
  is_shown <- function(term) has(labels, term) && !has(earlier, term)
  fills <- vapply(Filter(is_shown, filled_terms(fit)), function(term) {
    sprintf("a missing %s counts as %.15g", bare_code(term), term$fill)
  }, "")
  if (length(fills) > 0) paste0(sub("^a", "A", in_words(fills)), ".")
}
