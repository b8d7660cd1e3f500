# The default aweml() on simulated data, where the truth is known: how well each feature's
# contributions follow its effect, and the mean prediction of a rare event.
#   Rscript inst/bench/aweml-simulated.R
library(legible)
source("inst/bench/aweml-protocol.R")

effects <- list(
  line = function(x) 2 * x, wave = function(x) sin(6 * x), step = function(x) 1 * (x > 0.6),
  bowl = function(x) 6 * (x - 0.5)^2, weak = function(x) 0.8 * x
)

# As many columns again are noise.
contribution_correlations <- function(rows) {
  columns <- c(names(effects), paste0("noise_", seq_along(effects)))
  x <- as.data.frame(replicate(10, runif(rows + 1000), simplify = FALSE), col.names = columns)
  truth <- mapply(function(effect, values) effect(values), effects, x[names(effects)])
  y <- rowSums(truth) + rnorm(nrow(x), sd = 0.5)
  why <- explain(aweml(x[1:rows, ], y[1:rows]), x[-(1:rows), ], by = "feature")
  found <- vapply(names(effects), function(name) {
    own <- why[why$feature == name, ]
    cor(replace(numeric(1000), own$row, own$contribution), truth[-(1:rows), name])
  }, 0)
  data.frame(measure = "correlation", case = names(effects), rows, value = round(found, 3))
}

# The mean prediction for fresh rows, over the event's rate in training.
rare_event_ratio <- function(rate, rows = 10000) {
  x <- as.data.frame(matrix(rnorm(3 * rows * 6), ncol = 6))
  score <- x$V1 + 0.7 * x$V2 - 0.5 * x$V3
  shift <- uniroot(function(shift) mean(plogis(shift + score)) - rate, c(-10, 0))$root
  y <- runif(rows) < plogis(shift + score[1:rows])
  ratio <- mean(predict(aweml(x[1:rows, ], y), x[-(1:rows), ], "prob")[, "TRUE"]) / mean(y)
  data.frame(measure = "rare_ratio", case = as.character(rate), rows, value = round(ratio, 3))
}

set.seed(2024)
write_result(do.call(rbind, c(
  lapply(c(1000, 5000), contribution_correlations), lapply(c(0.01, 0.02, 0.05), rare_event_ratio)
)), "simulated")
