# Paired significance tests between objectives.

# The p-value, and whether `x` tends to be lower (-1) or higher (1) than `y`.
signed_rank_test <- function(x, y) {
  differences <- (x - y)[x != y]
  if (length(differences) == 0) {
    return(list(p = 1, direction = 0))
  }
  # Ranks give the same test as the differences, and keep the infinite ones, which R would drop.
  ranks <- sign(differences) * rank(abs(differences))
  p <- stats::wilcox.test(ranks, exact = FALSE, correct = FALSE)$p.value
  list(p = p, direction = sign(sum(ranks)))
}

# Each cell is a list of tables, one for each objective, with their rows paired. Returns `p`, `holm`
# and `winner` for each objective of each cell.
test_cells <- function(cells, error, alpha) {
  n_objectives <- length(cells[[1]])
  if (n_objectives == 1) {
    return(list(p = NA_real_, holm = NA_real_, winner = FALSE))
  }
  pairs <- utils::combn(n_objectives, 2, simplify = FALSE)
  test_pair <- function(pair, cell) {
    errors <- lapply(cells[[cell]][pair], `[[`, error)
    row <- (cell - 1) * n_objectives + pair
    c(signed_rank_test(errors[[1]], errors[[2]]), first = row[1], second = row[2])
  }
  tests <- bind_tables(Map(test_pair, pairs, rep(seq_along(cells), each = length(pairs))))
  holm <- stats::p.adjust(tests$p, "holm")
  rows <- c(tests$first, tests$second)
  by_row <- function(values, combine) as.vector(tapply(values, rows, combine))
  list(
    p = by_row(rep(tests$p, 2), max), holm = by_row(rep(holm, 2), max),
    winner = by_row(holm < alpha & c(tests$direction < 0, tests$direction > 0), all)
  )
}
