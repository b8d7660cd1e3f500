# Forgetting, and telling when streaming has outgrown a model's rules.

# Takes the share `forget` off the weight of everything learnt so far.
with_faded_rows <- function(fit, forget, call) {
  fit <- open_aweml_fully(fit, "x", call)
  kept <- 1 - forget
  fit <- with_changed_stats(fit, function(stats) scaled_stats(stats, kept, fit), call)
  if (!is.null(fit$level_weights)) fit$level_weights <- lapply(fit$level_weights, `*`, kept)
  fit$freshness[["left"]] <- fit$freshness[["left"]] * kept
  if (!is.null(fit$data)) {
    weights <- (fit$weights %||% rep(1, nrow(fit$data))) * kept
    # Rows this faint are below the rounding of the counts.
    rows <- which(weights > 1e-18 * max(weights))
    fit <- with_kept_rows(fit, some_kept_rows(fit, rows, weights))
  }
  fit
}

# Why the rules no longer suit the rows, or NULL.
refit_reason <- function(fit) {
  total <- aweml_total(fit)
  if (total > 2 * fit$freshness[["left"]] * (1 + 1e-9)) {
    "most of its rows came after its rules were chosen"
  } else if (total < fit$freshness[["fitted"]] / 2) {
    "it has lost most of the rows that its rules were chosen on"
  }
}

notify_refit_due <- function(reason) {
  notify(c("This model is due for {.fn refit}: {reason}."), "refit_due")
}

# A batch is new to the model, so its error is a fair test.
notify_if_drifted <- function(fit, batch, run, call) {
  usual <- fit$assessment$error
  if (is.null(usual) || length(batch$y) < 30) {
    return(invisible())
  }
  rows <- evenly(seq_along(batch$y), 500)
  predicted <- aweml_predictions(fit, take_rows(batch$x, rows), run, call)
  squares <- rowSums(aweml_misses(predicted, batch$y[rows])^2)
  least <- mean(squares) - 3 * stats::sd(squares) / sqrt(length(rows))
  if (least > 1.25 * usual) {
    notify_refit_due(sprintf(
      "its squared error on the new rows is %.3g, against %.3g when it was fitted",
      mean(squares), usual
    ))
  }
}
