# Finding repeated subjects that the user did not name. `x` has the predictors.

# This numbers the sets of rows that may each be a subject or a site, or is NULL unless the `misses`
# of a set are clearly alike.
tied_subjects <- function(x, misses) {
  unit <- tied_sets(Filter(Negate(is.factor), x), length(misses))
  if (is.null(unit)) {
    return(NULL)
  }
  sizes <- tabulate(unit)[unit]
  tied <- which(sizes > 1)
  # One large set is a code, such as a zero. In large sets, a slight misfit is clear too.
  is_alike <- max(sizes) < length(tied) / 5 && are_alike_within(
    row_numbers(list(unit[tied]), length(tied)), misses[tied],
    least = max(2, 1 + length(unit) / max(unit) / 10)
  )
  if (is_alike) unit
}

# A subject's rows share the values of what was measured on it once. So two finely measured
# predictors tie together far more often than each one's ties would make them. Or only one is.
tied_sets <- function(numbers, rows) {
  n <- min(rows, 20000)
  ties <- vapply(numbers, function(values) tie_chance(row_numbers(list(values), n)), 0)
  finest <- utils::head(Filter(function(k) ties[k] * n >= 1, order(ties)), 4)
  pairs <- if (length(finest) > 1) utils::combn(finest, 2, simplify = FALSE)
  joint <- vapply(pairs, function(pair) tie_chance(row_numbers(numbers[pair], n)), 0)
  excess <- joint / vapply(pairs, function(pair) prod(ties[pair]), 0) * (joint * n >= 1)
  if (any(excess > 5)) {
    row_numbers(numbers[pairs[[which.max(excess)]]], rows)
  } else if (sum(ties[finest] < 0.05) == 1) {
    row_numbers(numbers[finest[1]], rows)
  }
}

# The chance that two rows have the same number.
tie_chance <- function(numbers) {
  sizes <- as.double(tabulate(numbers))
  sum(sizes * (sizes - 1)) / max(sum(sizes) * (sum(sizes) - 1), 1)
}

# Repeated measurements of subjects come in runs, in each of which a predictor rises from its low
# values. This numbers the rows' runs, or is NULL unless the `misses` of a run are clearly alike.
repeated_runs <- function(x, misses) {
  if (length(misses) < 12 || !is_serial(utils::head(misses, 20000))) {
    return(NULL)
  }
  for (values in Filter(Negate(is.factor), x)) {
    values <- as.double(values)
    is_first <- c(TRUE, diff(values) <= 0)
    restarts <- isTRUE(sum(is_first) >= 4 && mean(is_first) < 0.34) &&
      stats::median(values[is_first]) <= stats::quantile(values, 0.3)
    if (restarts && are_alike_within(cumsum(is_first), misses)) {
      return(cumsum(is_first))
    }
  }
}

# By a one-way analysis of variance, whose ratio must be at `least` this.
are_alike_within <- function(unit, misses, least = 1) {
  means <- (sum_by(misses, unit) / tabulate(unit))[unit]
  df <- c(max(unit) - 1, length(unit) - max(unit))
  ratio <- (sum((means - mean(misses))^2) / df[1]) / (sum((misses - means)^2) / df[2])
  isTRUE(ratio >= least && stats::pf(ratio, df[1], df[2], lower.tail = FALSE) < 1e-3)
}
