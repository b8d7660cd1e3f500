# The check loss, whose formula is a quantile. family_spec() describes the fields.

quantile_spec <- function(family) {
  p <- family$quantile
  losses <- function(y, predicted) engine_values(family, y, predicted)
  list(
    words = sprintf("the %s quantile", format(p)), preposition = "for", measure = "mean check loss",
    loss_names = c("Mean check loss", "loss"), error = identity, is_additive = TRUE,
    scatter = function(found) sprintf("Mean check loss %.4g", found$sigma),
    reported = sqrt,
    deviances = function(y, predicted, found) 2 * losses(y, predicted) / found$sigma,
    scores = function(rows) p - (rows$y < rows$predicted),
    step_weights = function(rows) {
      sizes <- abs(rows$y - rows$predicted)
      abs(p - (rows$y < rows$predicted)) / pmax(sizes, 1e-4 * mean(sizes), 1e-300)
    },
    newton = function(rows, rank) {
      densities <- quantile_densities(rows$y - rows$predicted, p, rank)
      scores <- p - (rows$y < rows$predicted)
      list(
        residuals = scores / stats::weighted.mean(densities, rows$weights),
        curvatures = densities / 2
      )
    },
    densities = function(residuals, n_constants) quantile_densities(residuals, p, n_constants),
    # The asymmetric Laplace likelihood, with its parameters counted as quantreg counts them.
    likelihood = function(rows, df) {
      n <- sum(rows$counts)
      deviance <- sum(rows$weights * losses(rows$y, rows$predicted))
      list(
        deviance = deviance, log_lik = n * (log(p * (1 - p)) - 1 - log(deviance / n)),
        n_scales = 0L, sigma = deviance / sum(rows$weights), scale = sqrt(p * (1 - p))
      )
    }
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
