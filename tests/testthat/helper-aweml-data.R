# Two binary features, small enough to work by hand.
aweml_worked_case <- function() {
  data.frame(
    x1 = rep(c(0, 0, 1, 1), c(4, 2, 2, 4)), x2 = rep(c(0, 1, 0, 1), c(4, 2, 2, 4)),
    class = factor(c(1, 1, 1, 1, 1, 0, 1, 0, 0, 0, 0, 1)),
    response = c(5, 6, 7, 6, 4, 2, 5, 3, 1, 0, 2, 1)
  )
}

# Factors with gaps: as `bins` and targets `t` for the naive version, and as `x` and `y`.
aweml_binned_case <- function(seed, classes, n = 50, p = 4) {
  withr::local_seed(seed)
  bins <- matrix(sample(c(1:3, NA), n * p, TRUE, c(4, 3, 2, 1)), n)
  signal <- rowSums(bins[, 1:2], na.rm = TRUE) + stats::rnorm(n)
  y <- if (classes == 0) signal else cut(rank(signal)^1.5, classes, labels = letters[1:classes])
  t <- if (classes == 0) cbind(y) else diag(classes)[as.integer(y), ]
  x <- as.data.frame(lapply(asplit(bins, 2), factor), col.names = paste0("f", 1:p))
  list(bins = bins, t = unname(t), x = x, y = y)
}

# Every column type, with gaps. The outcome `y` has that many classes, or is numeric for 0.
aweml_mixed_data <- function(seed, classes, n = 120) {
  withr::local_seed(seed)
  data <- data.frame(
    size = stats::rnorm(n), count = stats::rpois(n, 3), flag = stats::runif(n) > 0.5,
    colour = factor(sample(c("red", "green", "blue"), n, TRUE)),
    town = sample(c("Ayr", "Ely", "Rye"), n, TRUE)
  )
  signal <- data$size + data$flag * (data$colour == "red") + stats::rnorm(n, sd = 0.5)
  data[] <- lapply(data, function(column) replace(column, sample(n, n / 10), NA))
  data$y <- if (classes == 0) signal else cut(rank(signal), classes, labels = letters[1:classes])
  data
}

aweml_graph <- function(...) aweml_control(graphs = 1, ...)

# Probabilities or numbers, whichever the fit gives.
aweml_values <- function(fit, data, ...) {
  predict(fit, data, type = if (glance(fit)$task == "regression") "numeric" else "prob", ...)
}

# Streaming without the message that a refit is due.
quiet_learn <- function(...) {
  suppressMessages(learn(...), "legible_message_refit_due")
}

quiet_unlearn <- function(...) {
  suppressMessages(unlearn(...), "legible_message_refit_due")
}

# Odd names and levels, gaps that inform, integers, a flag and a ratio.
aweml_odd_data <- function(seed, classes, n = 400) {
  withr::local_seed(seed)
  levels <- c("O'Neil", "say \"hi\"", "a\\b", "'); --", "caf\u00e9", "")
  data <- data.frame(
    sample(levels, n, TRUE), sample(1:15, n, TRUE), sample(2:40, n, TRUE),
    stats::runif(n) > 0.5, stats::rnorm(n),
    factor(sample(3, n, TRUE), 1:3, c("low", "mid", "high"), ordered = TRUE)
  )
  names(data) <- c("it's \"x\"", "sums", "select", "flag", "gappy", "grade")
  signal <- match(data[[1]], levels) %% 3 + 3 * (data$sums / data$select > 0.4) +
    data$flag + (data$grade > "low") + stats::rnorm(n, sd = 0.3)
  data[] <- lapply(data, function(x) replace(x, sample(n, n / 10), NA))
  signal <- signal + 2 * is.na(data$gappy) - 2 * is.na(data[[1]])
  data$y <- if (classes == 0) signal else cut(signal, classes, levels[1:classes])
  data
}

as_frequencies <- function(counts) structure(counts, class = "hardhat_frequency_weights")
