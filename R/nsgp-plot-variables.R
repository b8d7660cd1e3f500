most_plotted_variables <- 30

plot_nsgp_variables <- function(fit, rows) {
  rows <- sort(rows %||% seq_len(nrow(front_table(fit))))
  used <- terms_used(fit, select_formulas(fit, rows))
  # Variables are listed as they enter the front.
  entering <- unique(unlist(used))
  title <- "Variables along the front"
  if (length(entering) == 0) {
    return(plot_without_variables(title))
  }
  shown <- rev(utils::head(entering, most_plotted_variables))
  uses <- data.frame(position = rep(seq_along(rows), lengths(used)), term = unlist(used))
  uses$formula <- ifelse(rows[uses$position] == fit$choice$row, "Chosen formula", "Other formulas")
  uses$variable <- factor(uses$term, shown)
  ticks <- if (length(rows) > 15) seq(5, length(rows), by = 5) else seq_along(rows)
  fills <- c(
    `Chosen formula` = legible_colours[["red"]], `Other formulas` = legible_colours[["sky"]]
  )
  nsgp_canvas(uses[uses$term %in% shown, ], ggplot2::aes(.data$position, .data$variable)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$formula), width = 0.85, height = 0.8) +
    ggplot2::scale_fill_manual(NULL, values = fills[unique(uses$formula)]) +
    ggplot2::scale_x_continuous(
      breaks = ticks, labels = rows[ticks], limits = c(0.5, length(rows) + 0.5),
      expand = c(0.01, 0), guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_y_discrete(
      labels = shorten_label(term_names(fit$blueprint$predictors[shown]), 30),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::labs(
      title = title, x = "Formula, simplest first", y = NULL,
      subtitle = paste0(
        sprintf("%d of %d variables are used", length(entering), length(fit$blueprint$predictors)),
        if (length(shown) < length(entering)) sprintf("; these are the first %d", length(shown))
      )
    ) +
    ggplot2::theme(panel.grid.major.x = ggplot2::element_blank())
}

plot_without_variables <- function(title) {
  nsgp_canvas(NULL) + ggplot2::labs(title = title, subtitle = "A constant formula uses no variable")
}
