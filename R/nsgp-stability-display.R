#' @rdname stability
#' @export
print.nsgp_stability <- function(x, n = 5, ...) {
  check_stability(x)
  n <- check_number(n, min = 1, finite = FALSE)
  lines_for <- function(table, noun) {
    shown <- commonest(table, n)
    room <- max(30, cli::console_width() - 10)
    texts <- vapply(shown[[1]], function(text) {
      paste(wrap_formula(text, room), collapse = paste0("\n", strrep(" ", 10)))
    }, "")
    left <- sum(table$count > 0 | table$chosen) - nrow(shown)
    c(
      sprintf("%s %3.0f%%  %s", ifelse(shown$chosen, "*", " "), 100 * shown$share, texts),
      if (nrow(shown) == 0) "  none",
      if (left > 0) sprintf("  ... and %d more: see $%s", left, noun)
    )
  }
  writeLines(c(
    describe_repeats(x), "", "Shapes of the chosen formula:", lines_for(x$shapes, "shapes"), "",
    "Its variables:", lines_for(x$variables, "variables"), "", "* In the fit to all the rows"
  ))
  invisible(x)
}

#' @rdname stability
#' @export
autoplot.nsgp_stability <- function(object, n = 8, ...) {
  rlang::check_dots_empty()
  check_stability(object)
  n <- check_number(n, min = 1, finite = FALSE)
  bars <- do.call(rbind, Map(function(table, kind) {
    shown <- commonest(table, n)
    data.frame(kind = rep(kind, nrow(shown)), label = shown[[1]], shown[c("share", "chosen")])
  }, unname(object[c("shapes", "variables")]), c("Shapes", "Variables")))
  labels <- vapply(shorten_label(bars$label, 110), function(text) {
    paste(wrap_formula(text, 42), collapse = "\n")
  }, "", USE.NAMES = FALSE)
  # Shortened labels may be equal, so a bar is known by its position.
  bars$position <- factor(seq_len(nrow(bars)), rev(seq_len(nrow(bars))))
  fills <- c(
    `In the fit to all the rows` = legible_colours[["red"]], Others = legible_colours[["sky"]]
  )
  bars$source <- names(fills)[2 - bars$chosen]
  nsgp_canvas(bars, ggplot2::aes(.data$share, .data$position, fill = .data$source)) +
    ggplot2::geom_col(width = 0.7, orientation = "y") +
    ggplot2::facet_grid(rows = ggplot2::vars(.data$kind), scales = "free_y", space = "free_y") +
    ggplot2::scale_fill_manual(NULL, values = fills) +
    ggplot2::scale_x_continuous(limits = 0:1, labels = function(x) sprintf("%.0f%%", 100 * x)) +
    ggplot2::scale_y_discrete(labels = function(position) labels[as.integer(position)]) +
    ggplot2::labs(
      title = "What returns on resampled rows", subtitle = describe_repeats(object),
      x = "Share of the searches", y = NULL
    ) +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

#' @rdname stability
#' @export
plot.nsgp_stability <- function(x, ...) draw_autoplot(x, ...)

check_stability <- function(x, call = caller_env()) {
  check_format_version(x[["format_version"]], 1, "result", call)
}

# The `n` commonest rows that returned at all, and those of the fit's own formula.
commonest <- function(table, n) {
  table[(seq_len(nrow(table)) <= n & table$count > 0) | table$chosen, ]
}

describe_repeats <- function(x) {
  sprintf(
    "%s searches for %s, each on %s of the %s training rows", format_count(nrow(x$runs)), x$outcome,
    format_count(x$n_rows[["each"]]), format_count(x$n_rows[["all"]])
  )
}
