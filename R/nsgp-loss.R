# Each family's loss on rows, as src/fit/loss.cpp computes it for the search.

# The engine measures each family on the scale of a variance.
as_reported_loss <- function(loss, family) {
  switch(family$name,
    quantile = sqrt(loss),
    robust = loss * exp(-2 * stats::dt(0, robust_freedom, log = TRUE) - log(2 * pi) - 1),
    loss
  )
}

# The losses of such an outcome round to zero, though their shares of a constant's loss do not.
is_too_small_to_square <- function(fit) {
  is_additive(fit$family) && fit$outcome_variance < 1e-280 && any(fit$candidates$error > 0)
}

robust_freedom <- 3

# Each row's part in the loss. For "robust" they differ from it by a constant, on a log scale.
row_losses <- function(family, observed, predicted, weights) {
  residuals <- observed - predicted
  switch(family$name,
    gaussian = residuals^2,
    quantile = residuals * (family$quantile - (residuals < 0)),
    relative = relative_deviances(predicted / observed),
    robust = {
      spread <- robust_freedom * robust_scale(residuals, weights)^2
      (robust_freedom + 1) * log1p(residuals^2 / spread)
    },
    stats_family(family)$dev.resids(observed, predicted, rep(1, length(observed)))
  )
}

# Below a hundredth of the outcome the deviance goes on as a parabola, as in src/fit/loss.cpp.
relative_deviances <- function(shares, least = 0.01) {
  ratios <- 1 / pmax(shares, least)
  shortfalls <- pmax(1 - shares / least, 0)
  2 * (ratios - 1 - log(ratios)) + shortfalls * (shortfalls + 2 * (1 / least - 1))
}

# The likeliest scale of Student's t.
robust_scale <- function(residuals, weights) {
  largest <- max(abs(residuals))
  if (!is.finite(largest) || largest == 0) {
    return(largest)
  }
  squares <- (residuals / largest)^2
  excess <- function(log_scale) {
    shares <- squares / (squares + robust_freedom * exp(2 * log_scale))
    (robust_freedom + 1) * stats::weighted.mean(shares, weights) - 1
  }
  if (excess(-100) <= 0) 0 else largest * exp(stats::uniroot(excess, c(-100, 1), tol = 1e-10)$root)
}

# The loss as front() reports it.
mean_loss <- function(family, observed, predicted, weights) {
  losses <- suppressWarnings(row_losses(family, observed, predicted, weights))
  loss <- stats::weighted.mean(losses, weights)
  if (family$name != "robust") {
    return(loss)
  }
  as_reported_loss(robust_scale(observed - predicted, weights)^2 * exp(loss), family)
}

loss_name <- function(family, short = FALSE) {
  names <- switch(family$name,
    gaussian = c("Mean squared error", "MSE"),
    quantile = c("Mean check loss", "loss"),
    robust = c("Robust loss", "loss"),
    c("Mean deviance", "loss")
  )
  names[1 + short]
}
