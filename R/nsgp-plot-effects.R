# Partial dependence on each column that a formula reads.

plot_nsgp_effects <- function(fit, rows, data, call = caller_env()) {
  formulas <- select_formulas(fit, rows)
  terms <- formula_predictors(fit, formulas, call)
  title <- "The effect of each variable"
  if (length(terms) == 0) {
    return(plot_without_variables(title))
  }
  data <- effect_rows(terms, rows_with_sets(fit, data, call), call)
  axes <- lapply(stats::setNames(nm = term_columns(terms)), effect_axis, terms, formulas, data$all)
  effects <- do.call(rbind, lapply(axes, column_effect, formulas, data))
  effects$variable <- factor(effects$variable, names(axes))
  effects <- effects[!is.na(effects$mean), ]

  nsgp_canvas(effects, ggplot2::aes(.data$value, .data$mean, colour = .data$formula)) +
    effect_layers(effects, spread = length(rows) == 1) +
    effect_colour_scale(length(rows)) +
    facet_own_axes(axes) +
    ggplot2::guides(y = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::labs(
      title = title, subtitle = formula_subtitle(fit, rows), x = NULL,
      y = outcome_label(fit, "Predicted"),
      caption = paste0("The mean over rows", if (length(rows) == 1) ", and their middle 80%")
    ) +
    ggplot2::theme(panel.spacing.x = ggplot2::unit(1, "lines"))
}

# `all` the complete rows, and the `sample` of them to average over, with its `weight`.
effect_rows <- function(terms, given, call) {
  values <- read_predictors(terms, given$data, arg = "data", call = call)
  complete <- which(stats::complete.cases(values))
  if (length(complete) == 0) fail("{.arg data} has no complete row.", call = call)
  columns <- given$data[term_columns(terms)]
  sampled <- evenly_spaced(complete, 200)
  list(
    all = take_rows(columns, complete), sample = take_rows(columns, sampled),
    weight = given$weight[sampled]
  )
}

evenly_spaced <- function(values, n) {
  values[round(seq(1, length(values), length.out = min(n, length(values))))]
}

# The `values` that a column takes and their `positions` on its axis. Categories have `labels`.
effect_axis <- function(column, terms, formulas, data) {
  seen <- sort(unique(data[[column]]))
  terms <- Filter(function(term) column %in% term$columns, terms)
  values <- evenly_spaced(seen, 101)
  if (is.numeric(seen)) {
    joined <- length(seen) > 5
    # Under a term such as factor(cyl), only the values that were seen mean anything.
    if (joined && all(vapply(terms, `[[`, "", "type") != "factor")) {
      values <- seq(min(seen), max(seen), length.out = 101)
    }
    return(list(column = column, values = values, positions = values, joined = joined))
  }
  if (inherits(seen, c("Date", "POSIXct"))) {
    return(list(column = column, values = values, positions = values, joined = length(seen) > 1))
  }
  labels <- as.character(values)
  if (length(seen) > 6 && !any(vapply(terms, is_computed, NA))) {
    # Levels that no formula names all have the same effect.
    quoted <- encodeString(as.character(seen), quote = "\"")
    named <- vapply(quoted, function(level) any(grepl(level, formulas, fixed = TRUE)), NA)
    values <- c(seen[named], utils::head(seen[!named], 1))
    labels <- c(as.character(seen[named]), if (!all(named)) "(others)")
  }
  list(
    column = column, values = values, positions = seq_along(values), joined = FALSE,
    labels = shorten_label(labels, 16)
  )
}

column_effect <- function(axis, formulas, data) {
  n <- nrow(data$sample)
  columns <- lapply(data$sample, rep, times = length(axis$values))
  columns[[axis$column]] <- rep(axis$values, each = n)
  do.call(rbind, lapply(names(formulas), function(row) {
    predicted <- evaluate_text(formulas[[row]], as_doubles(columns))
    predicted <- matrix(replace(predicted, !is.finite(predicted), NA), n, length(axis$values))
    band <- apply(predicted, 2, stats::quantile, c(0.1, 0.9), na.rm = TRUE, names = FALSE)
    data.frame(
      variable = axis$column, formula = factor(row, names(formulas)), joined = axis$joined,
      value = as.double(axis$positions), low = band[1, ], high = band[2, ],
      mean = apply(predicted, 2, stats::weighted.mean, data$weight, na.rm = TRUE)
    )
  }))
}

effect_layers <- function(effects, spread) {
  curves <- effects[effects$joined, ]
  points <- effects[!effects$joined, ]
  band <- ggplot2::aes(ymin = .data$low, ymax = .data$high)
  blue <- legible_colours[["blue"]]
  c(
    if (nrow(curves) > 0) {
      list(
        if (spread) ggplot2::geom_ribbon(band, curves, colour = NA, fill = blue, alpha = 0.18),
        ggplot2::geom_line(data = curves, linewidth = 0.8)
      )
    },
    if (nrow(points) > 0) {
      list(
        if (spread) ggplot2::geom_linerange(band, points, linewidth = 3, alpha = 0.18),
        ggplot2::geom_point(data = points, size = 2.2, alpha = if (spread) 1 else 0.7)
      )
    }
  )
}

effect_colour_scale <- function(n) {
  if (n > length(legible_colours)) {
    return(ggplot2::scale_colour_viridis_d("Formula"))
  }
  guide <- if (n == 1) "none" else "legend"
  ggplot2::scale_colour_manual("Formula", values = unname(legible_colours), guide = guide)
}

# A panel for each column. ggplot2 gives all panels one kind of axis, but these mix numbers and
# categories, so each panel gets a scale of its own.
facet_own_axes <- function(axes) {
  room <- 66 %/% max(grDevices::n2mfrow(length(axes)))
  labeller <- ggplot2::as_labeller(function(name) shorten_label(name, max(room, 8)))
  facet <- ggplot2::facet_wrap("variable", scales = "free_x", labeller = labeller)
  own_scales <- function(layout, x_scale = NULL, y_scale = NULL, params) {
    scales <- facet$init_scales(layout, x_scale, y_scale, params)
    if (!is.null(x_scale)) {
      panels <- unname(axes[match(layout$variable, names(axes))])
      scales$x <- lapply(panels, effect_scale, room)
    }
    scales
  }
  ggplot2::ggproto(NULL, facet, init_scales = own_scales)
}

# `room` is about how many characters fit across a panel.
effect_scale <- function(axis, room) {
  ticks <- if (axis$joined) pretty(axis$positions, if (room > 20) 4 else 2) else axis$positions
  labels <- axis$labels %||% format(ticks, trim = TRUE)
  crowded <- !axis$joined && length(labels) * max(nchar(labels)) > room
  ggplot2::scale_x_continuous(
    breaks = as.double(ticks), labels = labels,
    expand = if (axis$joined) ggplot2::waiver() else ggplot2::expansion(0.05, 0.5),
    guide = ggplot2::guide_axis(angle = if (crowded) 45 else 0, check.overlap = TRUE)
  )
}
