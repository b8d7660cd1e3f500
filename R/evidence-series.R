# Serial correlation between a model's misses, taken as first-order autoregression.

# The `order` of the rows as a series, or NULL if they cannot be one. `x` has the predictors, and
# `is_time` says which are dates or times. `is_single` is FALSE for rows that come in blocks, as
# those of several subjects or settings do. `clock` is the predictor that rises with them, if any.
series_order <- function(x, y, is_time) {
  if (length(y) < 12 || max(row_numbers(list(y), length(y))) <= 2) {
    return(NULL)
  }
  if (any(is_time)) {
    clock <- which(is_time)[1]
    return(list(order = order(x[[clock]]), is_single = !anyDuplicated(x[[clock]]), clock = clock))
  }
  is_ordered <- function(values) {
    !is.factor(values) &&
      (!is.unsorted(values, strictly = TRUE) || !is.unsorted(-values, strictly = TRUE))
  }
  repeats <- function(values) mean(values[-1] == values[-length(values)]) > 0.3
  clock <- Position(is_ordered, x)
  if (!is.na(clock)) {
    list(order = seq_along(y), is_single = TRUE, clock = clock)
  } else if (!looks_sorted(y) && !repeats(y)) {
    is_single <- !any(vapply(x, repeats, NA))
    # In a short table, blocks are how the experiment was written down.
    if (is_single || length(y) >= 50) list(order = seq_along(y), is_single = is_single)
  }
}

# Values that were sorted, overall or in blocks, step one way far more often than the other.
looks_sorted <- function(values) {
  steps <- sign(diff(values))
  abs(sum(steps)) > max(3 * sqrt(sum(abs(steps))), 0.3 * sum(abs(steps)))
}

lag_correlation <- function(values) {
  values <- values / max(abs(values))
  values <- values - mean(values)
  sum(values[-1] * values[-length(values)]) / sum(values^2)
}

# Ranks must agree, so that two wild neighbours do not make a series.
is_serial <- function(misses) {
  least <- max(0.2, 2.5 / sqrt(length(misses)))
  isTRUE(lag_correlation(misses) > least) && lag_correlation(rank(misses)) > 0.8 * least
}

# The share of the misses' squares that each one's predecessor leaves unexplained.
innovation_share <- function(misses) {
  misses <- misses / max(abs(misses))
  now <- misses[-1]
  before <- misses[-length(misses)]
  correlation <- min(max(sum(now * before) / sum(before^2), 0), 1)
  (sum((now - correlation * before)^2) + (1 - correlation^2) * misses[1]^2) / sum(misses^2)
}

# The noise's correlation matrix times `basis`.
correlate <- function(basis, correlation) {
  onward <- function(x) matrix(stats::filter(x, correlation, "recursive"), nrow(x))
  backwards <- rev(seq_len(nrow(basis)))
  onward(basis) + onward(basis[backwards, , drop = FALSE])[backwards, , drop = FALSE] - basis
}

# A fit absorbs part of the correlation. This is the one that would leave what the misses show.
noise_correlation <- function(basis, misses) {
  n <- length(misses)
  neighbours <- (rbind(basis[-1, , drop = FALSE], 0) + rbind(0, basis[-n, , drop = FALSE])) / 2
  seen <- lag_correlation(misses)
  excess <- function(correlation) {
    spread <- correlate(basis, correlation)
    overlap <- crossprod(basis, spread)
    lagged <- (n - 1) * correlation - 2 * sum(neighbours * spread) +
      sum(crossprod(basis, neighbours) * overlap)
    # The last term is the bias of a ratio of sums.
    lagged / (n - sum(diag(overlap))) - 2 * correlation / n - seen
  }
  most <- 1 - 2 / n
  if (excess(most) <= 0) most else if (excess(0) >= 0) 0 else stats::uniroot(excess, c(0, most))$root
}
