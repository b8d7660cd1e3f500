# Plots of rows against their predictions. Rows of two classes are shown in groups.

plot_nsgp_observed <- function(fit, rows, data, call = caller_env()) {
  points <- prediction_points(fit, rows, data, call)
  grouped <- is_binary(fit, points$observed)
  if (grouped) points <- group_points(points)
  limits <- if (grouped) 0:1 else range(points$predicted, points$observed)
  logarithmic <- !grouped && spans_decades(c(points$predicted, points$observed))
  plot_prediction_points(points, "observed", slope = 1) +
    ggplot2::expand_limits(x = limits, y = limits) +
    number_scale("x", logarithmic) +
    number_scale("y", logarithmic) +
    ggplot2::labs(
      title = if (grouped) "Calibration" else "Observed against predicted",
      subtitle = formula_subtitle(fit, rows), x = outcome_label(fit, "Predicted"),
      y = if (grouped) "Observed share" else outcome_label(fit, "Observed")
    )
}

plot_nsgp_residuals <- function(fit, rows, data, call = caller_env()) {
  if (has_own_likelihood(fit$family)) {
    return(plot_likelihood_residuals(fit, rows, data, call))
  }
  points <- prediction_points(fit, rows, data, call)
  grouped <- is_binary(fit, points$observed)
  is_scaled <- !grouped && has_varying_spread(fit$family)
  spread <- if (is_scaled) abs(unit_spread(points$predicted, fit$family)) / sqrt(points$trials)
  points$residual <- points$residual / (spread %||% 1)
  if (grouped) {
    points <- group_points(points)
    points[c("low", "high")] <- points[c("low", "high")] - points$predicted
  }
  # On its own scale, the rounding of an exact fit would look like a pattern.
  reach <- max(abs(points$residual), 1e-9 * abs(points$observed / (spread %||% 1)))
  plot_prediction_points(points, "residual", slope = 0) +
    ggplot2::expand_limits(y = c(-reach, reach)) +
    number_scale("x", !grouped && spans_decades(points$predicted)) +
    number_scale("y") +
    ggplot2::labs(
      title = "Residuals", subtitle = formula_subtitle(fit, rows),
      x = outcome_label(fit, "Predicted"),
      y = if (is_scaled) scaled_residual_label(fit$family) else "Observed minus predicted"
    )
}

scaled_residual_label <- function(family) {
  if (has_unit_dispersion(family)) "Pearson residual" else "Residual as a share of the prediction"
}

is_binary <- function(fit, observed) takes_classes(fit$family) && all(observed %in% c(0, 1, NA))

plot_prediction_points <- function(points, y, slope) {
  n_panels <- nlevels(points$formula)
  by_set <- ggplot2::aes(colour = .data$set)
  bars <- if (!is.null(points$low)) {
    ends <- ggplot2::aes(ymin = .data$low, ymax = .data$high, colour = .data$set)
    list(
      ggplot2::geom_linerange(ends, alpha = 0.6, show.legend = FALSE),
      ggplot2::labs(caption = "Groups of rows with like predictions, and their 95% intervals")
    )
  }
  nsgp_canvas(points, ggplot2::aes(.data$predicted, .data[[y]])) +
    bars +
    rlang::exec(ggplot2::geom_point, by_set, !!!point_style(nrow(points) / n_panels)) +
    ggplot2::geom_abline(intercept = 0, slope = slope, colour = legible_colours[["grey"]]) +
    row_set_scale(points$set) +
    list(if (n_panels > 1) ggplot2::facet_wrap("formula"))
}

prediction_points <- function(fit, rows, data, call) {
  formulas <- select_formulas(fit, rows)
  points_of <- function(data, set, weight, worth) {
    observed <- observed_outcome(fit$blueprint, data, "data", call)
    predicted <- as.vector(predict_formulas(fit, formulas, data, "data", call))
    data.frame(
      formula = gl(length(rows), nrow(data), labels = paste("Formula", rows)),
      set, observed, predicted, residual = observed - predicted, weight, worth,
      trials = read_trials(fit$blueprint$outcome, data, arg = "data", call = call) %||% 1
    )
  }
  given <- rows_with_sets(fit, data, call)
  points <- points_of(given$data, given$set, given$weight, given$worth)
  if (is.null(data) && !is.null(fit$validation_data)) {
    points <- rbind(points, points_of(fit$validation_data, "Validation", 1, 1))
  }
  points <- points[!is.na(points$residual), ]
  if (nrow(points) == 0) fail_without_usable_rows(call)
  points[order(points$set), ]
}

# Up to `most` groups of about equal size and at least 10 rows. Equal values stay together.
quantile_groups <- function(values, most) {
  count <- min(max(length(values) %/% 10, 2), most)
  ceiling(count * rank(values) / length(values))
}

# The mean of each group of rows, with Wilson's interval.
group_points <- function(points) {
  group <- stats::ave(points$predicted, points$formula, points$set, FUN = function(predicted) {
    quantile_groups(predicted, 10)
  })
  groups <- split(points, list(points$formula, points$set, group), drop = TRUE)
  groups <- lapply(groups, function(own) {
    weights <- own$weight * own$trials
    means <- lapply(own[c("predicted", "observed", "residual")], stats::weighted.mean, weights)
    n <- sum(own$worth * own$trials)
    z <- stats::qnorm(0.975)
    reach <- z * sqrt(n * means$observed * (1 - means$observed) + z^2 / 4)
    ends <- (n * means$observed + z^2 / 2 + c(-reach, reach)) / (n + z^2)
    data.frame(own[1, c("formula", "set")], means, low = ends[1], high = ends[2])
  })
  do.call(rbind, unname(groups))
}
