# The model of a random intercept, in which a cluster's rows share a part of their misses. It only
# weighs formulas: their constants stay those of independent rows. `cluster` has each row's number.

# Whether that model suits the misses of a formula's `rows`. It needs roughly normal deviance
# residuals, and slopes that are alike: in each cluster, and between clusters as within them.
suits_random_intercept <- function(rows, cluster, fit) {
  family <- fit$family
  if (!has_row_order(fit, rows$part) || is_two_class(family, rows$part) ||
    !(is_least_squares(family) || has_varying_spread(family))) {
    return(FALSE)
  }
  shared <- shared_misses(rows, cluster, family)
  isTRUE(whitened_effect(shared, cluster) < 2 && passes_hausman_test(shared, cluster))
}

# How many times the constants' variance is, on average, what a random intercept would make it.
whitened_effect <- function(shared, cluster) {
  found <- shared$refit(shared$basis)
  basis <- qr.Q(qr(shared$whiten(shared$basis)))[, seq_len(found$rank), drop = FALSE]
  sum(rowsum(basis * found$residuals, cluster)^2) / (max(found$rank, 1) * mean(found$residuals^2))
}

passes_hausman_test <- function(shared, cluster) {
  within <- shared$whiten(shared$basis, wholly = TRUE)
  alike <- shared$refit(shared$basis)
  apart <- shared$refit(cbind(shared$basis, within[, colSums(within^2) > 1e-12, drop = FALSE]))
  statistic <- length(cluster) * log(alike$left / apart$left)
  # Among many clusters, a difference may be clear and yet add little to their variance.
  statistic < max(stats::qchisq(0.999, max(apart$rank - alike$rank, 1)), max(cluster) / 4)
}

# The model's change to the `nats` of the misses, with the formula's `basis` and two functions. One
# can `whiten` weighted values. The other can `refit` some columns by generalised least squares, and
# adds to that fit the share of the whitened misses that is `left`.
shared_misses <- function(rows, cluster, family) {
  n <- length(cluster)
  losses <- rows$weights * pmax(row_losses(family, rows$y, rows$predicted, rows$weights), 0)
  misses <- sign(rows$y - rows$predicted) * sqrt(losses / sum(losses))
  misses[!is.finite(misses)] <- 0
  roots <- sqrt(rows$weights / mean(rows$weights))
  sizes <- sum_by(roots^2, cluster)
  totals <- sum_by(roots * misses, cluster)
  # Of the misses' variance, for a `ratio` of the shared part's variance to that of a row's own.
  share <- function(ratio) {
    left <- max(1 - sum(ratio * totals^2 / (1 + ratio * sizes)), 1e-12)
    left * exp(sum(log1p(ratio * sizes)) / n)
  }
  ratio <- exp(stats::optimize(function(power) share(exp(power)), c(-12, 10), tol = 0.01)$minimum)
  whiten <- function(values, wholly = FALSE) {
    removed <- if (wholly) 1 else 1 - 1 / sqrt(1 + ratio * sizes)
    values - roots * (removed / sizes * rowsum(roots * values, cluster))[cluster, ]
  }
  refit <- function(columns) {
    found <- stats::.lm.fit(whiten(columns), whiten(misses))
    c(found, left = max(sum(found$residuals^2) / sum(whiten(misses)^2), 1e-12))
  }
  # Without the refit, a useless term could gain by moving the other constants.
  basis <- cbind(0, rows_basis(rows, family))
  dispersions <- c(share(ratio) * refit(basis)$left, 1) * mean(losses)
  # As in the engine, the dispersion of counts is at least 1.
  nats <- ifelse(rows$part$is_count & dispersions < 1, dispersions - 1, log(dispersions))
  change <- n * counted_share(n) / 2 * (nats[1] - nats[2])
  list(nats = if (is.finite(change)) change else 0, basis = basis, whiten = whiten, refit = refit)
}
