# An assessment as a report, a table and a plot.

open_assessment <- function(x, call = caller_env()) {
  check_format_version(x[["format_version"]], 1, "assessment", call)
  x
}

#' @rdname assess
#' @export
tidy.legible_assessment <- function(x, what = c("metrics", "calibration", "drift"), ...) {
  rlang::check_dots_empty()
  what <- check_choice(what, c("metrics", "calibration", "drift"))
  open_assessment(x)[[what]] %||% data.frame(
    column = character(), shift = double(), p.value = double(), drifted = logical(),
    change = character()
  )
}

#' @export
print.legible_assessment <- function(x, ...) {
  local_default_numbers()
  report <- assessment_report(open_assessment(x))
  labels <- format(c("", report$cells[[1]]))
  table <- trimws(paste0(" ", labels, "  ", align_columns(report$cells[-1])), "right")
  drift <- lapply(report$drift, strwrap, max(40, cli::console_width()), indent = 2, exdent = 4)
  writeLines(c(
    wrap_sentences(report$heading), "", table, if (length(report$notes) > 0) "",
    wrap_sentences(report$notes), unlist(drift)
  ))
  invisible(x)
}

#' @exportS3Method knitr::knit_print
knit_print.legible_assessment <- function(x, ...) { # nolint: object_name_linter.
  local_default_numbers()
  report <- assessment_report(open_assessment(x))
  table <- knitr::kable(
    new_table(report$cells, length(report$cells[[1]])),
    align = c("l", rep("r", length(report$cells) - 1))
  )
  escape <- switch(attr(table, "format"), latex = escape_latex, escape_prose)
  prose <- escape(paste(c(report$notes, report$drift), collapse = " "))
  lines <- c("", "", escape(report$heading), "", table, "", prose, "")
  knitr::asis_output(paste(lines, collapse = "\n"))
}

# The `heading`, the table's `cells`, the `notes` under it, and a sentence for each `drift`.
assessment_report <- function(x) {
  metrics <- x$metrics
  shown <- Map(function(metric, row) {
    values <- unlist(metrics[row, -1])
    format_metric(values, metric, values[["upper"]] - values[["lower"]])
  }, metrics$metric, seq_len(nrow(metrics)))
  shown <- do.call(rbind, unname(shown))
  cells <- list(
    metric_labels(x), shown[, 1], ifelse(shown[, 2] == "", "", paste(shown[, 2], "to", shown[, 3])),
    shown[, 4], shown[, 5]
  )
  names(cells) <- c(
    "measure", x$model, sprintf("%g%% interval", 100 * x$level), x$linear %||% "linear", "constant"
  )
  drifted <- x$drift[x$drift$drifted, ]
  list(
    heading = assessment_heading(x), cells = Filter(function(texts) any(texts != ""), cells),
    notes = c(describe_gain(x), describe_left_out(x), describe_drift(x$drift)),
    drift = utils::head(sprintf("%s: %s.", drifted$column, drifted$change), 8)
  )
}

metric_labels <- function(x) {
  labels <- c(
    rmse = "RMSE", mae = "MAE", rsq = "R squared", auc = "AUC", log_loss = "Log loss",
    brier = "Brier score", accuracy = "Accuracy", calibration_slope = "Calibration slope",
    concordance = "Concordance",
    loss = if (!is.null(x$family)) loss_name(x$family),
    vapply(coverage_levels, function(level) sprintf("Inside %g%% intervals", 100 * level), "")
  )
  unname(labels[x$metrics$metric])
}

# With two digits of the first value, and more if the interval's `width` is under ten of the last.
format_metric <- function(values, metric, width) {
  if (metric %in% c("accuracy", names(coverage_levels))) {
    text <- sprintf("%.*f%%", as.integer(isTRUE(width < 0.05)), 100 * values)
  } else {
    sizes <- c(if (metric == "rsq") 0.1 else abs(values[1]), width)
    decimals <- max(1 - floor(log10(sizes[is.finite(sizes) & sizes > 0])), 0)
    is_extreme <- decimals > 6 | abs(values) >= 1e7
    text <- ifelse(is_extreme, sprintf("%.3g", values), sprintf("%.*f", min(decimals, 6), values))
  }
  replace(sub("^-([0.]+)$", "\\1", text), is.na(values), "")
}

assessment_heading <- function(x) {
  model <- switch(x$model, formula = "A formula", rulebook = "A rulebook", "An AWE-ML model")
  rows <- counted(x$n_rows, if (is.null(x$folds)) "new row" else "row")
  if (x$n_clusters > 0) rows <- paste(rows, "in", counted(x$n_clusters, "cluster"))
  how <- if (is.null(x$folds)) "on" else sprintf("fitted anew without each of %d folds of", x$folds)
  sprintf("%s for %s, %s %s", model, x$outcome, how, rows)
}

describe_gain <- function(x) {
  gain <- x$gain
  if (is.null(gain) || !is.finite(gain$lower)) {
    return(NULL)
  }
  rival <- if (gain$model == "linear") x$linear else "a constant"
  measure <- sub("^([A-Z])([a-z])", "\\L\\1\\2", metric_labels(x)[1], perl = TRUE)
  if (gain$lower <= 0 && gain$upper >= 0) {
    return(sprintf("Its %s is not clearly different from that of %s.", measure, rival))
  }
  sizes <- abs(c(gain$estimate, range(abs(c(gain$lower, gain$upper)))))
  sizes <- format_metric(sizes, "", gain$upper - gain$lower)
  sprintf(
    "Its %s is %s than that of %s, by %s (%s to %s).",
    measure, if (gain$estimate > 0) "better" else "worse", rival, sizes[1], sizes[2], sizes[3]
  )
}

describe_left_out <- function(x) {
  if (x$n_left_out > 0) {
    sprintf("Left out: %s with no outcome or no prediction.", counted(x$n_left_out, "row"))
  }
}

describe_drift <- function(drift) {
  if (is.null(drift)) {
    NULL
  } else if (any(drift$drifted)) {
    sprintf("%s drifted from the training rows:", counted(sum(drift$drifted), "column"))
  } else {
    "No column has clearly drifted from the training rows."
  }
}

#' @rdname assess
#' @export
autoplot.legible_assessment <- function(object, ...) {
  rlang::check_dots_empty()
  object <- open_assessment(object)
  bins <- object$calibration
  classes <- unique(bins$class)
  axes <- if (!is.null(bins$time)) {
    paste(c("Predicted", "Observed"), "risk by time", format(bins$time[1]))
  } else if (is.null(classes)) {
    paste(c("Predicted", "Mean observed"), object$outcome)
  } else {
    paste0(c("Predicted probability", "Observed share"), if (length(classes) == 1) {
      sprintf(" of %s = %s", object$outcome, classes)
    })
  }
  ideal <- c(0, 1)
  if (is_quantile(object$family)) {
    ideal <- c(object$family$quantile, 0)
    axes[2] <- "Share of outcomes below the prediction"
  }
  blue <- legible_colours[["blue"]]
  ggplot2::ggplot(bins, ggplot2::aes(.data$predicted, .data$observed)) +
    ggplot2::geom_abline(
      intercept = ideal[1], slope = ideal[2], colour = legible_colours[["grey"]], linetype = 2
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper),
      colour = blue, na.rm = TRUE
    ) +
    list(
      if (nrow(bins) > max(length(classes), 1)) ggplot2::geom_line(colour = blue, alpha = 0.4),
      if (length(classes) > 1) ggplot2::facet_wrap(~ factor(class, classes))
    ) +
    ggplot2::geom_point(colour = blue, size = 2) +
    ggplot2::scale_x_continuous(labels = format_tick) +
    ggplot2::scale_y_continuous(labels = format_tick) +
    ggplot2::labs(
      x = axes[1], y = axes[2], title = "Calibration on rows that the model had not seen",
      subtitle = sprintf("Rows with like predictions, and %g%% intervals", 100 * object$level)
    ) +
    theme_legible()
}

#' @rdname assess
#' @export
plot.legible_assessment <- function(x, ...) draw_autoplot(x, ...)
