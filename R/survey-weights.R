# Weights that make up for the uneven spread of labels.

# The paper's analysis rounds labels to hundredths before it weights or fits them.
round_label <- function(phi) round(phi * 100) / 100

# One minus the share of the bin whose left edge is nearest. The edges are written out because a
# label midway between two of them, such as 0.5, goes where floating point sends it.
published_weights <- function(phi) {
  label <- round_label(phi)
  edges <- c(0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95)
  bin <- findInterval(floor(label * 20) / 20, edges, rightmost.closed = TRUE)
  counts <- tabulate(bin, length(edges) - 1)
  # With one bin the rule would give its samples no weight at all.
  if (sum(counts > 0) < 2) {
    return(rep(1, length(phi)))
  }
  nearest <- vapply(label, function(y) which.min(abs(y - edges[seq_along(counts)])), 1L)
  1 - counts[nearest] / sum(counts)
}

# The same bins, continued over all of 0 to 1, each with the same total weight. The mean is 1.
inverse_weights <- function(phi) {
  bin <- (round(phi * 100) + 5) %/% 10 + 1
  weights <- 1 / tabulate(bin)[bin]
  weights / mean(weights)
}

# Each choice of fit_phi(weighting =): the column that holds it, and how labels give it.
sample_weightings <- list(
  published = list(column = "weight", from_labels = published_weights),
  inverse = list(column = "inverse_weight", from_labels = inverse_weights),
  equal = list(column = NULL, from_labels = function(phi) rep(1, length(phi)))
)
