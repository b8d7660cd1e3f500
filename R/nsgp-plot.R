#' Plot a front of formulas
#'
#' @param object,x A fit from [nsgp()].
#' @param type One of:
#'
#' * `"front"`: training and validation loss against the objective, with formulas as labels. The
#'   labels are laid out for the size at which the plot is drawn, so a larger plot shows more.
#' * `"history"`: the lowest training loss after each generation.
#' * `"observed"`: the outcome against its prediction. For two classes it shows calibration: the
#'   share of the second class in groups of rows, with 95% intervals, against their mean prediction.
#' * `"residuals"`: the residuals against the predictions. Where the family's noise grows with the
#'   prediction they are divided by its size (Pearson's residuals). Two classes are shown in groups.
#' * `"effects"`: the prediction as each column of the formula varies, averaged over up to 200
#'   evenly spaced rows (partial dependence). The curve is drawn finely enough to show spikes and
#'   waves, within its 95% confidence band. Points are up to 2,000 rows, each at the curve plus its
#'   residual; with one column, they are the data, and a paler band is the 95% prediction interval.
#' * `"variables"`: which variables each formula of the front uses.
#' * `"groups"`: for a fit with a `group`, a panel for each of up to 24 groups. If one number varies
#'   within groups, it shows the rows with their own curve and the typical one, and otherwise the
#'   outcome against its prediction. Pick groups by giving their rows as `data`.
#' @param which Row numbers of `front(object)`. For `"front"` they are the formulas to label, most
#'   important first; by default the chosen one and its closest rivals. For `"variables"`
#'   the default is every formula, and for the other types the chosen one. `"history"` ignores it.
#' @param data For `"observed"`, `"residuals"`, `"effects"` and `"groups"`: the rows to draw, such
#'   as a test set. By default, the training and validation rows that the fit kept.
#' @param ... `plot()` passes its arguments on to `autoplot()`, whose dots must be empty.
#' @return A ggplot. `plot()` draws it and returns it invisibly.
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 30))
#' plot(fit)
#' plot(fit, type = "residuals", which = 2:3)
#' plot(fit, type = "effects")
#' @export
autoplot.nsgp <- function(object,
                          type = c(
                            "front", "history", "observed", "residuals", "effects", "variables",
                            "groups"
                          ),
                          which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  rlang::local_options(OutDec = ".", scipen = 0)
  object <- open_nsgp(object)
  type <- check_choice(type, eval(formals(autoplot.nsgp)$type))
  rows <- unique(select_members(object, which)$row)
  given_rows <- if (!is.null(which)) rows
  switch(type,
    front = plot_nsgp_front(object, given_rows),
    history = plot_nsgp_history(object),
    observed = plot_nsgp_observed(object, rows, data),
    residuals = plot_nsgp_residuals(object, rows, data),
    effects = plot_nsgp_effects(object, rows, data),
    variables = plot_nsgp_variables(object, given_rows),
    groups = plot_nsgp_groups(object, rows, data)
  )
}

#' @rdname autoplot.nsgp
#' @export
plot.nsgp <- function(x, ...) draw_autoplot(x, ...)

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
