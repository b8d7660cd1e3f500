# What dependence between rows does to a fit that is linear in its constants. A `basis` is an
# orthonormal basis of the weighted design, and `residuals` are multiplied by the roots of the
# weights in the same way.

# The residuals when each row is predicted by a fit without its unit.
left_out_residuals <- function(evidence, basis, residuals) {
  if (!is.null(evidence$cluster)) {
    return(inflate_by_unit(evidence$cluster, basis, residuals, 1))
  }
  residuals / pmax(1 - unit_leverages(evidence, rowSums(basis^2)), 1e-3)
}

# The leverage of what is left out with each row: its copies, or one of the rows that it counts.
unit_leverages <- function(evidence, leverages) {
  if (!is.null(evidence$copy)) {
    sum_by(leverages, evidence$copy)[evidence$copy]
  } else if (evidence$kind == "counts") {
    leverages / evidence$weights
  } else {
    leverages
  }
}

# Multiplies each unit's residuals by (I - H)^-power, for its block H of the hat matrix. The
# binomial series does all units at once, and stays finite where a unit alone decides a constant.
inflate_by_unit <- function(unit, basis, residuals, power) {
  term <- residuals
  for (k in seq_len(30)) {
    term <- rowSums(basis * rowsum(basis * term, unit)[unit, , drop = FALSE]) * (k - 1 + power) / k
    residuals <- residuals + term
    if (!isTRUE(sum(term^2) > 1e-10 * sum(residuals^2))) break
  }
  residuals
}

# These two give the covariance of the fit's coordinates in the basis, as its `root`, in multiples
# of what independent rows of the same scatter would give. `df` is the degrees of freedom of that
# estimate. `unit` is NULL for single rows, and no multiple is below `least`.
sandwich_errors <- function(unit, basis, residuals, df, least = 0) {
  variance <- sum(residuals^2) / df
  # Bell and McCaffrey's correction for leverage.
  parts <- if (is.null(unit)) {
    basis * residuals / sqrt(pmax(1 - rowSums(basis^2), 1e-3))
  } else {
    rowsum(basis * inflate_by_unit(unit, basis, residuals, 0.5), unit)
  }
  # A few units with most of the leverage leave few degrees of freedom.
  leverages <- sum_by(rowSums(basis^2), unit)
  list(
    root = matrix_root(crossprod(parts) / variance, least),
    df = max(min(df, sum(leverages)^2 / sum(leverages^2) - 1), 1)
  )
}

series_errors <- function(order, basis, residuals, df) {
  basis <- basis[order, , drop = FALSE]
  correlation <- noise_correlation(basis, residuals[order])
  overlap <- crossprod(basis, correlate(basis, correlation))
  left <- max(length(order) - sum(diag(overlap)), 1)
  list(
    root = matrix_root(overlap * df / left), correlation = correlation,
    df = max(df * (1 - correlation) / (1 + correlation), 2)
  )
}

matrix_root <- function(covariance, least = 0) {
  parts <- eigen(covariance, symmetric = TRUE)
  parts$vectors %*% (sqrt(pmax(parts$values, least)) * t(parts$vectors))
}

# How many times the variance of a weighted mean of equally precise rows is that of a plain mean.
unevenness <- function(weights) {
  weights <- weights / max(weights)
  mean(weights^2) / mean(weights)^2
}

# Whether the misses show that heavier rows are no more precise, as in a survey. The usual errors
# stand unless they would then be a fifth too small, and the less so the stronger the proof must be.
are_sampling_weights <- function(weights, basis, residuals) {
  excess <- unevenness(weights) - 1
  if (excess < 0.4) {
    return(FALSE)
  }
  weights <- weights / max(weights)
  squares <- (residuals / max(abs(residuals)))^2 / pmax(1 - rowSums(basis^2), 1e-3)
  lead <- length(weights) / 2 * (log(mean(squares) / mean(squares / weights)) - mean(log(weights)))
  isTRUE(lead > max(3 / excess, 2))
}
