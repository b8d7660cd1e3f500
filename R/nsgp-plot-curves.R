# The numbers behind the effects plot: a formula's mean prediction as one column varies.

most_curve_points <- 4000

# `all` the complete rows with their `weight`, and the positions of those `sampled` to average over.
effect_rows <- function(fit, terms, given, call) {
  columns <- read_columns(terms, given$data, "data", call)
  values <- read_predictors(without_group_term(terms, fit), columns, arg = "data", call = call)
  complete <- which(stats::complete.cases(values))
  if (length(complete) == 0) fail("{.arg data} has no complete row.", call = call)
  has_outcome <- all(fit$blueprint$outcome$columns %in% names(given$data)) &&
    !has_own_likelihood(fit$family)
  trials <- if (has_outcome) {
    read_trials(fit$blueprint$outcome, given$data, arg = "data", call = call)
  }
  list(
    all = as_doubles(take_rows(columns, complete)), weight = given$weight[complete],
    sampled = evenly_spaced(seq_along(complete), if (ncol(columns) == 1) 1 else 200),
    observed = if (has_outcome) observed_outcome(fit$blueprint, given$data, "data", call)[complete],
    trials = trials[complete]
  )
}

evenly_spaced <- function(values, n) {
  values[round(seq(1, length(values), length.out = min(n, length(values))))]
}

# A column's axis. `place` gives the positions of its values, and `value_at` goes back. It is drawn
# at `positions`, which are `joined` or not. Categories have `labels`, and numbers a `term`.
effect_axis <- function(column, terms, formulas, data) {
  seen <- sort(unique(data[[column]]))
  terms <- Filter(function(term) column %in% term$columns, terms)
  axis <- if (is.numeric(seen) || !is.null(time_kind(seen))) {
    number_axis(column, seen, terms)
  } else {
    category_axis(seen, terms, formulas)
  }
  c(list(column = column), axis)
}

number_axis <- function(column, seen, terms) {
  term <- c(column_term(column), unit = term_forms(terms)[[column]]$unit)
  axis <- list(term = term, place = identity, value_at = identity, logarithmic = FALSE)
  if (!is.null(time_kind(seen))) {
    term <- axis$term <- as_time_predictor(term, seen, NULL)
    axis$place <- function(values) evaluate_text(term$code, stats::setNames(list(values), column))
    axis$value_at <- function(positions) term_times(term, positions)
  } else if (length(seen) > 5 && spans_decades(seen)) {
    axis[c("place", "value_at", "logarithmic")] <- list(log10, function(x) 10^x, TRUE)
  }
  # Under a term such as factor(cyl), only the values that were seen mean anything.
  is_dense <- length(seen) > 5 && all(vapply(terms, `[[`, "", "type") != "factor")
  values <- evenly_spaced(seen, if (is_dense) 100 else 1000)
  positions <- axis$place(values)
  if (is_dense) {
    positions <- sort(unique(c(positions, seq(min(positions), max(positions), length.out = 200))))
  } else {
    axis$value_at <- function(at) values[findInterval(at, positions)]
  }
  c(axis, list(positions = positions, joined = length(seen) > 5, dense = is_dense))
}

category_axis <- function(seen, terms, formulas) {
  named <- rep(TRUE, length(seen))
  if (length(seen) > 6 && !any(vapply(terms, is_computed, NA))) {
    # Levels that no formula names all have the same effect.
    is_named <- function(level) any(grepl(level, formulas, fixed = TRUE))
    named <- vapply(quote_text(as.character(seen)), is_named, NA)
  }
  values <- c(seen[named], utils::head(seen[!named], 1))
  list(
    place = function(x) match(x, values, nomatch = length(values)),
    value_at = function(at) values[at], positions = seq_along(values),
    joined = FALSE, dense = FALSE,
    labels = shorten_label(c(as.character(seen[named]), if (!all(named)) "(others)"), 16)
  )
}

# Applies `f(columns, n)` to the sampled rows with the axis's column at each of `positions`, and
# averages its columns over those rows. The result has a row for each position. With `by`, each
# group of the sampled rows has columns of its own, with its part in the average.
average_over_rows <- function(f, axis, positions, data, by = NULL) {
  n <- length(data$sampled)
  blocks <- lapply(row_blocks(length(positions), 50000 %/% n), function(block) {
    columns <- lapply(data$all, function(values) rep(values[data$sampled], length(block)))
    columns[[axis$column]] <- rep(axis$value_at(positions[block]), each = n)
    values <- matrix(f(columns, n * length(block)), n)
    weights <- data$weight[data$sampled] * is.finite(values)
    values[weights == 0] <- 0
    matrix(t(rowsum(values * weights, by %||% integer(n))) / colSums(weights), length(block))
  })
  do.call(rbind, blocks)
}

mean_prediction <- function(formula, axis, positions, data) {
  predicted <- function(columns, n) rep_len(evaluate_text(formula, columns), n)
  as.vector(average_over_rows(predicted, axis, positions, data))
}

# Splits each step until the curve is straight across it. Splitting off centre keeps a wave from
# hiding between evenly spaced points.
trace_curve <- function(formula, axis, data) {
  at <- axis$positions
  mean <- mean_prediction(formula, axis, at, data)
  open <- if (axis$dense && !all(is.na(mean))) seq_len(length(at) - 1)
  for (pass in 1:12) {
    open <- evenly_spaced(open, most_curve_points - length(at))
    if (length(open) == 0) break
    between <- function(values) values[open] + 0.45 * (values[open + 1] - values[open])
    more <- mean_prediction(formula, axis, between(at), data)
    height <- diff(range(mean, na.rm = TRUE)) + 1e-9 * max(abs(mean), na.rm = TRUE)
    is_bent <- c(logical(length(at)), abs(more - between(mean)) > 0.002 * height)
    at <- c(at, between(at))
    mean <- c(mean, more)[order(at)]
    bent <- which(is_bent[order(at)])
    at <- sort(at)
    open <- sort(c(bent - 1, bent))
  }
  data.frame(value = at, mean = mean)
}

# The 95% band of the mean prediction, by the delta method on the scale of the link.
curve_band <- function(curve, model, uncertainty, family, axis, data) {
  model$centre <- uncertainty[["centre"]]
  mean_moves <- function(kept, by = NULL) {
    moves <- function(columns, n) {
      found <- model_slopes(model, columns, n)
      root <- uncertainty$root[, kept, drop = FALSE]
      root_moves(model, columns, found$slopes, root) * link_slope(found$value, family)
    }
    if (any(kept)) average_over_rows(moves, axis, curve$value, data, by)
  }
  own <- own_columns(model, uncertainty$root)
  groups <- if (any(own)) addNA(group_labels(model$group, data$all)[data$sampled], ifany = TRUE)
  errors <- if (length(own) > 0) row_norms(cbind(mean_moves(!own), mean_moves(own, groups)))
  eta <- stats::make.link(family$link)$linkfun(pmin(curve$mean, upper_mean(family)))
  confidence_ends(eta, (errors %||% 0) / abs(link_slope(eta, family)), 0.95, uncertainty, family)
}

upper_mean <- function(family) if (family$link %in% c("logit", "probit", "cloglog")) 1 else Inf

# Each row at the curve plus its residual, or times its ratio where noise is in proportion.
partial_residuals <- function(fit, formula, curve, axis, data) {
  grouped <- is_binary(fit, data$observed)
  rows <- evenly_spaced(which(!is.na(data$observed)), if (grouped) Inf else 2000)
  columns <- lapply(data$all, `[`, rows)
  predicted <- evaluate_text(formula, columns)
  value <- axis$place(columns[[axis$column]])
  level <- if (length(columns) == 1) predicted else curve_at(curve, value)
  observed <- data$observed[rows]
  is_ratio <- has_varying_spread(fit$family) && !takes_classes(fit$family)
  partial <- if (is_ratio) level * observed / predicted else level + observed - predicted
  points <- data.frame(value = value, mean = partial)
  if (grouped) {
    weights <- data$weight[rows] * (data$trials[rows] %||% 1)
    group <- if (axis$joined) quantile_groups(value, 20) else value
    points <- rowsum(points * weights, group) / as.vector(rowsum(weights, group))
  }
  points[is.finite(points$mean), ]
}

curve_at <- function(curve, positions) {
  if (sum(!is.na(curve$mean)) < 2) {
    return(curve$mean[match(positions, curve$value)])
  }
  stats::approx(curve$value, curve$mean, positions, ties = "ordered")$y
}
