naive_ranks <- function(error, complexity) {
  dominates <- outer(error, error, "<=") & outer(complexity, complexity, "<=") &
    (outer(error, error, "<") | outer(complexity, complexity, "<"))
  ranks <- rep(NA, length(error))
  while (anyNA(ranks)) {
    left <- is.na(ranks)
    ranks[left & colSums(dominates[left, , drop = FALSE]) == 0] <- max(-1, ranks, na.rm = TRUE) + 1
  }
  ranks
}

# Deb and others (2002), with a stable sort.
naive_crowding <- function(error, complexity) {
  distance <- double(length(error))
  for (objective in list(error, complexity)) {
    sorted <- order(objective)
    values <- objective[sorted]
    gaps <- (c(values[-1], NA) - c(NA, values[-length(values)])) / diff(range(values))
    gaps[is.nan(gaps)] <- 0
    gaps[c(1, length(gaps))] <- Inf
    distance[sorted] <- distance[sorted] + gaps
  }
  distance
}

test_that("the fast sort and crowding agree with the naive ones, ties included", {
  withr::local_seed(1)
  for (n in c(1, 2, 3, rep(c(10, 60, 200), 5))) {
    error <- round(stats::runif(n), sample(1:3, 1))
    complexity <- sample(12, n, replace = TRUE)
    ranked <- cpp_rank(error, complexity)
    expect_equal(ranked$rank, naive_ranks(error, complexity))
    fronts <- Map(naive_crowding, split(error, ranked$rank), split(complexity, ranked$rank))
    expect_equal(ranked$crowding, unsplit(fronts, ranked$rank))
  }
})

test_that("tied points share the front, and undefined ones are off it", {
  expect_equal(non_dominated(c(3, 1, 1, 2, NA, Inf), c(1, 2, 2, 2, 0, 0)), 1:6 <= 3)
})
