# Serial correlation between a model's misses, taken as first-order autoregression.

# The `order` of the rows as a series, or NULL unless `values` are correlated along it. `x` has the
# predictors, and `is_time` says which are dates or times. `clock` is the predictor that rises with
# the rows, if any. `is_single` says that they are surely one series, and `in_blocks` that they
# come in runs, as those of several subjects do.
series_order <- function(x, y, is_time, values) {
  clock <- which(is_time)[1]
  order <- if (is.na(clock)) seq_along(y) else order(x[[clock]])
  if (length(y) < 12 || !is_serial(values[utils::head(order, 20000)]) || length(unique(y)) <= 2) {
    return(NULL)
  }
  if (!is.na(clock)) {
    in_blocks <- anyDuplicated(x[[clock]]) > 0
    return(list(order = order, is_single = !in_blocks, in_blocks = in_blocks, clock = clock))
  }
  row_order_series(x, y)
}

row_order_series <- function(x, y) {
  order <- seq_along(y)
  is_ordered <- function(values) {
    !is.factor(values) &&
      (!is.unsorted(values, strictly = TRUE) || !is.unsorted(-values, strictly = TRUE))
  }
  repeats <- function(values) mean(values[-1] == values[-length(values)]) > 0.3
  clock <- Position(is_ordered, x)
  if (!is.na(clock)) {
    list(order = order, is_single = TRUE, clock = clock)
  } else if (!looks_sorted(y) && !repeats(y)) {
    # The order of a short table is more often how it was written down than a course in time.
    is_long <- length(y) >= 50
    in_blocks <- any(vapply(x, repeats, NA))
    if (is_long || !in_blocks) {
      list(order = order, is_single = is_long && !in_blocks, in_blocks = in_blocks)
    }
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
  if (excess(most) <= 0) {
    return(most)
  }
  if (excess(0) >= 0) 0 else stats::uniroot(excess, c(0, most))$root
}
