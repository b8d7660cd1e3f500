#' Plot a comparison, alone or against the published values
#'
#' Draws the median error of each objective at each `tau`, with a panel for each data set.
#'
#' @param object,x The result of [compare_objectives()].
#' @param on A string: `"training"` or `"test"` error.
#' @param published A flag. `TRUE` adds the values of [paper_results()], as crosses. They are in
#'   z-scores, so the experiment's control must have had `standardize = TRUE`.
#' @param ... Must be empty for `autoplot()`. `plot()` passes them on to it.
#' @return A ggplot, which `plot()` draws and returns invisibly.
#' @examples
#' experiment <- readRDS(system.file("extdata", "experiment-paper.rds", package = "legible"))
#' plot(compare_objectives(experiment), published = TRUE)
#' @export
autoplot.legible_comparison <- function(object, on = c("training", "test"), published = FALSE,
                                        ...) {
  local_default_numbers()
  rlang::check_dots_empty()
  on <- check_choice(on, c("training", "test"))
  published <- check_flag(published)
  if (!is_whole_comparison(object)) {
    fail("{.arg object} must keep all the columns of {.fn compare_objectives}.", "argument")
  }
  medians <- median_points(as.data.frame(object), on, object, "This experiment")
  if (published) medians <- rbind(medians, published_points(on, object, rlang::current_env()))
  ours <- medians[medians$source == "This experiment", ]

  ggplot2::ggplot(medians, ggplot2::aes(.data$tau, .data$error, colour = .data$objective)) +
    (if (nlevels(ours$tau) > 1) ggplot2::geom_line(ggplot2::aes(group = .data$objective), ours)) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$source, size = .data$source)) +
    ggplot2::facet_wrap(ggplot2::vars(.data$dataset), scales = "free_y") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::scale_y_continuous(n.breaks = 4, expand = ggplot2::expansion(0.1)) +
    source_scales(if (published) "legend" else "none") +
    objective_colours(nlevels(medians$objective)) +
    ggplot2::labs(
      title = paste("Median", on, "error"), x = "tau (lower is nearer the most accurate formula)",
      y = "MSE", colour = "Objective"
    ) +
    theme_legible()
}

#' @rdname autoplot.legible_comparison
#' @export
plot.legible_comparison <- function(x, ...) draw_autoplot(x, ...)

# Rows of `table` that the comparison lacks get a missing factor level.
median_points <- function(table, on, comparison, source) {
  data.frame(
    dataset = factor(table$dataset, unique(comparison$dataset)),
    objective = factor(table$objective, unique(comparison$objective)),
    tau = factor(table$tau, sort(unique(comparison$tau))),
    error = table[[if (on == "training") "train_mse" else "test_mse"]], source = source
  )
}

published_points <- function(on, comparison, call) {
  points <- stats::na.omit(median_points(paper_results(), on, comparison, "Published"))
  if (nrow(points) == 0) {
    fail(c(
      "{.arg published} is TRUE, but the paper has none of these results.",
      i = "See {.fn paper_results} for its data sets, objectives and values of {.arg tau}."
    ), "argument", call)
  }
  points
}

source_scales <- function(guide) {
  sources <- c("This experiment", "Published")
  list(
    ggplot2::scale_shape_manual(NULL, values = stats::setNames(c(16, 4), sources), guide = guide),
    ggplot2::scale_size_manual(NULL, values = stats::setNames(c(1.8, 3), sources), guide = guide)
  )
}
