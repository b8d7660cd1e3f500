# How often 95% intervals for a line's constants cover, when rows are not independent and equal.
#
#   Rscript inst/bench/evidence-intervals.R [runs]
source("inst/bench/nsgp-protocol.R")
runs <- as.integer(c(commandArgs(trailingOnly = TRUE), 400)[1])

# Each gives rows around the predictor 1 + x, with weights `w` or clusters `g` if it has those.
designs <- list(
  "precision weights" = function(n = 40, x = stats::runif(n), w = 10^stats::runif(n, 0, 2)) {
    data.frame(x, w, y = 1 + x + stats::rnorm(n) / sqrt(w))
  },
  "survey weights" = function(n = 300, x = stats::runif(n), w = ceiling(stats::rlnorm(n, 5))) {
    data.frame(x, w, y = 1 + x + stats::rnorm(n))
  },
  "survey weights, two classes" = function(n = 600, x = stats::runif(n, -3, 1)) {
    y <- stats::runif(n) < stats::plogis(1 + x)
    data.frame(x, y, w = ceiling(stats::rlnorm(n, 5, 0.8)))
  },
  "overdispersed counts" = function(n = 80, x = stats::runif(n)) {
    data.frame(x, y = stats::rnbinom(n, mu = exp(1 + x), size = exp(1 + x) / 2))
  },
  "30 clusters" = function(g = rep(1:30, 10), x = stats::rnorm(30)[g] + stats::rnorm(300)) {
    data.frame(x, g, y = 1 + x + stats::rnorm(30)[g] + stats::rnorm(300))
  },
  "AR(1) of 0.7" = function(n = 100, x = seq_len(n) / n) {
    data.frame(x, y = 1 + x + as.vector(stats::arima.sim(list(ar = 0.7), n)))
  }
)

covers <- function(name) {
  data <- designs[[name]]()
  fit <- nsgp(y ~ x, data,
    template = ~ a + b * x, start = c(a = 1, b = 1), weights = !!data[["w"]], cluster = data[["g"]],
    family = if (name == "overdispersed counts") stats::poisson() else "auto", threads = 1,
    control = nsgp_control(4, 0)
  )
  ends <- confint(fit)
  ends[, 1] <= 1 & 1 <= ends[, 2]
}

set.seed(1)
shares <- t(vapply(names(designs), function(name) {
  rowMeans(suppressMessages(replicate(runs, covers(name))))
}, c(intercept = 0, slope = 0)))
store_result(data.frame(design = names(designs), runs, shares), "evidence-intervals")
