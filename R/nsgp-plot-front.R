# The front: each formula's error against its objective.

# The share of the panel's width that is left to the formulas.
formula_column_share <- 0.56

plot_nsgp_front <- function(fit, labelled) {
  members <- front_table(fit)
  by_size <- fit$objective$name == "size"
  members$objective <- if (by_size) members$size else members$phi
  axis <- error_axis(fit, members$train_loss, members$validation_loss)
  points <- front_points(members, axis, fit)
  labelled <- labelled %||% rows_by_interest(fit, members)
  labels <- points[labelled, ]
  if (has_class_formulas(fit$family)) members$label <- class_term_labels(fit, members)
  labels$label <- paste0(labelled, ": ", members$label[labelled])

  nsgp_canvas(points, ggplot2::aes(.data$objective, .data$error)) +
    formula_label_layer(labels, formula_column_share) +
    front_layers(points) +
    objective_scale(members$objective, by_size) +
    axis$scale +
    ggplot2::labs(
      title = outcome_label(fit, "Formulas for"),
      subtitle = paste0(
        sprintf("Formula %d of %d is chosen (ringed)", fit$choice$row, nrow(members)),
        if (!all(points$joined)) ". Pale points are the best of their size.",
        if (any(points$beyond)) "\nTriangles are errors that are off the scale or undefined"
      ),
      x = if (by_size) "Size (nodes)" else "Interpretability (phi)", y = loss_name(fit$family)
    ) +
    ggplot2::theme(axis.title.x = ggplot2::element_text(hjust = 0.1))
}

# The chosen formula comes first. Those that fit noise gain much, but have long descriptions.
rows_by_interest <- function(fit, members) {
  pick <- if (is_described(fit, members)) rival_rows else notable_rows
  printed <- if (is_described(fit, members)) rival_rows(members, NULL)
  unique(c(fit$choice$row, printed, unlist(lapply(1:10, pick, members = members))))
}

# The training errors in the order of the front, and then the validation errors.
# Only those on the objective's own front are `joined`; the others are the best of their size.
front_points <- function(members, axis, fit) {
  validated <- has_validation(fit)
  unseen <- if (has_validation_rows(fit)) "Validation" else "Unseen (estimated)"
  errors <- c(members$train_loss, if (validated) members$validation_loss)
  errors[is.na(errors)] <- Inf
  data.frame(
    objective = members$objective, chosen = members$chosen,
    joined = seq_len(nrow(members)) %in% strict_front(members$train_loss, members$complexity),
    set = rep(c("Training", if (validated) unseen), each = nrow(members)),
    error = axis$place(errors), beyond = errors > axis$top
  )
}

front_layers <- function(points) {
  by_set <- ggplot2::aes(colour = .data$set)
  path <- points[points$joined, ]
  dots <- points[!points$beyond, ]
  alpha <- ifelse(dots$joined | dots$chosen, 1, 0.4)
  list(
    if (anyDuplicated(path$set)) ggplot2::geom_path(by_set, path, linewidth = 0.4),
    ggplot2::geom_point(by_set, dots, size = 1.5, alpha = alpha),
    ggplot2::geom_point(by_set, points[points$beyond, ], shape = 17, size = 2, show.legend = FALSE),
    ggplot2::geom_point(data = points[points$chosen, ], shape = 1, size = 4, stroke = 0.8),
    row_set_scale(points$set)
  )
}

# Simple formulas are on the left for either objective, and the axis ends before the labels.
objective_scale <- function(values, by_size) {
  limits <- range(values) + c(-1, 1) * (diff(range(values)) == 0)
  breaks <- if (by_size) whole_number_breaks(limits) else pretty(limits, 4)
  margin <- 0.06
  column <- (1 + 2 * margin) * formula_column_share / (1 - formula_column_share)
  scale <- if (by_size) ggplot2::scale_x_continuous else ggplot2::scale_x_reverse
  scale(
    limits = if (by_size) limits else rev(limits),
    breaks = breaks[abs(breaks - mean(limits)) <= diff(limits) * (0.5 + margin)],
    labels = plain_numbers, expand = ggplot2::expansion(c(margin, margin + column)),
    guide = ggplot2::guide_axis(check.overlap = TRUE)
  )
}
