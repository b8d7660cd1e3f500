# The canvas, scales and labels that the plots of formulas share.

nsgp_canvas <- function(data, mapping = ggplot2::aes()) {
  ggplot2::ggplot(data, mapping) +
    theme_legible() +
    ggplot2::theme(plot.subtitle = ggplot2::element_text(size = 9))
}

# Colours that mean the same rows in every plot.
row_set_scale <- function(sets) {
  colours <- c(
    Training = "blue", Validation = "orange", `Unseen (estimated)` = "orange", Data = "blue"
  )
  ggplot2::scale_colour_manual(
    NULL,
    values = stats::setNames(legible_colours[colours], names(colours))[unique(sets)],
    guide = if (length(unique(sets)) == 1) {
      "none"
    } else {
      ggplot2::guide_legend(override.aes = list(alpha = 1, size = 2))
    }
  )
}

# One formula in full if it is short, and otherwise by its number.
formula_subtitle <- function(fit, rows) {
  if (length(rows) > 1) {
    return(NULL)
  }
  name <- sprintf("Formula %d", rows)
  if (has_class_formulas(fit$family)) {
    return(name)
  }
  lines <- wrap_formula(paste0(name, ": ", front_table(fit)$label[rows]), 75)
  if (length(lines) > 3 || any(nchar(lines) > 75)) name else paste(lines, collapse = "\n    ")
}

shorten_label <- function(text, width) {
  ifelse(nchar(text) > width, paste0(substr(text, 1, width - 3), "..."), text)
}

outcome_label <- function(fit, prefix) {
  paste(prefix, shorten_label(predicted_name(fit), 24))
}

# Labels for an axis, whatever the options when the plot is drawn.
plain_numbers <- function(breaks) {
  format(breaks, trim = TRUE, decimal.mark = ".", scientific = 2, drop0trailing = TRUE)
}

# Values that span over three decades, most of them in the lowest part, need a logarithmic axis.
spans_decades <- function(values) {
  values <- values[!is.na(values)]
  min(values) > 0 && max(values) > 1000 * min(values) && max(values) > 20 * stats::median(values)
}

number_scale <- function(aesthetic, logarithmic = FALSE) {
  name <- sprintf("scale_%s_%s", aesthetic, if (logarithmic) "log10" else "continuous")
  getExportedValue("ggplot2", name)(
    labels = plain_numbers, guide = ggplot2::guide_axis(check.overlap = TRUE)
  )
}

point_style <- function(n) {
  crowding <- max(1, n / 100)^0.2
  list(shape = 16, size = max(0.6, 2 / crowding), alpha = max(0.2, 0.85 / crowding))
}

whole_number_breaks <- function(limits) {
  breaks <- pretty(limits)
  breaks[breaks == round(breaks)]
}

# A logarithmic `scale`, with a function to `place` errors on it. Errors that are only rounding sit
# on a line of their own, and validation errors stop at `top`, so that neither flattens the rest.
error_axis <- function(fit, training, validation = NULL, rounding = 1e-20) {
  if (is_too_small_to_square(fit)) {
    fail("The outcome is too small to square. Rescale it to draw its errors.", call = NULL)
  }
  errors <- c(training, validation[is.finite(validation)])
  # The check loss is in the outcome's units, and the others in their square.
  rounding <- as_reported_loss(rounding, fit$family)
  is_exact <- function(error) error <= rounding * fit$null_loss | fit$null_loss == 0
  inexact <- errors[!is_exact(errors)]
  top <- if (length(inexact) == 0) 1 else min(max(inexact), 5 * max(training, min(inexact)))
  lowest <- min(inexact, top)
  exact <- lowest / max(10, (top / lowest)^0.2)
  breaks <- if (length(inexact) > 0) error_breaks(lowest, top)
  breaks <- breaks[breaks > sqrt(exact * lowest)]
  labels <- vapply(breaks, format, "", big.mark = ",", scientific = if (top > 1e3) 4 else 0)
  place <- function(error) ifelse(is_exact(error), exact, pmin(error, top))
  limits <- range(place(c(errors, validation[!is.na(validation)])))
  list(top = top, place = place, scale = ggplot2::scale_y_log10(
    limits = limits * if (limits[1] == limits[2]) c(0.5, 2) else 1,
    breaks = c(exact, breaks),
    labels = c(if (any(is_exact(errors))) "exact" else "", labels),
    guide = ggplot2::guide_axis(check.overlap = TRUE)
  ))
}

error_breaks <- function(lowest, top) {
  if (top < 5 * lowest) {
    return(pretty(c(lowest, top)))
  }
  grDevices::axisTicks(log10(c(lowest, top)) + c(-0.05, 0.05), log = TRUE)
}
