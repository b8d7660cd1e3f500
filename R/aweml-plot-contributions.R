# Contributions, drawn for one row as a waterfall and for many as effects.

plot_waterfall <- function(parts, top) {
  steps <- do.call(rbind, lapply(parts, function(part) {
    steps <- contribution_steps(part, top)
    end <- part$prediction[1]
    steps <- rbind(steps, list("(prediction)", end, end, format_like(end, part)))
    steps$from[1] <- steps$to[1]
    steps$is_end <- seq_len(nrow(steps)) %in% c(1, nrow(steps))
    cbind(steps, panel = explanation_heading(part), last = seq_len(nrow(steps)) == nrow(steps))
  }))
  steps$panel <- factor(steps$panel, unique(steps$panel))
  steps$place <- -seq_len(nrow(steps))
  colours <- c(raises = legible_colours[["blue"]], lowers = legible_colours[["orange"]])
  steps$way <- factor(ifelse(steps$to >= steps$from, "raises", "lowers"), names(colours))
  ggplot2::ggplot(steps, ggplot2::aes(y = .data$place)) +
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$from, xmax = .data$to, ymin = .data$place - 0.35, ymax = .data$place + 0.35,
      fill = .data$way
    ), steps[!steps$is_end, ]) +
    ggplot2::geom_segment(
      ggplot2::aes(x = .data$to, xend = .data$to, yend = .data$place - 1), steps[!steps$last, ],
      colour = legible_colours[["grey"]], linewidth = 0.3
    ) +
    ggplot2::geom_point(ggplot2::aes(.data$to), steps[steps$is_end, ], size = 2.5) +
    ggplot2::geom_text(
      ggplot2::aes(pmax(.data$from, .data$to), label = paste0("  ", .data$note)),
      hjust = 0, size = 3
    ) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    ggplot2::scale_x_continuous(
      NULL,
      labels = format_tick, expand = ggplot2::expansion(c(0.05, 0.15))
    ) +
    ggplot2::scale_y_continuous(
      NULL, steps$place,
      labels = steps$label, expand = ggplot2::expansion(add = 0.45)
    ) +
    ggplot2::scale_fill_manual(NULL, values = colours) +
    theme_legible() +
    ggplot2::theme(
      panel.grid.major.y = ggplot2::element_blank(),
      plot.margin = ggplot2::margin(5.5, 20, 5.5, 5.5)
    )
}

plot_aweml_effects <- function(fit, data, top, call = caller_env()) {
  run <- aweml_run(NULL, "Explaining", call)
  data <- data_or_kept(data, fit$data, call = call)
  shown <- utils::head(features_by_importance(fit, data, run, call), top)
  if (length(shown) == 0) fail("No rule of this model uses a feature.", "argument", call)
  x <- read_aweml_features(fit, data, arg = "data", call = call)
  # Panels share one scale, on which each has its own stretch, so that each can have its own labels.
  axes <- Map(contribution_axis, x[shown], aweml_terms(fit)[shown], 2 * seq_along(shown))
  classes <- aweml_classes(fit)
  drawn <- max(length(classes), 1L)
  if (drawn > 2) drawn <- sort(utils::head(order(-aweml_root(fit)), 7))
  gather <- function(part) unlist(lapply(axes, `[[`, part), use.names = FALSE)
  points <- do.call(rbind, lapply(drawn, function(k) {
    data.frame(
      class = k, panel = rep(seq_along(shown), each = nrow(x)),
      at = gather("at"), group = gather("group"), joined = gather("joined"),
      moved = as.vector(contribution_matrix(fit, x, k, run, call)[, shown])
    )
  }))
  points$class <- factor(points$class, drawn, quote_level(classes[drawn] %||% "outcome"))
  points$panel <- factor(points$panel, seq_along(shown), vapply(axes, `[[`, "", "title"))
  means <- stats::aggregate(cbind(at, moved) ~ class + panel + group + joined, points, mean)
  subject <- sprintf("P(%s)", if (length(drawn) > 1) "class" else levels(points$class))
  if (is.null(classes)) subject <- fit$blueprint$outcome$name
  ggplot2::ggplot(means, ggplot2::aes(.data$at, .data$moved, colour = .data$class)) +
    ggplot2::geom_hline(yintercept = 0, colour = legible_colours[["grey"]]) +
    ggplot2::geom_point(data = points, size = 0.6, alpha = min(0.4, 150 / nrow(x))) +
    ggplot2::geom_line(data = means[means$joined, ], linewidth = 0.8) +
    ggplot2::geom_point(
      data = means[!means$joined, ], shape = 21, fill = "white", size = 2, stroke = 1
    ) +
    ggplot2::facet_wrap("panel", scales = "free_x") +
    ggplot2::scale_x_continuous(
      NULL, gather("breaks"),
      labels = gather("labels"), expand = ggplot2::expansion(add = 0.08),
      guide = ggplot2::guide_axis(angle = if (any(vapply(axes, `[[`, NA, "crowded"))) 40 else 0)
    ) +
    ggplot2::scale_y_continuous(paste("Contribution to", subject), labels = format_tick) +
    ggplot2::scale_colour_manual(
      "Class",
      values = unname(legible_colours), guide = if (length(drawn) > 1) "legend" else "none"
    ) +
    ggplot2::labs(title = "How each feature moves the prediction") +
    theme_legible()
}

# Where each value is drawn, from `start` to one more: `at`, the `group` that it is averaged in, and
# whether that is `joined` to its neighbours. Then the axis's `breaks`, `labels` and `title`.
contribution_axis <- function(values, term, start) {
  missing <- is.na(values)
  has_levels <- is.factor(values) || all(missing)
  axis <- if (has_levels) level_axis(factor(values), term) else value_axis(values, term)
  if (any(missing)) {
    axis[c("at", "breaks")] <- lapply(axis[c("at", "breaks")], `*`, 0.8)
    axis$at[missing] <- 1
    axis$group[missing] <- 0L
    axis$breaks <- c(axis$breaks, 1)
    axis$labels <- c(axis$labels, "NA")
  }
  axis[c("at", "breaks")] <- lapply(axis[c("at", "breaks")], `+`, start)
  c(axis, list(joined = !missing & !is.factor(values), crowded = sum(nchar(axis$labels) + 1) > 28))
}

level_axis <- function(values, term, most = 8) {
  shown <- sort(utils::head(order(-tabulate(values, nlevels(values))), most))
  labels <- c(strtrim(levels(values)[shown], 14), if (nlevels(values) > most) "(others)")
  group <- match(as.integer(values), shown, length(labels))
  breaks <- (seq_along(labels) - 0.5) / length(labels)
  list(at = breaks[group], group = group, breaks = breaks, labels = labels, title = term$name)
}

# The few values far beyond the others are drawn at the edge.
value_axis <- function(values, term) {
  bulk <- stats::quantile(values, c(0.01, 0.99), na.rm = TRUE, names = FALSE)
  ends <- range(values, na.rm = TRUE)
  margin <- diff(bulk) / 2
  if (margin > 0) ends <- pmin(pmax(ends, bulk[1] - margin), bulk[2] + margin)
  place <- function(x) (x - ends[1]) / if (ends[2] > ends[1]) diff(ends) else 1
  axis <- term_axis(term, ends)
  inside <- axis$breaks >= ends[1] & axis$breaks <= ends[2]
  groups <- min(25, max(4, sqrt(length(values))))
  list(
    at = pmin(pmax(place(values), 0), 1),
    group = as.integer(ceiling(rank(values, "keep") / length(values) * groups)),
    breaks = place(axis$breaks[inside]), labels = axis$labels[inside], title = axis$title
  )
}
