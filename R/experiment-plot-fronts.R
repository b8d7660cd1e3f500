#' Plot every run's front
#'
#' Draws figure 4 of Virgolin et al. (2020): the test error of each formula on each run's validation
#' front, against phi and against size. Between the two are formulas from one run, the simplest at
#' the top, whose points are ringed.
#'
#' Formulas are shown without their intercept and factor, with rounded numbers, and cut short if
#' they are long. An error far above the rest of its data set is drawn as a triangle at the top.
#'
#' @param object,x The result of [run_experiment()].
#' @param datasets The names of the data sets to draw, a row for each. By default, the three in the
#'   paper's figure if they are there, and else the first three.
#' @param run A whole number: the run that the formulas come from.
#' @param tau The positions of those formulas on the front, as in [compare_objectives()].
#' @param ... Must be empty for `autoplot()`. `plot()` passes them on to it.
#' @return A ggplot, which `plot()` draws and returns invisibly. It is laid out for a width of about
#'   9 inches, and 2.5 inches for each data set.
#' @examples
#' experiment <- readRDS(system.file("extdata", "experiment-paper.rds", package = "legible"))
#' plot(experiment, datasets = "boston")
#' @export
autoplot.legible_experiment <- function(object, datasets = NULL, run = 1, tau = c(1, 50, 100),
                                        ...) {
  local_default_numbers()
  rlang::check_dots_empty()
  call <- rlang::current_env()
  settings <- check_experiment(object)$settings
  run <- check_count(run, max = settings$runs)
  tau <- check_taus(tau, call)
  fronts <- object$fronts[object$fronts$on_validation, ]
  if (nrow(fronts) == 0) fail("No run of this experiment has finished.")
  present <- unique(fronts$dataset)
  datasets <- check_subset(datasets %||% default_datasets(present), present, "datasets", call)
  fronts <- fronts[fronts$dataset %in% datasets, ]
  fronts$dataset <- factor(fronts$dataset, datasets)
  fronts$objective <- factor(fronts$objective, names(settings$objectives))
  fronts$height <- stats::ave(fronts$test_mse, fronts$dataset, FUN = cap_outliers)

  panels <- c("Against phi (higher reads better)", paste("Formulas of run", run), "Against size")
  panels <- factor(panels, panels)
  examples <- example_formulas(fronts, run, tau)
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$height, colour = .data$objective)) +
    front_point_layers(fronts, examples, panels) +
    formula_list_layers(fronts, examples, panels[2]) +
    ggplot2::facet_grid(dataset ~ panel, scales = "free") +
    ggplot2::scale_x_continuous(breaks = breaks_outside_formula_panel) +
    objective_colours(nlevels(fronts$objective)) +
    ggplot2::guides(colour = ggplot2::guide_legend(override.aes = list(alpha = 1, size = 2.5))) +
    ggplot2::labs(
      title = "The validation fronts of all runs", x = NULL, colour = "Objective",
      y = if (settings$control$standardize) "Test MSE (z-scores)" else "Test MSE"
    ) +
    theme_legible() +
    ggplot2::theme(panel.spacing.y = ggplot2::unit(1.2, "lines"))
}

#' @rdname autoplot.legible_experiment
#' @export
plot.legible_experiment <- function(x, ...) draw_autoplot(x, ...)

default_datasets <- function(present) {
  in_paper <- c("vladislavleva4", "boston", "energyheating")
  if (all(in_paper %in% present)) in_paper else utils::head(present, 3)
}

objective_colours <- function(n) {
  if (n > length(legible_colours)) {
    return(ggplot2::scale_colour_viridis_d(drop = FALSE))
  }
  order <- union(c("blue", "red", "green"), names(legible_colours))
  ggplot2::scale_colour_manual(values = unname(legible_colours[order]), drop = FALSE)
}

# One wild extrapolation would otherwise flatten all the other points.
cap_outliers <- function(errors) {
  finite <- errors[is.finite(errors)]
  if (length(finite) == 0) finite <- 1
  pmin(errors, max(finite), 1.5 * stats::quantile(finite, 0.95, names = FALSE, type = 1))
}

example_formulas <- function(fronts, run, tau) {
  fronts <- fronts[fronts$run == run, ]
  rows <- lapply(sort(tau, decreasing = TRUE), function(level) front_members(fronts, level)$row)
  examples <- fronts[unique(unlist(rows)), ]
  examples[order(examples$dataset, examples$objective), ]
}

front_point_layers <- function(fronts, examples, panels) {
  on_both_axes <- function(formulas) {
    formulas <- formulas[rep(seq_len(nrow(formulas)), 2), ]
    formulas$panel <- rep(panels[c(1, 3)], each = nrow(formulas) / 2)
    formulas$x <- ifelse(formulas$panel == panels[1], formulas$phi, formulas$size)
    formulas
  }
  # Runs alternate, so that neither objective is painted over the other.
  points <- on_both_axes(fronts[order(fronts$run), ])
  capped <- points$height < points$test_mse
  list(
    ggplot2::geom_point(data = points[!capped, ], alpha = 0.35, size = 1.5, shape = 16),
    ggplot2::geom_point(data = points[capped, ], alpha = 0.6, shape = 2, show.legend = FALSE),
    ggplot2::geom_point(
      ggplot2::aes(group = .data$objective),
      data = on_both_axes(examples), shape = 1, size = 3, colour = "black"
    )
  )
}

# The middle panel is a list, not a chart. It lies where no phi or size can, which hides its axis.
formula_panel_span <- c(1e9, 2e9)

breaks_outside_formula_panel <- function(limits) {
  if (limits[1] > formula_panel_span[1] / 2) numeric() else pretty(limits, 4)
}

formula_list_layers <- function(fronts, examples, panel) {
  backdrop <- data.frame(dataset = unique(fronts$dataset), panel = panel)
  low <- tapply(fronts$height, fronts$dataset, min)[examples$dataset]
  high <- tapply(fronts$height, fronts$dataset, max)[examples$dataset]
  high <- ifelse(high > low, high, low + 1)
  places <- seq_len(nrow(examples))
  share <- stats::ave(places, examples$dataset, FUN = function(x) (seq_along(x) - 0.5) / length(x))
  examples$height <- as.vector(high - share * (high - low))
  examples$x <- rep(formula_panel_span[1], nrow(examples))
  examples$panel <- rep(panel, nrow(examples))
  crowded <- max(0, table(examples$dataset)) > 6
  examples$label <- fit_formula_label(round_formula(examples$core, 3), if (crowded) 1 else 2)
  list(
    ggplot2::geom_blank(
      ggplot2::aes(x = .data$x), merge(backdrop, data.frame(x = formula_panel_span)),
      inherit.aes = FALSE
    ),
    ggplot2::geom_rect(
      data = backdrop, xmin = -Inf, xmax = Inf, ymin = -Inf, ymax = Inf, fill = "grey97",
      inherit.aes = FALSE
    ),
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label), examples,
      hjust = 0, size = 2.8, lineheight = 0.9, show.legend = FALSE
    )
  )
}

fit_formula_label <- function(text, max_lines, width = 44) {
  vapply(strwrap(text, width, exdent = 3, simplify = FALSE), function(lines) {
    kept <- substr(utils::head(lines, max_lines), 1, width)
    paste0(paste(kept, collapse = "\n"), if (!identical(kept, lines)) " ...")
  }, "")
}
