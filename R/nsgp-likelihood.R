# What each family says about a formula's training rows. `rows` has the outcome `y`, the linear
# predictor `eta`, the `predicted` value, the `weights` and the `trials`, which the weights include.

inverse_link <- function(eta, family) evaluate_text(with_inverse_link("x", family), list(x = eta))

link_slope <- function(eta, family) stats::make.link(family$link)$mu.eta(eta)

has_unit_dispersion <- function(family) family$name %in% c("binomial", "poisson")

# The standard deviation of one trial's outcome, apart from the dispersion. Under relative error it
# has the prediction's sign.
unit_spread <- function(predicted, family) {
  least <- .Machine$double.eps
  switch(family$name,
    binomial = sqrt(pmax(predicted * (1 - predicted), least)),
    poisson = sqrt(pmax(predicted, least)),
    Gamma = ,
    relative = predicted,
    rep(1, length(predicted))
  )
}

# Like the loss, the spread of relative error stops shrinking at a hundredth of the outcome.
training_spread <- function(rows, family) {
  if (family$name != "relative") {
    return(unit_spread(rows$predicted, family))
  }
  rows$y * pmax(rows$predicted / rows$y, 0.01)
}

# What each row's slopes are multiplied by in the information.
information_scales <- function(rows, family) {
  rows$predicted <- inverse_link(rows$eta, family)
  sqrt(rows$weights) * abs(link_slope(rows$eta, family) / training_spread(rows, family))
}

root_mean_square <- function(x, n = length(x)) row_norms(t(x)) / sqrt(n)

# The `deviance`, `log_lik`, `sigma`, the number of further parameters `n_scales`, and the `scale`
# that turns the inverse information into standard errors.
family_likelihood <- function(rows, family, df) {
  if (df < 1) df <- NaN
  likelihood <- switch(family$name,
    robust = robust_likelihood(rows, df),
    quantile = quantile_likelihood(rows, family),
    glm_likelihood(rows, family, df)
  )
  if (is.nan(df) && !has_unit_dispersion(family)) likelihood$scale <- NaN
  likelihood
}

glm_likelihood <- function(rows, family, df) {
  weights <- rows$weights
  deviances <- pmax(row_losses(family, rows$y, rows$predicted, weights), 0)
  deviance <- sum(weights * deviances)
  residuals <- sqrt(weights) * (rows$y - rows$predicted) / training_spread(rows, family)
  pearson <- root_mean_square(residuals, df)
  log_lik <- switch(family$name,
    gaussian = sum(log(weights) - log(2 * pi) - 1) / 2 -
      length(weights) * log(root_mean_square(residuals)),
    binomial = binomial_ceiling(rows) - deviance / 2,
    poisson = sum(weights * (x_log_x(rows$y) - rows$y - lgamma(rows$y + 1))) - deviance / 2,
    gamma_log_lik(rows, deviance)
  )
  is_counted <- has_unit_dispersion(family)
  scale <- if (is_counted) 1 else pearson
  list(
    deviance = deviance, log_lik = log_lik, n_scales = as.integer(!is_counted), sigma = scale,
    scale = scale, pearson = pearson
  )
}

x_log_x <- function(x) x * log(x + (x == 0))

# The log-likelihood of a perfect fit. As in glm(), weights are the trials of a plain share.
binomial_ceiling <- function(rows) {
  trials <- if (any(rows$trials > 1)) rows$trials else rows$weights
  ways <- lgamma(trials + 1) - lgamma(trials * rows$y + 1) - lgamma(trials * (1 - rows$y) + 1)
  sum(rows$weights * (ways / trials + x_log_x(rows$y) + x_log_x(1 - rows$y)))
}

gamma_log_lik <- function(rows, deviance) {
  if (deviance == 0) {
    return(Inf)
  }
  total <- sum(rows$weights)
  shape <- total / deviance
  total * (stats::dgamma(1, shape, shape, log = TRUE) - 1 / 2) -
    sum(rows$weights * log(abs(rows$y)))
}

# The errors are Huber's, which equal those from Student's information if the noise is Student's,
# and still hold if it is not.
robust_likelihood <- function(rows, df) {
  n <- length(rows$y)
  weights <- rows$weights / mean(rows$weights)
  sigma <- robust_scale(rows$y - rows$predicted, weights)
  if (sigma == 0) {
    return(list(deviance = 0, log_lik = Inf, n_scales = 1L, sigma = 0, scale = 0))
  }
  z <- (rows$y - rows$predicted) / sigma
  log_lik <- sum(weights * stats::dt(z, robust_freedom, log = TRUE)) - n * log(sigma)
  damping <- 1 / (robust_freedom + z^2)
  curvatures <- damping * (2 * robust_freedom * damping - 1)
  curvature <- mean(weights * curvatures)
  few_rows <- 1 + (n - df) / n * mean(weights * (curvatures / curvature - 1)^2)
  spread <- sqrt(sum(rows$weights * (z * damping)^2) / df)
  list(
    deviance = sum(rows$weights) * exp(-2 * log_lik / n - 1) / (2 * pi), log_lik = log_lik,
    n_scales = 1L, sigma = sigma, scale = sigma * few_rows * spread / curvature
  )
}

# The asymmetric Laplace likelihood, with its parameters counted as quantreg counts them.
quantile_likelihood <- function(rows, family) {
  n <- length(rows$y)
  p <- family$quantile
  deviance <- sum(rows$weights * row_losses(family, rows$y, rows$predicted, rows$weights))
  list(
    deviance = deviance, log_lik = n * (log(p * (1 - p)) - 1 - log(deviance / n)), n_scales = 0L,
    sigma = deviance / sum(rows$weights), scale = sqrt(p * (1 - p))
  )
}

# Each row's part in the density of the residuals at zero. The normal kernel has the variance of
# Hall and Sheather's window. The `n_constants` rows that the formula passes through say nothing of
# that density, so their weight is taken off. A density from few rows is itself in doubt, and is
# lowered by about the ratio of the normal quantile to Student's.
quantile_densities <- function(residuals, p, n_constants) {
  n <- length(residuals)
  z <- stats::qnorm(p)
  half <- (stats::qnorm(0.975)^2 * 1.5 * stats::dnorm(z)^2 / (2 * z^2 + 1) / n)^(1 / 3)
  half <- min(half, 0.9 * p, 0.9 * (1 - p))
  window <- diff(stats::quantile(residuals, p + c(-half, half), names = FALSE))
  width <- max(window / sqrt(12), sort(abs(residuals))[min(n, 2 * n_constants + 1)])
  kernel <- stats::dnorm(residuals / width)
  doubt <- 1 + 2 * sum(kernel^2) / sum(kernel)^2
  kernel / width * max(1 - n_constants * stats::dnorm(0) / sum(kernel), 0.5) / doubt
}
