#' Plot a model of interpretability
#'
#' @param object,x A model from [fit_phi()].
#' @param type One of:
#'
#' * `"coefficients"`: each slope over the leave-one-out fits (the paper's figure 3b).
#' * `"labels"`: the spread of the samples' labels, and their weights (figure 3a).
#' * `"expertise"`: who answered (figure 2). It needs samples made by [survey_samples()].
#' * `"held_out"`: each sample's label against its prediction when held out.
#' @param ... `plot()` passes `type` on; otherwise it must be empty.
#' @return A ggplot. `plot()` draws it and returns it invisibly.
#' @examples
#' set.seed(1)
#' model <- fit_phi(survey_samples(), solver = "sgd")
#' plot(model)
#' plot(model, type = "expertise")
#' @export
autoplot.legible_phi <- function(object,
                                 type = c("coefficients", "labels", "expertise", "held_out"), ...) {
  local_default_numbers()
  rlang::check_dots_empty()
  check_phi_model(object)
  type <- check_choice(type, c("coefficients", "labels", "expertise", "held_out"))
  picture <- switch(type,
    coefficients = plot_phi_coefficients(object),
    labels = plot_phi_labels(object),
    expertise = plot_phi_expertise(object),
    held_out = plot_phi_held_out(object)
  )
  picture + theme_legible()
}

#' @rdname autoplot.legible_phi
#' @export
plot.legible_phi <- function(x, ...) draw_autoplot(x, ...)

plot_phi_coefficients <- function(model) {
  slopes <- utils::stack(model$folds[survey_features])
  slopes$feature <- factor(slopes$ind, rev(survey_features))
  ggplot2::ggplot(slopes, ggplot2::aes(.data$values, .data$feature)) +
    ggplot2::geom_vline(xintercept = 0, colour = legible_colours[["grey"]]) +
    ggplot2::geom_boxplot(colour = legible_colours[["blue"]], width = 0.5, outlier.size = 1) +
    ggplot2::labs(
      title = "What makes a formula hard to read",
      subtitle = sprintf("Slopes of the %d leave-one-out fits", nrow(model$folds)),
      x = "Change in phi for one more (points)", y = NULL
    )
}

plot_phi_labels <- function(model) {
  panels <- factor(c("Samples", "Weight"))
  samples <- data.frame(phi = round(100 * model$samples$phi), weight = model$samples$weight)
  ggplot2::ggplot(mapping = ggplot2::aes(.data$phi)) +
    ggplot2::geom_histogram(
      data = cbind(samples, panel = panels[1]), binwidth = 10, boundary = 5, closed = "left",
      fill = legible_colours[["blue"]], colour = "white"
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$weight),
      data = cbind(samples, panel = panels[2]), colour = legible_colours[["red"]]
    ) +
    ggplot2::facet_wrap(ggplot2::vars(.data$panel), ncol = 1, scales = "free_y") +
    ggplot2::labs(title = "The samples' labels and weights", x = "Phi (points)", y = NULL)
}

plot_phi_expertise <- function(model, call = caller_env()) {
  counts <- model$expertise
  if (is.null(counts)) {
    fail(c(
      "This model holds no counts of expertise.",
      i = "Fit it to answers that record expertise, or to {.fn survey_samples} of them."
    ), call = call)
  }
  wording <- expertise_wording()
  wording <- wording[match(paste(counts$topic, counts$level), wording$key), ]
  counts$heading <- factor(wording$heading, unique(wording$heading))
  counts$label <- factor(wording$label, rev(unique(wording$label)))
  ggplot2::ggplot(counts, ggplot2::aes(.data$respondents, .data$label)) +
    ggplot2::geom_col(fill = legible_colours[["blue"]], width = 0.7) +
    ggplot2::geom_text(ggplot2::aes(label = .data$respondents), hjust = -0.25, size = 3) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(mult = c(0, 0.2))) +
    ggplot2::facet_wrap(ggplot2::vars(.data$heading), scales = "free_y") +
    ggplot2::labs(title = "Who answered", x = "Respondents", y = NULL)
}

plot_phi_held_out <- function(model) {
  ggplot2::ggplot(augment(model), ggplot2::aes(.data$.held_out, .data$phi)) +
    ggplot2::geom_abline(colour = legible_colours[["grey"]]) +
    ggplot2::geom_point(colour = legible_colours[["blue"]]) +
    ggplot2::labs(
      title = "Labels against held-out predictions",
      x = "Predicted phi (points)", y = "Observed phi (points)"
    )
}
