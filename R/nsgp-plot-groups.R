# A panel for each group, with its rows and its own curve.

most_group_panels <- 24

plot_nsgp_groups <- function(fit, rows, data, call = caller_env()) {
  if (is.null(fit[["group"]])) {
    fail("{.arg type} can be {.val groups} only for a fit with a {.arg group}.", "argument", call)
  }
  member <- select_member(fit, rows, call)
  terms <- without_group_term(formula_predictors(fit, member$formula, call), fit)
  given <- rows_with_sets(fit, data, call)
  columns <- read_columns(c(terms, list(group_term(fit))), given$data, "data", call)
  columns <- new_table(as_doubles(columns), nrow(columns))
  points <- data.frame(
    group = group_labels(list(code = parse_code(group_term(fit)$code)), columns),
    observed = observed_outcome(fit$blueprint, given$data, "data", call),
    value = predict_formulas(fit, member$formula, given$data, "data", call)
  )
  usable <- stats::complete.cases(points)
  if (!any(usable)) fail_without_usable_rows(call)
  present <- unique(points$group[usable])
  present <- present[order(match(present, fit$group$levels))]
  points$group <- factor(points$group, evenly_spaced(present, most_group_panels))
  drawn <- evenly_spaced(which(usable & !is.na(points$group)), 5000)
  points <- points[drawn, ]
  columns <- take_rows(columns, drawn)

  axis <- within_group_axis(terms, member, columns, points$group)
  curves <- NULL
  if (!is.null(axis)) {
    points$value <- axis$place(columns[[axis$column]])
    curves <- group_curves(fit, member, axis, columns, points$group)
  }
  labeller <- ggplot2::as_labeller(function(x) shorten_label(x, 18))
  nsgp_canvas(points, ggplot2::aes(.data$value, .data$observed)) +
    group_layers(points, curves, axis, fit) +
    ggplot2::facet_wrap("group", labeller = labeller) +
    ggplot2::labs(
      title = paste("The fit by", shorten_label(group_term(fit)$columns[1], 30)),
      subtitle = formula_subtitle(fit, member$row), caption = group_caption(curves, present)
    )
}

# The axis of the one number that varies within groups, or NULL if there is no such number.
within_group_axis <- function(terms, member, columns, groups) {
  first <- match(groups, groups)
  varies <- function(name) any(columns[[name]] != columns[[name]][first])
  varying <- Filter(varies, term_columns(terms))
  axis <- if (length(varying) == 1) effect_axis(varying, terms, member$formula, columns)
  if (!is.null(axis$term)) axis
}

group_curves <- function(fit, member, axis, columns, groups) {
  model <- member_model(fit, member)
  typical <- with_inverse_link(typical_text(model), fit$family)
  formulas <- c(own = member$formula, typical = if (!is.null(model$group)) typical)
  curves <- lapply(match(levels(groups), groups), function(row) {
    data <- list(all = take_rows(columns, row), sampled = 1, weight = 1)
    do.call(rbind, Map(function(formula, kind) {
      cbind(group = groups[row], kind, trace_curve(formula, axis, data))
    }, formulas, names(formulas)))
  })
  curves <- do.call(rbind, curves)
  curves[is.finite(curves$mean), ]
}

group_layers <- function(points, curves, axis, fit) {
  dots <- rlang::exec(ggplot2::geom_point, colour = "grey30", !!!point_style(nrow(points) * 3))
  blue <- legible_colours[["blue"]]
  if (is.null(curves)) {
    logarithmic <- spans_decades(c(points$value, points$observed))
    return(list(
      ggplot2::geom_abline(colour = blue), dots, number_scale("x", logarithmic),
      number_scale("y", logarithmic),
      ggplot2::labs(x = outcome_label(fit, "Predicted"), y = outcome_label(fit, "Observed"))
    ))
  }
  line <- function(kind, ...) {
    ggplot2::geom_line(ggplot2::aes(y = .data$mean), curves[curves$kind == kind, ], ...)
  }
  ticks <- effect_ticks(axis, 22)
  list(
    line("typical", colour = "grey60", linetype = "22"),
    line("own", colour = blue, linewidth = 0.7),
    dots, effect_scale(axis, ticks, 22),
    effect_y_axis(
      list(mean = points$observed, low = curves$mean), NULL,
      spans_decades(points$observed) && all(curves$mean > 0, na.rm = TRUE)
    ),
    ggplot2::labs(x = ticks$title, y = shorten_label(predicted_name(fit), 30))
  )
}

group_caption <- function(curves, present) {
  parts <- c(
    if ("typical" %in% curves$kind) "Solid: the group's own constants. Dashed: the typical ones.",
    if (length(present) > most_group_panels) {
      sprintf("%d of the %s groups.", most_group_panels, format_count(length(present)))
    }
  )
  if (length(parts) > 0) paste(parts, collapse = " ")
}
