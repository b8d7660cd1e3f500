#' Plot an AWE-ML model or its explanations
#'
#' `autoplot()` returns a ggplot2 object, and `plot()` draws it. In an explanation by rule, a
#' bar's length is its weight, and its colour shows whether its value lies above or below the
#' prediction. An explanation by feature is a waterfall from the baseline to the prediction.
#'
#' @param object,x A fit from [aweml()], or a table from [explain()] or [rule_table()].
#' @param type What to show of a fit: the importance of the `"features"`, the mean weight of the
#'   `"rules"`, the outcome `"observed"` against that predicted, the `"residuals"` of a regression,
#'   the `"effects"` (each feature's contributions against its values), or a rulebook's error at
#'   each of its `"sizes"`. The default is the last for a rulebook, and otherwise the first.
#' @param data The rows to use. The default is the training rows, or 2,000 of them at even steps if
#'   there are more. Predictions look better on those than they are on new rows.
#' @param top The most bars to draw in each panel, or the most features whose effects are drawn,
#'   which is 6 by default.
#' @param rows The most explained rows to draw, each in its own panel.
#' @param ... For `plot()`, the arguments of `autoplot()`. Otherwise it must be empty.
#'
#' @return A ggplot2 object. `plot()` returns it invisibly.
#' @examples
#' fit <- aweml(Species ~ ., iris)
#' plot(fit)
#' plot(fit, "effects")
#' plot(explain(fit, iris[71, ], by = "feature"))
#' plot(rule_table(fit, top = 8))
#' @export
autoplot.aweml <- function(object,
                           type = c(
                             "features", "rules", "observed", "residuals", "effects", "sizes"
                           ),
                           data = NULL, top = 15, ...) {
  rlang::check_dots_empty()
  object <- open_aweml(object)
  if (missing(type) && object$engine == "rulebook") type <- "sizes"
  type <- check_choice(type, c("features", "rules", "observed", "residuals", "effects", "sizes"))
  top <- if (missing(top) && type == "effects") 6 else check_limit(top)
  if (type == "sizes") {
    return(plot_rulebook_sizes(object))
  }
  if (is.null(data)) {
    needs_importance <- type %in% c("features", "effects")
    object <- if (needs_importance) as_overview(object) else with_thinned_rows(object, 2000)
  }
  switch(type,
    features = plot_importance(tidy(object, data, by = "feature"), top),
    effects = plot_aweml_effects(object, data, top),
    rules = autoplot(rule_table(object, data, top), top = top),
    plot_aweml_outcomes(object, data, type)
  )
}

plot_aweml_outcomes <- function(object, data, type, call = caller_env()) {
  assessed <- assess_aweml(object, data, NULL, call)
  outcome <- object$blueprint$outcome$name
  if (is.null(assessed$class)) {
    return(plot_aweml_errors(assessed, outcome, type))
  }
  if (type == "residuals") fail("A classifier has no plot of residuals.", "argument", call)
  plot_confusion(assessed, outcome)
}

#' @rdname autoplot.aweml
#' @export
autoplot.aweml_explanation <- function(object, top = 15, rows = 4, ...) {
  rlang::check_dots_empty()
  if (!is_explanation(object)) fail("{.arg object} must be a whole table from {.fn explain}.")
  top <- check_limit(top)
  positions <- utils::head(unique(object$row), check_limit(rows))
  parts <- lapply(positions, function(position) object[object$row == position, , drop = FALSE])
  if (!is.null(object[["contribution"]])) {
    return(plot_waterfall(parts, top))
  }
  bars <- lapply(parts, function(part) {
    side <- ifelse(part$value >= part$prediction, "above the prediction", "below the prediction")
    bars <- rule_bars(part, explanation_labels(part), side, top)
    bars$panel <- paste0(explanation_heading(part), attr(bars, "rest"))
    bars
  })
  bars <- do.call(rbind, bars)
  bars$panel <- factor(bars$panel, unique(bars$panel))
  colours <- c(
    `above the prediction` = legible_colours[["blue"]],
    `below the prediction` = legible_colours[["orange"]]
  )
  plot_weight_bars(bars, "Weight") +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    ggplot2::scale_fill_manual("Value", values = colours)
}

#' @rdname autoplot.aweml
#' @export
autoplot.aweml_rule_table <- function(object, top = 15, ...) {
  rlang::check_dots_empty()
  if (!is_rule_table(object)) fail("{.arg object} must be a whole table from {.fn rule_table}.")
  fill <- object[["class"]] %||% object$value
  bars <- rule_bars(object, abridge_sets(object$rule), fill, check_limit(top))
  scale <- if (is.factor(bars$fill)) {
    values <- rep_len(unname(legible_colours), length(unique(bars$fill)))
    ggplot2::scale_fill_manual("Class", values = values, labels = quote_level)
  } else {
    ggplot2::scale_fill_viridis_c(
      "Value",
      option = "cividis", n.breaks = 4, labels = format_tick,
      guide = ggplot2::guide_colourbar(barwidth = 12)
    )
  }
  plot_weight_bars(bars, "Mean weight over all rows") + scale +
    ggplot2::labs(title = "The rules that carry the model", subtitle = trimws(attr(bars, "rest")))
}

#' @rdname autoplot.aweml
#' @export
plot.aweml <- function(x, ...) draw_autoplot(x, ...)

#' @rdname autoplot.aweml
#' @export
plot.aweml_explanation <- function(x, ...) draw_autoplot(x, ...)

#' @rdname autoplot.aweml
#' @export
plot.aweml_rule_table <- function(x, ...) draw_autoplot(x, ...)

format_tick <- function(x) trimws(formatC(x, 6, format = "fg", big.mark = ",", decimal.mark = "."))

# The remainder's bar would dwarf the others, so the attribute `rest` tells of it in words.
rule_bars <- function(table, labels, fill, top) {
  listed <- if (is.null(table[["rule"]])) seq_len(nrow(table)) else which(!is.na(table$n))
  shown <- utils::head(listed, top)
  note <- value_columns(table)$value
  if (!is.null(table[["rule"]])) note <- paste0(note, " (n = ", format_rows(table$n), ")")
  bars <- data.frame(label = labels, weight = table$weight, fill = fill, note = note)[shown, ]
  rest <- if (length(shown) < nrow(table)) {
    sprintf("\n%s of the weight is not shown", format_percentage(sum(table$weight[-shown])))
  }
  structure(bars, rest = rest %||% "")
}

plot_weight_bars <- function(bars, axis) {
  bars$place <- factor(seq_len(nrow(bars)), rev(seq_len(nrow(bars))))
  labels <- vapply(bars$label, function(rule) paste(wrap_rule(rule, 58), collapse = "\n"), "")
  ggplot2::ggplot(bars, ggplot2::aes(.data$weight, .data$place)) +
    ggplot2::geom_col(ggplot2::aes(fill = .data$fill), width = 0.7) +
    ggplot2::geom_text(ggplot2::aes(label = paste0(" ", .data$note)), hjust = 0, size = 3) +
    ggplot2::scale_x_continuous(
      axis,
      labels = function(share) sprintf("%.3g%%", 100 * share),
      expand = ggplot2::expansion(c(0, 0.05 + 0.035 * max(nchar(bars$note))))
    ) +
    ggplot2::scale_y_discrete(NULL, labels = stats::setNames(labels, bars$place)) +
    theme_legible() +
    ggplot2::theme(
      panel.grid.major.y = ggplot2::element_blank(),
      axis.text.y = ggplot2::element_text(size = 8, lineheight = 0.85),
      legend.justification = "right",
      # The last label of the axis, or of a colour bar, can reach past its end.
      plot.margin = ggplot2::margin(5.5, 14, 5.5, 5.5),
      legend.margin = ggplot2::margin(5, 20, 5, 5)
    )
}

plot_importance <- function(features, top, call = caller_env()) {
  features <- utils::head(features[features$feature != baseline_label, ], top)
  if (nrow(features) == 0) fail("This model has no features to plot.", "argument", call)
  known <- !anyNA(features$importance)
  share <- if (known) features$importance else features$weight
  bars <- data.frame(
    label = features$feature, weight = share, fill = "", note = format_percentage(share)
  )
  plot_weight_bars(bars, if (known) "Importance" else "Mean weight over all rows") +
    ggplot2::scale_fill_manual(values = legible_colours[["blue"]], guide = "none") +
    ggplot2::labs(title = "The features that carry the model")
}

plot_aweml_errors <- function(assessed, outcome, type) {
  slope <- if (type == "observed") 1 else 0
  points <- data.frame(x = assessed$numeric, y = assessed$observed - (1 - slope) * assessed$numeric)
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_abline(slope = slope, intercept = 0, colour = legible_colours[["grey"]]) +
    ggplot2::geom_point(colour = legible_colours[["blue"]], alpha = 0.6, na.rm = TRUE) +
    ggplot2::xlab(paste("Predicted", outcome)) +
    ggplot2::ylab(if (type == "observed") paste("Observed", outcome) else "Residual") +
    theme_legible()
}

plot_confusion <- function(assessed, outcome) {
  cells <- as.data.frame(table(predicted = assessed$class, observed = assessed$observed))
  ggplot2::ggplot(cells, ggplot2::aes(.data$predicted, .data$observed)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$Freq), colour = "grey85") +
    ggplot2::geom_text(ggplot2::aes(label = .data$Freq), data = cells[cells$Freq > 0, ], size = 3) +
    ggplot2::scale_fill_gradient(low = "white", high = legible_colours[["sky"]], guide = "none") +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = 45)) +
    ggplot2::scale_y_discrete(limits = rev) +
    ggplot2::labs(x = paste("Predicted", outcome), y = paste("Observed", outcome)) +
    theme_legible() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}
