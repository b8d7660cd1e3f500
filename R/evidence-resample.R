# Holding rows out. Copies and clusters stay together, and a row that counts several independent
# ones is shared out as they would be. So the results are weights, and not row numbers.

# A matrix of the weight that each of `k` folds holds out of each row. The folds take turns along
# the order of the `keys`, a list of columns: list(y) balances the outcome, and a last key of random
# numbers makes the folds random. With fewer than `k` units there are fewer folds.
fold_weights <- function(evidence, k, keys) {
  units <- sorted_units(evidence, keys)
  k <- min(k, sum(units$size))
  ends <- cumsum(units$size)
  held <- vapply(seq_len(k), function(fold) {
    taken <- (ends - fold) %/% k - (ends - units$size - fold) %/% k
    unit_weights(evidence, units, taken)
  }, evidence$weights)
  matrix(held, ncol = k)
}

# The weight of each row in a random `share` of the units, drawn without replacement. Each value of
# `strata` keeps its share, and at least one unit.
subsample_weights <- function(evidence, share, strata = NULL) {
  n <- length(evidence$weights)
  units <- sorted_units(evidence, list(seq_len(n)))
  taken <- numeric(length(units$size))
  # A cluster may span strata.
  if (is.null(strata) || !is.null(evidence$cluster)) strata <- integer(n)
  for (own in split(seq_along(taken), strata[units$first], drop = TRUE)) {
    sizes <- units$size[own]
    taken[own] <- draw_counts(sizes, max(floor(share * sum(sizes) + 1e-9), 1))
  }
  unit_weights(evidence, units, taken)
}

# How many of each of the `sizes` are among `count` items drawn without replacement.
draw_counts <- function(sizes, count) {
  if (all(sizes == 1)) {
    return(tabulate(sample.int(length(sizes), count), length(sizes)))
  }
  after <- sum(sizes) - cumsum(sizes)
  for (k in seq_along(sizes)) {
    sizes[k] <- stats::rhyper(1, sizes[k], after[k], count)
    count <- count - sizes[k]
  }
  sizes
}

# The `first` row of each unit in the order of `keys`, the `place` of each row's unit in that order,
# and the `size` of each unit: the number of parts that can be held out separately.
sorted_units <- function(evidence, keys) {
  unit <- evidence$unit %||% seq_along(evidence$weights)
  sorted <- do.call(order, c(unname(as.list(keys)), method = "radix"))
  first <- sorted[!duplicated(unit[sorted])]
  size <- if (is_divisible(evidence)) evidence$weights[first] else rep(1, length(first))
  list(first = first, place = match(unit, unit[first]), size = size)
}

is_divisible <- function(evidence) evidence$kind == "counts" && is.null(evidence$unit)

unit_weights <- function(evidence, units, taken) {
  taken[units$place] * if (is_divisible(evidence)) 1 else evidence$weights
}

# The evidence of a part of the rows, which has these `weights`. Rows with none are left out.
evidence_part <- function(evidence, weights) {
  rows <- which(weights > 0)
  renumbered <- function(numbers) if (!is.null(numbers)) match(numbers[rows], unique(numbers[rows]))
  part <- evidence
  part[c("copy", "cluster", "unit")] <- lapply(evidence[c("copy", "cluster", "unit")], renumbered)
  part[c("weights", "is_tied")] <- list(weights[rows], evidence$is_tied[rows])
  distinct <- max(part$copy %||% length(rows), 0)
  part$observations <- if (part$kind == "counts") sum(weights) else distinct
  part$effective <- evidence$effective * (part$observations / evidence$observations)
  part
}

# The standard error of the weighted mean of `values`, such as each row's loss.
mean_standard_error <- function(evidence, values) {
  shares <- evidence$weights / sum(evidence$weights)
  centred <- values - sum(shares * values)
  if (is_divisible(evidence)) {
    return(sqrt(sum(shares * centred^2) / (evidence$observations - 1)))
  }
  totals <- sum_by(shares * centred, evidence$unit)
  sqrt(sum(totals^2) * length(totals) / (length(totals) - 1))
}
