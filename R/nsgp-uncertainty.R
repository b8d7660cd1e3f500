# A formula's uncertainty, from its slopes on the training rows. It is a list of:
#   formula     the text that it belongs to
#   n, df       the rows, and what the constants leave of them
#   root        a matrix M for which MM' is the covariance of the constants (for groups, see
#               grouped_root())
#   held        which constants the rows cannot tell from earlier ones
#   separated   whether the formula separates two classes
#   noise       what prediction intervals need, if it was asked for (see learn_noise())
# and the parts of family_likelihood().

member_uncertainty <- function(fit, member, data = NULL, noise = FALSE, call = caller_env()) {
  kept <- fit[["uncertainty"]]
  if (is.null(data) && is.list(kept) && identical(kept$formula, member$formula)) {
    if (!is_uncertainty(kept, member_model(fit, member))) fail_damaged_part("uncertainty", call)
    return(kept)
  }
  measure_uncertainty(fit, member, training_part(fit, data, call), noise)
}

can_measure <- function(fit, member) {
  !is.null(fit$data) || identical(as.list(fit[["uncertainty"]])$formula, member$formula)
}

is_uncertainty <- function(x, model) {
  numbers <- x[c("n", "df", "deviance", "log_lik", "sigma", "n_scales")]
  count <- nrow(model_parameters(model))
  all(
    vapply(numbers, is.numeric, NA), lengths(numbers) == 1, is.matrix(x$root), is.numeric(x$root),
    NROW(x$root) == count, is.logical(x$held), length(x$held) == count, is.list(x$noise)
  )
}

training_part <- function(fit, data, call) {
  input <- reread_training(fit, data, call)
  if (!is.null(data)) check_same_rows(fit, input, NULL, call)
  split_rows(fit$split, input, NULL)$training
}

# What a new fit must remember of its rows: their ranges and, if it does not keep them, the
# uncertainty of its chosen formula.
with_row_summaries <- function(fit, part) {
  fit$ranges <- predictor_ranges(part)
  if (fit$family$name != "binomial" && !is.null(fit$data)) {
    return(fit)
  }
  member <- select_member(fit, NULL)
  if (is.null(fit$data)) fit$uncertainty <- measure_uncertainty(fit, member, part, noise = TRUE)
  separated <- fit[["uncertainty"]]$separated %||% {
    model <- member_model(fit, member)
    separates_classes(model, model_inputs(model, part$data, part$rows), part$y[part$rows])
  }
  if (separated) warn_separation(part$y[part$rows])
  fit
}

measure_uncertainty <- function(fit, member, part, noise) {
  family <- fit$family
  model <- member_model(fit, member)
  columns <- model_inputs(model, part$data, part$rows)
  n <- length(part$rows)
  rows <- list(y = part$y[part$rows], weights = part$weights, eta = model_values(model, columns, n))
  rows$predicted <- inverse_link(rows$eta, family)
  rows$trials <- part$weights / (fit$split$weights[part$rows] %||% 1)
  root <- information_root(model, columns, information_scales(rows, family))
  found <- list(
    formula = member$formula, n = n, df = n - root_rank(root), held = rowSums(root != 0) == 0,
    separated = family$name == "binomial" && separates_classes(model, columns, rows$y)
  )
  found <- c(found, family_likelihood(rows, family, found$df))
  is_sandwich <- family$name == "quantile" && ncol(root) > 0
  if (is_sandwich && !is.null(model$group)) {
    # A group has too few rows for a density of its own.
    densities <- quantile_densities(rows$y - rows$predicted, family$quantile, root_rank(root))
    found$scale <- found$scale * sqrt(mean(rows$weights)) / mean(densities)
    is_sandwich <- FALSE
  }
  found$root <- found$scale *
    if (is_sandwich) sandwich_root(model, columns, rows, family, root) else root
  if (noise) found$noise <- learn_noise(fit, member, model, columns, rows, root, found)
  found
}

# Powell's sandwich. It is worked out in the coordinates in which `root` makes the slopes
# orthogonal, where the held constants are gone and the matrices are well conditioned.
sandwich_root <- function(model, columns, rows, family, root) {
  residuals <- rows$y - rows$predicted
  densities <- quantile_densities(residuals, family$quantile, ncol(root))
  if (!all(is.finite(densities))) {
    return(root * if (all(residuals == 0)) 0 else NaN)
  }
  triangle <- function(scales) slope_triangle(model, columns, scales) %*% root
  bread <- inverse_root(triangle(sqrt(rows$weights * densities)))
  if (ncol(bread) < ncol(root)) {
    return(root * NaN)
  }
  root %*% tcrossprod(bread) %*% t(triangle(rows$weights))
}

standard_errors <- function(uncertainty) replace(row_norms(uncertainty$root), uncertainty$held, NA)

# How many standard errors an interval reaches to each side.
critical_value <- function(level, uncertainty, family) {
  df <- if (has_unit_dispersion(family)) Inf else uncertainty$df
  if (df > 0) stats::qt((1 + level) / 2, df) else NaN
}

# A row for each fitted constant, in the columns that broom uses.
constant_estimates <- function(fit, member, uncertainty, level = 0.95) {
  constants <- fitted_constants(fit, member)
  errors <- standard_errors(uncertainty)
  reach <- errors * critical_value(level, uncertainty, fit$family)
  groups <- if (!is.null(fit[["group"]])) {
    list(group = constants[["group"]] %||% rep(NA_character_, nrow(constants)))
  }
  labels <- list(term = constant_labels(constants), name = constants$name)
  estimates <- new_table(c(labels, groups, list(
    estimate = constants$value, std.error = errors, conf.low = constants$value - reach,
    conf.high = constants$value + reach
  )), nrow(constants))
  estimates$unit <- constants[["unit"]]
  estimates
}
