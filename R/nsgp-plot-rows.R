# Plots with a point for each row of data.

plot_nsgp_observed <- function(fit, rows, data, call = caller_env()) {
  points <- prediction_points(fit, rows, data, call)
  limits <- range(points$predicted, points$observed)
  plot_prediction_points(points, "observed", slope = 1) +
    ggplot2::expand_limits(x = limits, y = limits) +
    ggplot2::labs(
      title = "Observed against predicted", subtitle = formula_subtitle(fit, rows),
      x = outcome_label(fit, "Predicted"), y = outcome_label(fit, "Observed")
    )
}

plot_nsgp_residuals <- function(fit, rows, data, call = caller_env()) {
  points <- prediction_points(fit, rows, data, call)
  # On its own scale, the rounding of an exact fit would look like a pattern.
  reach <- max(abs(points$residual), 1e-9 * abs(points$observed))
  plot_prediction_points(points, "residual", slope = 0) +
    ggplot2::expand_limits(y = c(-reach, reach)) +
    ggplot2::labs(
      title = "Residuals", subtitle = formula_subtitle(fit, rows),
      x = outcome_label(fit, "Predicted"), y = "Observed minus predicted"
    )
}

plot_prediction_points <- function(points, y, slope) {
  n_panels <- nlevels(points$formula)
  crowding <- max(1, nrow(points) / n_panels / 100)
  nsgp_canvas(points, ggplot2::aes(.data$predicted, .data[[y]])) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$set),
      shape = 16, size = max(0.6, 2 / crowding^0.2), alpha = max(0.2, 0.85 / crowding^0.2)
    ) +
    ggplot2::geom_abline(intercept = 0, slope = slope, colour = legible_colours[["grey"]]) +
    row_set_scale(points$set) +
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)) +
    list(if (n_panels > 1) ggplot2::facet_wrap("formula"))
}

prediction_points <- function(fit, rows, data, call) {
  formulas <- select_formulas(fit, rows)
  points_of <- function(data, set) {
    observed <- read_outcome(fit$blueprint$outcome, data, arg = "data", call = call)
    predicted <- as.vector(predict_formulas(fit, formulas, data, "data", call))
    data.frame(
      formula = gl(length(rows), nrow(data), labels = paste("Formula", rows)),
      set, observed, predicted, residual = observed - predicted
    )
  }
  given <- rows_with_sets(fit, data, call)
  points <- points_of(given$data, given$set)
  if (is.null(data) && !is.null(fit$validation_data)) {
    points <- rbind(points, points_of(fit$validation_data, "Validation"))
  }
  points <- points[!is.na(points$residual), ]
  if (nrow(points) == 0) fail_without_usable_rows(call)
  points[order(points$set), ]
}
