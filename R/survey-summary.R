# How well a model of phi fits, as tables and as text.

#' @rdname legible_phi
#' @export
tidy.legible_phi <- function(x, conf.int = FALSE, conf.level = 0.95, # nolint: object_name_linter.
                             resamples = 200, ...) {
  rlang::check_dots_empty()
  estimate <- coef(x)
  folds <- x$folds[names(estimate)]
  table <- data.frame(
    term = names(estimate), estimate,
    fold_min = vapply(folds, min, 1), fold_max = vapply(folds, max, 1)
  )
  if (check_flag(conf.int)) {
    table[c("conf.low", "conf.high")] <- confint(x, level = conf.level, resamples = resamples)
  }
  without_row_names(table)
}

#' @rdname legible_phi
#' @export
glance.legible_phi <- function(x, ...) {
  rlang::check_dots_empty()
  check_phi_model(x)
  label <- 100 * round_label(x$samples$phi)
  weight <- x$samples$weight
  residuals <- label - fold_predictions(x)
  held_out <- diag(residuals)
  r_squared <- function(residual) {
    1 - stats::weighted.mean(residual^2, weight) / weighted_label_variance(label, weight)
  }
  paper <- paper_r_squared(residuals, label, weight)
  data.frame(
    solver = x$solver, weighting = x$weighting,
    r_squared = r_squared(label - predict(x)), r_squared_held_out = r_squared(held_out),
    paper_r_squared = paper[["training"]], paper_r_squared_held_out = paper[["held_out"]],
    mae_held_out = stats::weighted.mean(abs(held_out), weight), nobs = length(label)
  )
}

#' @rdname legible_phi
#' @export
augment.legible_phi <- function(x, ...) {
  rlang::check_dots_empty()
  samples <- check_phi_model(x)$samples
  samples$phi <- 100 * samples$phi
  cbind(samples, .fitted = fitted(x), .resid = residuals(x), .held_out = diag(fold_predictions(x)))
}

# Samples by folds, so the diagonal is each sample's prediction when held out.
fold_predictions <- function(model) {
  unname(phi_design(model$samples) %*% t(model$folds[names(model$coefficients)]))
}

weighted_label_variance <- function(label, weight) {
  stats::weighted.mean((label - stats::weighted.mean(label, weight))^2, weight)
}

paper_r_squared <- function(residuals, label, weight) {
  means <- rowMeans(vapply(seq_along(label), function(fold) {
    c(
      training = mean((weight[-fold] * residuals[-fold, fold])^2),
      held_out = mean((weight[-fold] * residuals[fold, fold])^2),
      variance = weighted_label_variance(label[-fold], weight[-fold])
    )
  }, numeric(3)))
  1 - means[c("training", "held_out")] / means[["variance"]]
}

#' @rdname legible_phi
#' @method summary legible_phi
#' @export
summary.legible_phi <- function(object, ...) {
  rlang::check_dots_empty()
  structure(list(
    coefficients = tidy(object), measures = glance(object),
    respondents = length(unique(object$scores$respondent))
  ), class = "summary.legible_phi")
}

#' @method print legible_phi
#' @export
print.legible_phi <- function(x, ...) {
  local_default_numbers()
  measures <- glance(x)
  writeLines(c(
    phi_heading(measures),
    paste0("  ", phi_equation(coef(x))),
    sprintf(
      "Held out: R2 %.2f, mean absolute error %.1f points",
      measures$r_squared_held_out, measures$mae_held_out
    ),
    phi_growth_note(coef(x))
  ))
  invisible(x)
}

#' @method print summary.legible_phi
#' @export
print.summary.legible_phi <- function(x, ...) {
  local_default_numbers()
  measures <- x$measures
  writeLines(c(phi_heading(measures), "", "Coefficients, and their range over the folds:"))
  print(round(data.frame(x$coefficients[-1], row.names = x$coefficients$term), 3))
  writeLines(c(
    "",
    sprintf("%-22s %8s %8s", "Weighted R2", "training", "held out"),
    sprintf(
      "%-22s %8.3f %8.3f", c("  usual definition", "  paper's definition"),
      c(measures$r_squared, measures$paper_r_squared),
      c(measures$r_squared_held_out, measures$paper_r_squared_held_out)
    ),
    sprintf("Weighted mean absolute error, held out: %.1f points", measures$mae_held_out),
    phi_growth_note(stats::setNames(x$coefficients$estimate, x$coefficients$term)),
    if (x$respondents > 0) {
      sprintf("confint() gives intervals by resampling the %d respondents.", x$respondents)
    }
  ))
  invisible(x)
}

phi_heading <- function(measures) {
  sprintf(
    "A model of phi, fitted by %s to %d samples with %s weights",
    measures$solver, measures$nobs, measures$weighting
  )
}

phi_equation <- function(coefficients) {
  slopes <- coefficients[-1]
  terms <- sprintf("%s %.2f %s", ifelse(slopes > 0, "+", "-"), abs(slopes), names(slopes))
  paste(c(sprintf("phi = %.1f", coefficients[[1]]), terms), collapse = " ")
}

phi_growth_note <- function(coefficients) {
  rising <- names(which(coefficients[-1] > 0))
  if (length(rising) > 0) {
    sprintf("Phi rises with %s; solver = \"glmnet\" rules that out.", toString(rising))
  }
}
