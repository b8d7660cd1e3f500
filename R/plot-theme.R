# The package's one look. Colours are from the Okabe-Ito palette, which is colour-blind safe.

legible_colours <- c(
  blue = "#0072B2", orange = "#E69F00", green = "#009E73", red = "#D55E00",
  sky = "#56B4E9", purple = "#CC79A7", yellow = "#F0E442", grey = "#777777"
)

# Adding this to a plot also makes it a `legible_plot`.
theme_legible <- function() structure(list(), class = "legible_look")

#' @exportS3Method ggplot2::ggplot_add
ggplot_add.legible_look <- function(object, plot, ...) { # nolint: object_name_linter.
  plot <- plot + ggplot2::theme_minimal(base_size = 11) +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      plot.background = ggplot2::element_rect(fill = "white", colour = NA),
      plot.title = ggplot2::element_text(face = "bold"),
      plot.title.position = "plot",
      strip.text = ggplot2::element_text(face = "bold"),
      legend.position = "bottom"
    )
  class(plot) <- union("legible_plot", class(plot))
  plot
}

# grid compares numbers as text, and so cannot draw a legend under a negative `scipen`.
#' @export
print.legible_plot <- function(x, ...) {
  local_default_numbers()
  NextMethod()
}

#' @export
plot.legible_plot <- function(x, ...) print(x, ...)

# The body of every plot() method: it draws what autoplot() returns.
draw_autoplot <- function(x, ...) {
  local_default_numbers()
  picture <- autoplot(x, ...)
  print(picture)
  invisible(picture)
}
