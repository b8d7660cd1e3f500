# Student's t, for data with some wild values. family_spec() describes the fields.

robust_freedom <- 3

robust_spec <- function(family) {
  # The variance of the normal distribution that has the same likelihood.
  reported <- function(loss) {
    loss * exp(-2 * stats::dt(0, robust_freedom, log = TRUE) - log(2 * pi) - 1)
  }
  deviances <- function(y, predicted, found) {
    (robust_freedom + 1) * log1p(((y - predicted) / found$sigma)^2 / robust_freedom)
  }
  list(
    words = "robust error", loss_names = c("Robust loss", "loss"), is_additive = TRUE,
    scatter = function(found) sprintf("Residual scale %.4g", found$sigma),
    reported = reported, deviances = deviances, likelihood = robust_likelihood,
    # These differ from the loss by a constant, on a log scale.
    losses = function(y, predicted, weights) {
      deviances(y, predicted, list(sigma = robust_scale(y - predicted, weights)))
    },
    mean_loss = function(loss, residuals, weights) {
      reported(robust_scale(residuals, weights)^2 * exp(loss))
    },
    loss_slope = function(loss) 1,
    newton = function(rows, rank) {
      residuals <- rows$y - rows$predicted
      sigma <- robust_scale(residuals, rows$weights)
      damping <- 1 / (robust_freedom + ifelse(residuals == 0, 0, residuals / sigma)^2)
      curvatures <- robust_curvatures(damping)
      mean_of <- function(values) stats::weighted.mean(values, rows$weights)
      loss <- reported(exp(-(robust_freedom + 1) * mean_of(log(robust_freedom * damping))))
      list(
        residuals = residuals * damping / mean_of(curvatures),
        curvatures = (robust_freedom + 1) * curvatures * loss
      )
    },
    step_weights = function(rows) {
      residuals <- rows$y - rows$predicted
      z <- ifelse(residuals == 0, 0, residuals / robust_scale(residuals, rows$weights))
      1 / (1 + z^2 / robust_freedom)
    },
    scores = function(rows) {
      z <- (rows$y - rows$predicted) / robust_scale(rows$y - rows$predicted, rows$weights)
      z / (robust_freedom + z^2)
    }
  )
}

# The slope of z * `damping`, where that is 1 / (robust_freedom + z^2).
robust_curvatures <- function(damping) damping * (2 * robust_freedom * damping - 1)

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

# The errors are Huber's, which equal those from Student's information if the noise is Student's,
# and still hold if it is not.
robust_likelihood <- function(rows, df) {
  n <- sum(rows$counts)
  weights <- rows$weights / sum(rows$weights)
  sigma <- robust_scale(rows$y - rows$predicted, weights)
  if (sigma == 0) {
    return(list(deviance = 0, log_lik = Inf, n_scales = 1L, sigma = 0, scale = 0))
  }
  z <- (rows$y - rows$predicted) / sigma
  log_lik <- n * (sum(weights * stats::dt(z, robust_freedom, log = TRUE)) - log(sigma))
  damping <- 1 / (robust_freedom + z^2)
  curvatures <- robust_curvatures(damping)
  curvature <- sum(weights * curvatures)
  few_rows <- 1 + (n - df) / n * sum(weights * (curvatures / curvature - 1)^2)
  spread <- sqrt(sum(rows$weights * (z * damping)^2) / df)
  list(
    deviance = sum(rows$weights) * exp(-2 * log_lik / n - 1) / (2 * pi), log_lik = log_lik,
    n_scales = 1L, sigma = sigma, scale = sigma * few_rows * spread / curvature
  )
}
