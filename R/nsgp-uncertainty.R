# A formula's uncertainty, from its slopes on the training rows. It is a list of:
#   formula     the text that it belongs to
#   n, df       the rows, and what the constants leave of them
#   root        a matrix M for which MM' is the covariance of the constants (for groups, see
#               grouped_root())
#   held        which constants the rows cannot tell from earlier ones
#   separated   whether the formula separates two classes
#   noise       what prediction intervals need, if it was asked for (see learn_noise())
#   alternatives, drift  what bands need, if asked for (see learn_alternatives(), learn_drift())
#   bounds      the outcome's range; `keeps_bounds` says whether it also kept the user's
#   t_df        the degrees of freedom of its intervals; Inf if the family fixes the dispersion
#   dependence  the kind that it allows for (see find_dependence())
# and the parts of the family's likelihood (see glm_likelihood()).

member_uncertainty <- function(fit, member, data = NULL, noise = FALSE, call = caller_env(),
                               bands = noise) {
  kept <- fit[["uncertainty"]]
  if (is.null(data) && is.list(kept) && identical(kept$formula, member$formula)) {
    if (!is_uncertainty(kept, member_model(fit, member))) fail_damaged_part("uncertainty", call)
    return(kept)
  }
  measure_uncertainty(fit, member, training_part(fit, data, call), noise, bands)
}

can_measure <- function(fit, member) {
  !is.null(fit$data) || identical(as.list(fit[["uncertainty"]])$formula, member$formula)
}

is_uncertainty <- function(x, model) {
  numbers <- x[c("n", "df", "deviance", "log_lik", "sigma", "n_scales", "t_df")]
  count <- nrow(model_parameters(model))
  all(
    vapply(numbers, is.numeric, NA), lengths(numbers) == 1, is.matrix(x$root), is.numeric(x$root),
    NROW(x$root) == count, is.logical(x$held), length(x$held) == count, is.list(x$noise),
    is.null(x$alternatives) || is.list(x$alternatives)
  )
}

training_part <- function(fit, data, call) {
  input <- reread_training(fit, data, call)
  if (!is.null(data)) check_same_rows(fit, input, NULL, call)
  split_rows(input$split, input, NULL)$training
}

# What a new fit must remember of its rows: their ranges, what they count for and, if it does not
# keep them, the uncertainty of its chosen formula.
with_row_summaries <- function(fit, parts) {
  part <- parts$training
  fit$ranges <- predictor_ranges(part)
  member <- select_member(fit, NULL)
  rows <- model_rows(fit, member_model(fit, member), without_copies(part))
  fit$evidence <- summarise_evidence(fit, part, rows)
  fit$template_notes <- template_notes(fit, rows)
  if (has_own_likelihood(fit$family)) fit <- with_likelihood_summaries(fit, member, parts)
  if (is.null(fit$data)) {
    fit$uncertainty <- fit[["uncertainty"]] %||%
      measure_uncertainty(fit, member, part, noise = TRUE)
    fit$typical <- typical_values(formula_predictors(fit, member$formula), part)
    fit$split["weights"] <- list(NULL)
  }
  if (fit[["uncertainty"]]$separated %||% is_separated(fit, rows)) warn_separation(rows$y)
  fit
}

is_separated <- function(fit, rows) {
  takes_classes(fit$family) && separates_classes(rows$model, rows$columns, rows$y)
}

# A model on a part that has no copies: the `rows` of family_spec(), with the `model`, the `columns`
# that it reads, and the `part`.
model_rows <- function(fit, model, part) {
  rows <- c(part_rows(part, fit), list(
    model = model, columns = model_inputs(model, part$data, part$rows),
    points = if (is.null(model$group)) through_points(fit)
  ))
  with_predictor(rows, model_values(model, rows$columns, length(rows$y)), fit$family)
}

# The root of the inverse information, before any dispersion.
unit_root <- function(rows, family) {
  if (has_own_likelihood(family)) {
    return(likelihood_root(rows, family))
  }
  scales <- information_scales(rows, family)
  root <- information_root(rows$model, rows$columns, scales)
  if (is.null(rows$points) || ncol(root) == 0) root else through_root(root, rows, max(scales))
}

# The constants may move only in ways that keep the formula on the points that it must pass through.
through_root <- function(root, rows, scale) {
  points <- rows$points
  pairs <- expand.grid(point = seq_len(nrow(points)), row = evenly_spaced(seq_along(rows$y), 20))
  columns <- lapply(rows$columns, `[`, pairs$row)
  given <- intersect(names(points), names(columns))
  columns[given] <- model_inputs(rows$model, points, pairs$point)[given]
  slopes <- model_slopes(rows$model, columns, nrow(pairs))$slopes
  parts <- svd(scale * replace(slopes, !is.finite(slopes), 0) %*% root, 0, ncol(root))
  root %*% parts$v[, seq_len(ncol(root)) > sum(parts$d > 1e-7), drop = FALSE]
}

through_points <- function(fit) {
  through <- fit$constraints$through
  if (!is.null(through)) {
    is_given <- function(term) all(term$columns %in% names(through))
    read_columns(Filter(is_given, searched_terms(fit)), through, "through", NULL)
  }
}

measure_uncertainty <- function(fit, member, part, noise, bands = noise) {
  if (has_own_likelihood(fit$family)) {
    return(likelihood_uncertainty(fit, member, part))
  }
  part <- without_copies(part)
  rows <- model_rows(fit, member_model(fit, member), part)
  found <- c(list(formula = member$formula), rows_uncertainty(fit, rows))
  found$separated <- is_separated(fit, rows)
  found$bounds <- outcome_bounds(rows$y, fit$family)
  found$keeps_bounds <- all(rows$y == clamp(rows$y, fit$constraints$bounds %||% found$bounds))
  if (bands) {
    found$alternatives <- learn_alternatives(fit, member, part)
    found$drift <- learn_drift(fit, rows, found$series, found$unit_root)
  }
  if (noise) found$noise <- learn_noise(fit, member, rows, found)
  found[!names(found) %in% c("unit_root", "design", "series")]
}

rows_uncertainty <- function(fit, rows) {
  family <- fit$family
  spec <- family_spec(family)
  root <- unit_root(rows, family)
  df <- sum(rows$counts) - root_rank(root)
  # As in glm(), plain weights do not add to the rows that are reported.
  n <- if (fit$split$frequency) sum(rows$counts) else length(rows$y)
  found <- c(
    list(n = n, df = n - root_rank(root), held = rowSums(root != 0) == 0, t_df = df),
    spec$likelihood(rows, if (df < 1) NaN else df)
  )
  if (has_fixed_dispersion(fit, rows, df)) {
    found[c("sigma", "scale", "t_df")] <- list(1, 1, Inf)
  } else if (df < 1) {
    found$scale <- NaN
  }
  if (!is.null(spec$densities) && ncol(root) > 0) found <- with_density(found, rows, spec, root)
  found$root <- found$scale * (found$root %||% root)
  found$unit_root <- root
  with_dependence(found, fit, rows, root, df)
}

is_two_class <- function(family, part) {
  takes_classes(family) && all(part$y[part$rows] %in% 0:1) && all(part$trials == 1)
}

pearson_dispersion <- function(rows, family, df) {
  root_mean_square(sqrt(rows$weights) * family_spec(family)$scores(rows), df)^2
}

has_fixed_dispersion <- function(fit, rows, df) {
  if (!rows$part$is_count || fit$family$quasi) {
    return(FALSE)
  }
  dispersion <- if (df >= 1) pearson_dispersion(rows, fit$family, df) else 1
  is_two_class(fit$family, rows$part) ||
    !isTRUE(dispersion > 1.1 && stats::pchisq(dispersion * df, df, lower.tail = FALSE) < 0.01)
}

# Powell's sandwich. It is worked out in the coordinates in which `root` makes the slopes
# orthogonal, where the held constants are gone and the matrices are well conditioned.
with_density <- function(found, rows, spec, root) {
  residuals <- rows$y - rows$predicted
  picked <- noise_sample(rows$counts)
  densities <- spec$densities(residuals[picked], root_rank(root))
  if (!is.null(rows$model$group)) {
    # A group has too few rows for a density of its own.
    found$scale <- found$scale * sqrt(mean(rows$weights / rows$counts)) / mean(densities)
    return(found)
  }
  densities <- replace(0 * residuals, picked, densities) *
    sum(rows$counts) / sum(rows$counts[unique(picked)])
  triangle <- function(scales) slope_triangle(rows$model, rows$columns, scales) %*% root
  bread <- if (all(is.finite(densities))) inverse_root(triangle(sqrt(rows$weights * densities)))
  found$root <- if (identical(ncol(bread), ncol(root))) {
    meat <- crossprod(triangle(rows$weights / sqrt(rows$counts)))
    root %*% tcrossprod(bread) %*% matrix_root(meat)
  } else {
    root * if (all(residuals == 0)) 0 else NaN
  }
  found
}

standard_errors <- function(uncertainty) replace(row_norms(uncertainty$root), uncertainty$held, NA)

# How many standard errors an interval reaches to each side.
critical_value <- function(level, uncertainty, ...) {
  if (uncertainty$t_df > 0) stats::qt((1 + level) / 2, uncertainty$t_df) else NaN
}

# A row for each fitted constant, in the columns that broom uses.
constant_estimates <- function(fit, member, uncertainty, level = 0.95) {
  constants <- fitted_constants(fit, member)
  errors <- standard_errors(uncertainty)
  reach <- errors * critical_value(level, uncertainty)
  bounds <- constant_bounds(fit, constants$name)
  groups <- if (!is.null(fit[["group"]])) {
    list(group = constants[["group"]] %||% rep(NA_character_, nrow(constants)))
  }
  labels <- list(term = constant_labels(constants), name = constants$name)
  estimates <- new_table(c(labels, groups, list(
    estimate = constants$value, std.error = errors,
    conf.low = pmax(constants$value - reach, bounds$lower),
    conf.high = pmin(constants$value + reach, bounds$upper)
  )), nrow(constants))
  estimates$unit <- constants[["unit"]]
  estimates
}
