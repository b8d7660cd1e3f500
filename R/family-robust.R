# Student's t, for data with some wild values. family_spec() describes the fields.

robust_freedom <- 3
robust_peak <- stats::dt(0, robust_freedom, log = TRUE)

robust_spec <- function(family) {
  # The variance of the normal distribution that has the same likelihood.
  reported <- function(loss) loss * exp(-2 * robust_peak - log(2 * pi) - 1)
  misses <- function(rows) robust_misses(rows$y - rows$predicted, rows$weights)
  list(
    words = "robust error", loss_names = c("Robust loss", "loss"), is_additive = TRUE,
    is_robust = TRUE,
    scatter = function(found) sprintf("Residual scale %.4g", found$sigma),
    reported = reported, likelihood = robust_likelihood, loss_slope = function(loss) 1,
    deviances = function(y, predicted, found) {
      -2 * (stats::dt((y - predicted) / found$sigma, robust_freedom, log = TRUE) - robust_peak)
    },
    # These differ from the loss by a constant, on a log scale.
    losses = function(y, predicted, weights) robust_misses(y - predicted, weights)$losses,
    mean_loss = function(loss, residuals, weights) {
      sigma <- robust_misses(residuals, weights)$sigma
      if (isTRUE(sigma == 0)) 0 else reported(sigma^2 * exp(loss))
    },
    newton = function(rows, rank) {
      own <- misses(rows)
      mean_of <- function(values) stats::weighted.mean(values, rows$weights)
      list(
        residuals = (rows$y - rows$predicted) * own$damping / mean_of(own$curvatures),
        curvatures = (robust_freedom + 1) * own$curvatures * reported(exp(mean_of(own$losses)))
      )
    },
    step_weights = function(rows) robust_freedom * misses(rows)$damping,
    scores = function(rows) misses(rows)$scores
  )
}

# The likeliest scale `sigma`. For each residual of z scales: its part in the `losses`, its
# `damping` of 1 / (robust_freedom + z^2), z times that as its score, and the slope of that score.
robust_misses <- function(residuals, weights) {
  sizes <- abs(residuals)
  is_spread <- (robust_freedom + 1) * stats::weighted.mean(sizes > 0, weights) > 1
  if (all(is.finite(sizes)) && is_spread) {
    unit <- max(stats::median(sizes[sizes > 0]), 1e-100 * max(sizes))
    found <- engine_loss(new_family("robust"), residuals / unit, 0, pmax(weights, 1e-300))
    sigma <- unit * found$parameters
    losses <- (robust_freedom + 1) * found$loss
  } else {
    sigma <- if (all(is.finite(sizes))) 0 else max(sizes)
    losses <- ifelse(sizes == 0, 0, sizes / sigma)
  }
  damping <- exp(-losses / (robust_freedom + 1)) / robust_freedom
  list(
    sigma = sigma, losses = losses, damping = damping, scores = residuals / sigma * damping,
    curvatures = damping * (2 * robust_freedom * damping - 1)
  )
}

# The errors are Huber's, which equal those from Student's information if the noise is Student's,
# and still hold if it is not.
robust_likelihood <- function(rows, df) {
  n <- sum(rows$counts)
  weights <- rows$weights / sum(rows$weights)
  own <- robust_misses(rows$y - rows$predicted, weights)
  sigma <- own$sigma
  if (sigma == 0) {
    return(list(deviance = 0, log_lik = Inf, n_scales = 1L, sigma = 0, scale = 0))
  }
  log_lik <- n * (robust_peak - sum(weights * own$losses) / 2 - log(sigma))
  curvature <- sum(weights * own$curvatures)
  few_rows <- 1 + (n - df) / n * sum(weights * (own$curvatures / curvature - 1)^2)
  spread <- sqrt(sum(rows$weights * own$scores^2) / df)
  list(
    deviance = sum(rows$weights) * exp(-2 * log_lik / n - 1) / (2 * pi), log_lik = log_lik,
    n_scales = 1L, sigma = sigma, scale = sigma * few_rows * spread / curvature
  )
}
