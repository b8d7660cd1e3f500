# Partial dependence on each column that a formula reads, with the data.

plot_nsgp_effects <- function(fit, rows, data, call = caller_env()) {
  members <- select_members(fit, rows)
  terms <- formula_predictors(fit, members$formula, call)
  title <- "The effect of each variable"
  varied <- term_columns(without_group_term(terms, fit))
  if (length(varied) == 0) {
    return(plot_without_variables(title))
  }
  given <- rows_with_sets(fit, data, call)
  is_alone <- length(term_columns(terms)) == 1
  uncertainty <- band_uncertainty(fit, members, given, noise = is_alone, call)
  data <- effect_rows(fit, terms, given, call)
  axes <- lapply(stats::setNames(nm = varied), effect_axis, terms, members$formula, data$all)
  is_by_class <- has_class_formulas(fit$family)
  if (is_by_class) {
    chances <- class_chance_calls(fit, select_member(fit, rows, call))
    members <- data.frame(formula = vapply(chances, exact_code, ""), row = names(chances))
    uncertainty <- NULL
  }
  panels <- lapply(unname(axes), effect_panel, fit, members, uncertainty, data)
  stack <- function(part) {
    table <- do.call(rbind, lapply(panels, `[[`, part))
    if (!is.null(table)) table$variable <- factor(table$variable, names(axes))
    table
  }
  effects <- stack("curves")
  effects <- effects[!is.na(effects$mean), ]
  points <- stack("points")
  grouped <- is_binary(fit, data$observed)
  logarithmic <- spans_decades(points$mean %||% effects$mean) && all(effects$mean > 0)
  if (logarithmic) {
    # A band that reaches zero runs off the foot of the plot.
    ends <- band_columns(effects)
    effects[ends] <- lapply(effects[ends], pmax, min(effects$mean, points$mean) / 10)
  }

  nsgp_canvas(effects, ggplot2::aes(.data$value, .data$mean)) +
    effect_layers(effects, points, length(axes)) +
    effect_colour_scale(nrow(members), if (is_by_class) "Class" else "Formula") +
    facet_own_axes(axes) +
    effect_y_axis(effects, points, logarithmic) +
    ggplot2::labs(
      title = title, subtitle = formula_subtitle(fit, rows), x = NULL,
      y = outcome_label(fit, "Predicted"),
      caption = effect_caption(effects, points, is_alone, grouped)
    ) +
    ggplot2::theme(panel.spacing.x = ggplot2::unit(1, "lines"))
}

# NULL for several formulas, and where the training rows are not at hand.
band_uncertainty <- function(fit, members, given, noise, call) {
  if (nrow(members) == 1 && can_measure(fit, members)) {
    member_uncertainty(fit, members, NULL, noise, call)
  } else if (nrow(members) == 1 && given$set[1] != "Data") {
    member_uncertainty(fit, members, given$data, noise, call)
  }
}

effect_panel <- function(axis, fit, members, uncertainty, data) {
  curves <- do.call(rbind, Map(function(formula, row) {
    curve <- trace_curve(formula, axis, data)
    cbind(variable = axis$column, formula = factor(row, members$row), joined = axis$joined, curve)
  }, members$formula, members$row, USE.NAMES = FALSE))
  if (!is.null(uncertainty)) {
    curves <- with_bands(curves, fit, member_model(fit, members), uncertainty, axis, data)
  }
  has_points <- !all(is.na(data$observed)) && (length(data$all) == 1 || nrow(members) == 1)
  list(curves = curves, points = if (has_points) effect_points(fit, members, curves, axis, data))
}

with_bands <- function(curves, fit, model, uncertainty, axis, data) {
  if (length(data$all) > 1) {
    curves[c("low", "high")] <- curve_band(curves, model, uncertainty, fit$family, axis, data)
    return(curves)
  }
  columns <- stats::setNames(list(axis$value_at(curves$value)), axis$column)
  ends <- function(interval) {
    request <- list(interval = interval, level = 0.95, type = "response")
    interval_ends(fit, model, uncertainty, columns, nrow(curves), request)
  }
  curves[c("low", "high")] <- ends("confidence")
  if (!identical(uncertainty$noise$kind, "classes") && !isTRUE(fit$blueprint$outcome$trials)) {
    curves[c("lowest", "highest")] <- ends("prediction")
  }
  curves
}

effect_points <- function(fit, members, curves, axis, data) {
  points <- partial_residuals(fit, members$formula[1], curves, axis, data)
  if (!axis$joined && !is_binary(fit, data$observed)) {
    # Spread out in a fixed pattern, as jitter would use up random numbers.
    room <- 0.5 * min(diff(axis$positions), diff(range(axis$positions)) + 1)
    points$value <- points$value + room * ((seq_len(nrow(points)) * 0.618034) %% 1 - 0.5)
  }
  if (nrow(points) > 0) cbind(variable = axis$column, points)
}

effect_layers <- function(effects, points, n_panels) {
  curves <- effects[effects$joined, ]
  steps <- effects[!effects$joined, ]
  blue <- legible_colours[["blue"]]
  band <- function(low, high, alpha) {
    ends <- ggplot2::aes(ymin = .data[[low]], ymax = .data[[high]])
    if (any(is.finite(effects[[low]]))) {
      list(
        if (nrow(curves) > 0) {
          ggplot2::geom_ribbon(ends, curves, fill = blue, alpha = alpha, na.rm = TRUE)
        },
        if (nrow(steps) > 0) {
          ggplot2::geom_linerange(
            ends, steps,
            colour = blue, linewidth = 4, alpha = alpha, na.rm = TRUE
          )
        }
      )
    }
  }
  by_formula <- ggplot2::aes(colour = .data$formula)
  style <- point_style(NROW(points) * sqrt(n_panels) / n_panels)
  dots <- rlang::exec(ggplot2::geom_point, data = points, colour = "grey45", !!!style)
  c(
    band("lowest", "highest", 0.1),
    list(if (!is.null(points)) dots),
    band("low", "high", 0.25),
    list(
      if (nrow(curves) > 0) ggplot2::geom_line(by_formula, curves, linewidth = 0.7),
      if (nrow(steps) > 0) ggplot2::geom_point(by_formula, steps, size = 2.6)
    )
  )
}

band_columns <- function(effects) intersect(c("low", "high", "lowest", "highest"), names(effects))

# A band may run off the plot, so that it cannot flatten the curve.
effect_y_axis <- function(effects, points, logarithmic) {
  shown <- c(effects$mean, points$mean)
  bands <- unlist(effects[band_columns(effects)])
  limits <- range(shown)
  furthest <- if (logarithmic) limits * c(0.5, 2) else limits + c(-0.2, 0.2) * diff(limits)
  limits <- range(limits, pmin(pmax(bands, furthest[1]), furthest[2]), na.rm = TRUE)
  list(number_scale("y", logarithmic), ggplot2::coord_cartesian(ylim = limits))
}

effect_caption <- function(effects, points, is_alone, grouped) {
  parts <- c(
    if (!is_alone) "Curves: the mean over rows.",
    if (!is.null(points)) {
      kind <- if (is_alone) "the data" else "partial residuals"
      paste0("Points: ", kind, if (grouped) ", in groups", ".")
    },
    if (any(is.finite(effects[["lowest"]]))) {
      "Bands: 95% confidence and prediction."
    } else if (any(is.finite(effects[["low"]]))) {
      "Band: 95% confidence."
    }
  )
  if (length(parts) > 0) paste(parts, collapse = " ")
}

effect_colour_scale <- function(n, name = "Formula") {
  if (n > length(legible_colours)) {
    return(ggplot2::scale_colour_viridis_d(name))
  }
  guide <- if (n == 1) "none" else "legend"
  ggplot2::scale_colour_manual(name, values = unname(legible_colours), guide = guide)
}

# A panel for each column. ggplot2 gives all panels one kind of axis, but these mix numbers and
# categories, so each panel gets a scale of its own.
facet_own_axes <- function(axes) {
  room <- 66 %/% max(grDevices::n2mfrow(length(axes)))
  ticks <- lapply(axes, effect_ticks, room)
  titles <- shorten_label(vapply(ticks, `[[`, "", "title"), max(room, 8))
  labeller <- ggplot2::as_labeller(function(name) unname(titles[match(name, names(axes))]))
  facet <- ggplot2::facet_wrap("variable", scales = "free_x", labeller = labeller)
  own_scales <- function(layout, x_scale = NULL, y_scale = NULL, params) {
    scales <- facet$init_scales(layout, x_scale, y_scale, params)
    if (!is.null(x_scale)) {
      panels <- match(layout$variable, names(axes))
      scales$x <- unname(Map(effect_scale, axes[panels], ticks[panels], room))
    }
    scales
  }
  ggplot2::ggproto(NULL, facet, init_scales = own_scales)
}

# `room` is about how many characters fit across a panel.
effect_ticks <- function(axis, room) {
  if (is.null(axis$term)) {
    return(list(breaks = axis$positions, labels = axis$labels, title = axis$column))
  }
  ticks <- term_axis(axis$term, range(axis$positions), if (room > 20) 4 else 2)
  if (axis$logarithmic) {
    ticks$breaks <- unique(round(ticks$breaks))
    ticks$labels <- sprintf("%g", 10^ticks$breaks)
  } else if (!axis$joined) {
    ticks$breaks <- axis$positions
    is_moment <- isTRUE(axis$term$time$kind %in% c("date", "time"))
    ticks$labels <- sprintf("%g", ticks$breaks)
    if (is_moment) ticks$labels <- format_term_values(axis$term, ticks$breaks)
  }
  ticks
}

effect_scale <- function(axis, ticks, room) {
  crowded <- !axis$joined && length(ticks$labels) * max(nchar(ticks$labels)) > room
  ggplot2::scale_x_continuous(
    breaks = as.double(ticks$breaks), labels = ticks$labels,
    expand = if (is.null(axis$labels)) ggplot2::waiver() else ggplot2::expansion(0.05, 0.3),
    guide = ggplot2::guide_axis(angle = if (crowded) 45 else 0, check.overlap = TRUE)
  )
}
