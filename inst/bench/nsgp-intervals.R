# How often 95% intervals for the constants of a known shape cover, in simulation under each family.
# nsgp-answer.R measures prediction intervals on the black-box sets.
#
#   Rscript inst/bench/nsgp-intervals.R
source("inst/bench/nsgp-protocol.R")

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
