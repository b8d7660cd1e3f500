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
