# An order of classes, levels and columns that follows from their contents. The random search sees
# only that, so neither the user's order nor a column's units can change the model. Names only break
# ties.

# Recodes the outcome and the factors of `rows`. `class_order` and `level_orders` then hold the
# user's code for each new one. `ordered` says which columns have an order to keep, or to reverse.
with_canonical_levels <- function(rows, ordered) {
  if (is.factor(rows$y)) {
    rows$class_order <- canonical_classes(rows)
    rows$y <- as_levels(rows$y, levels(rows$y)[rows$class_order])
  }
  outcome <- standard_scores(as.double(rows$y), rows$weights)
  rows$level_orders <- Map(function(values, is_ordered) {
    if (is.factor(values)) canonical_levels(values, is_ordered, outcome, rows$weights)
  }, unname(rows$columns), ordered)
  for (j in which(lengths(rows$level_orders) > 0)) {
    values <- rows$columns[[j]]
    rows$columns[[j]] <- as_levels(values, levels(values)[rows$level_orders[[j]]])
  }
  rows
}

# Rounding must not decide a tie.
level_shares <- function(amounts, values, weights) {
  round(vapply(split(amounts * weights, values), sum, 0, USE.NAMES = FALSE) / sum(weights), 9)
}

# The commonest first. Classes of one size are told apart by their rows.
canonical_classes <- function(rows) {
  shares <- level_shares(1, rows$y, rows$weights)
  scores <- if (anyDuplicated(shares) > 0) {
    Reduce(`+`, lapply(rows$columns, function(values) {
      if (is.factor(values)) values <- level_shares(1, values, rows$weights)[values]
      standard_scores(values, rows$weights)
    }))
  }
  scores <- level_shares(scores %||% 0, rows$y, rows$weights)
  order(-shares, scores, levels(rows$y), method = "radix")
}

canonical_levels <- function(values, is_ordered, outcome, weights) {
  shares <- level_shares(1, values, weights)
  effects <- level_shares(outcome, values, weights)
  if (!is_ordered) {
    return(order(-shares, effects, levels(values), method = "radix"))
  }
  differences <- c(shares - rev(shares), effects - rev(effects), 1)
  if (differences[differences != 0][1] > 0) seq_along(shares) else rev(seq_along(shares))
}

# In standard deviations from the mean, and 0 where missing.
standard_scores <- function(values, weights) {
  known <- !is.na(values)
  values[!known] <- 0
  weights <- weights * known / sum(weights[known])
  values <- values / max(abs(values), 1e-300)
  values <- (values - sum(weights * values)) * known
  spread <- sqrt(sum(weights * values^2))
  if (isTRUE(spread > 1e-14)) values / spread else numeric(length(values))
}

# The columns that follow the outcome most closely come first.
canonical_columns <- function(rows) {
  outcome <- standard_scores(as.double(rows$y), rows$weights)
  shares <- rows$weights / sum(rows$weights)
  keys <- vapply(rows$columns, function(values) {
    scores <- standard_scores(as.double(unclass(values)), rows$weights)
    weighted <- scores * shares
    round(c(sum(weighted * outcome), sum(abs(weighted)), sum(weighted * scores * outcome)), 8)
  }, numeric(3))
  order(-abs(keys[1, ]), keys[2, ], keys[3, ], as.character(names(rows$columns)), method = "radix")
}
