# The lowest training loss after each generation.

plot_nsgp_history <- function(fit) {
  history <- fit$history[is.finite(fit$history$train_loss), ]
  if (nrow(history) == 0) {
    history <- data.frame(generation = 0, evaluations = 0, train_loss = min(front(fit)$train_loss))
  }
  # The search itself does not tell smaller errors apart.
  axis <- error_axis(fit, history$train_loss, rounding = 2e-12)
  history$error <- axis$place(history$train_loss)
  last <- nrow(history)
  steps <- history[c(TRUE, diff(history$error) != 0) | seq_len(last) == last, ]
  blue <- legible_colours[["blue"]]
  nsgp_canvas(steps, ggplot2::aes(.data$generation, .data$error)) +
    list(if (last > 1) ggplot2::geom_step(colour = blue, linewidth = 0.7)) +
    ggplot2::geom_point(data = history[last, ], colour = blue) +
    ggplot2::scale_x_continuous(breaks = whole_number_breaks, labels = format_count) +
    axis$scale +
    ggplot2::labs(
      title = "Progress of the search",
      subtitle = sprintf(
        "%s formulas evaluated. Reason for ending: %s",
        format_count(history$evaluations[last]), fit$ending
      ),
      x = "Generation", y = sprintf("Lowest training %s", loss_name(fit$family, short = TRUE))
    )
}
