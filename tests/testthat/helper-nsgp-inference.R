# A search that only tunes `start`, with the member that has its shape made the chosen one.
fit_of_shape <- function(start, ..., operators = c("+", "*"), max_size = 9, family = gaussian()) {
  control <- nsgp_control(4, 0, operators = operators, max_size = max_size)
  fit <- quick_nsgp(..., start = start, family = family, control = control)
  signature <- function(text) {
    names <- all.names(str2lang(text))
    sort(names[!names %in% c("+", "-", "*", "(")])
  }
  found <- which(vapply(lapply(front(fit)$core, signature), identical, NA, signature(start)))
  stopifnot(length(found) > 0)
  fit$choice$row <- found[which.min(front(fit)$train_loss[found])]
  fit
}

# Columns for each family, all with the mean 0.2 + 0.05 * a + 0.04 * b or a multiple of it.
family_data <- function(n = 300, seed = 1) {
  data <- law_data(0, n = n, seed = seed)
  data$y <- 0.2 + 0.05 * data$a + 0.04 * data$b
  withr::local_seed(seed + 1000)
  trials <- rep_len(5:20, n)
  wins <- stats::rbinom(n, trials, data$y)
  cbind(data,
    gaussian = data$y + stats::rnorm(n, sd = 0.05), poisson = stats::rpois(n, 30 * data$y),
    Gamma = stats::rgamma(n, 20, 20 / data$y), binomial = wins / trials, wins = wins,
    losses = trials - wins, trials = trials, w = rep_len(c(1, 2, 4), n), shift = data$c / 100
  )
}

exact_glm <- function(...) stats::glm(..., control = list(epsilon = 1e-15, maxit = 200))

covered <- function(intervals, y) mean(y >= intervals[, "lwr"] & y <= intervals[, "upr"])

expect_between <- function(x, low, high, label = deparse1(substitute(x))) {
  testthat::expect_gte(min(x), low, label = label)
  testthat::expect_lte(max(x), high, label = label)
}
