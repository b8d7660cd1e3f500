# How often intervals cover what they claim.
#
#   Rscript inst/bench/nsgp-intervals.R [rows] [constants]
#
# rows       90% prediction intervals of the default fit, on the test rows of the black-box sets
# constants  95% intervals for the constants of a known shape, in simulation under each family
source("inst/bench/nsgp-answer-protocol.R")
parts <- commandArgs(trailingOnly = TRUE)
if (length(parts) == 0) parts <- c("rows", "constants")

# A row without an interval counts as missed.
share_covered <- function(ends, y) mean((y >= ends[, "lwr"] & y <= ends[, "upr"]) %in% TRUE)

coverage_of_rows <- function(name, seed = 0) {
  runs <- sapply(black_box_splits(name, seed), function(split) {
    models <- list(ours = timed_fit(split$training)$fit, lm = stats::lm(y ~ ., split$training))
    ends <- lapply(models, function(model) {
      suppressMessages(suppressWarnings(
        predict(model, split$test, interval = "prediction", level = 0.9)
      ))
    })
    widths <- vapply(ends, function(one) stats::median(one[, 3] - one[, 2], na.rm = TRUE), 0)
    c(split$rows, vapply(ends, share_covered, 0, split$test$y), widths[[1]] / widths[[2]])
  })
  means <- as.list(rowMeans(runs))
  names(means) <- c("rows", "covered", "lm_covered", "width_over_lm")
  data.frame(name, means, kept_out = is_kept_out(match(name, black_box_sets())))
}

if ("rows" %in% parts) {
  rows <- do.call(rbind, lapply(black_box_sets(), coverage_of_rows))
  store_result(rows, "nsgp-interval-rows")
  for (sets in list(rows, rows[rows$kept_out, ])) {
    cat(sprintf(
      "%d sets: mean coverage %.3f, and 0.8 or more on %d\n", nrow(sets), mean(sets$covered),
      sum(sets$covered >= 0.8)
    ))
  }
}

# Each law is b0 + b1 * exp(b2 * x), on the scale of its family's link.
simulations <- list(
  gaussian = list(gaussian(), c(2, 3, -0.8), function(eta, n) eta + stats::rnorm(n, sd = 0.1)),
  relative = list("relative", c(2, 30, -0.8), function(eta, n) eta * stats::rnorm(n, 1, 0.1)),
  Gamma = list(Gamma("log"), c(1, 3, -0.8), function(eta, n) stats::rgamma(n, 30, 30 / exp(eta))),
  poisson = list(poisson(), c(2, 3, -0.8), function(eta, n) stats::rpois(n, exp(eta))),
  binomial = list(binomial(), c(-2, 5, -0.8), function(eta, n) {
    stats::rbinom(n, 20, stats::plogis(eta)) / 20
  }),
  robust = list("robust", c(2, 3, -0.8), function(eta, n) {
    eta + stats::rnorm(n, sd = ifelse(stats::runif(n) < 0.1, 3, 0.1))
  }),
  quantile = list(quantile_loss(0.75), c(2, 3, -0.8), function(eta, n) {
    eta + 0.1 * (stats::rexp(n) - stats::qexp(0.75))
  })
)

# Whether each interval covers, or NA if the front lacks the shape.
covers_constants <- function(simulation, n) {
  truth <- simulation[[2]]
  data <- data.frame(x = stats::runif(n, 0, 5))
  data$y <- simulation[[3]](truth[1] + truth[2] * exp(truth[3] * data$x), n)
  trials <- if (identical(simulation, simulations$binomial)) rep(20, n)
  fit <- nsgp(y ~ x, data,
    family = simulation[[1]], weights = trials, start = "exp(-0.5 * x)", threads = 1,
    control = nsgp_control(4, 0, max_size = 4, operators = c("*", "exp"))
  )
  member <- which(grepl("^exp[(]-[0-9.]+ [*] x[)]$", front(fit)$core))
  ends <- if (length(member) == 1) confint(fit, which = member)
  if (NROW(ends) == 3) ends[, 1] <= truth & truth <= ends[, 2] else rep(NA, 3)
}

if ("constants" %in% parts) {
  cases <- expand.grid(family = names(simulations), rows = c(40, 400), stringsAsFactors = FALSE)
  shares <- t(mapply(function(family, n) {
    set.seed(n)
    # A quantile's errors are the roughest, so their coverage is measured more closely.
    runs <- if (family == "quantile") 2000 else 500
    covered <- replicate(runs, covers_constants(simulations[[family]], n))
    c(sum(!is.na(covered[1, ])), rowMeans(covered, na.rm = TRUE))
  }, cases$family, cases$rows, USE.NAMES = FALSE))
  colnames(shares) <- c("runs", "intercept", "coefficient", "rate")
  store_result(cbind(cases, shares), "nsgp-interval-constants")
}
