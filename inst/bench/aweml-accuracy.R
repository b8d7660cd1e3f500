# The accuracy of aweml() under the protocol of aweml-protocol.R. Nothing is tuned to a data set.
#   Rscript inst/bench/aweml-accuracy.R
library(legible)
source("inst/bench/aweml-protocol.R")

variant <- function(method = "bayes", ...) {
  function(x, y, new_x) {
    fit <- aweml(x, y, method, aweml_control(...), threads = 1)
    predicted <- function(type) {
      suppressWarnings(predict(fit, new_x, type, threads = 1), "legible_warning_unseen_level")
    }
    if (is.factor(y)) predicted("prob") else cbind(predicted("numeric"), predicted("sd"))
  }
}

models <- list(
  default = variant(), ten_rules = variant(max_rules = 10), one_graph = variant(graphs = 1)
)
older <- list(literal = variant("literal"), heuristic = variant("heuristic"))

# Fits every tenth training row, and streams the rest.
streamed <- function(x, y, new_x) {
  first <- seq(1, length(y), 10)
  fit <- aweml(x[first, ], y[first], threads = 1)
  fit <- suppressMessages(learn(fit, x[-first, ], y[-first], threads = 1))
  predict(fit, new_x, "prob", threads = 1)
}

write_result(rbind(
  run_benchmark(names(benchmark_sets), models), run_benchmark(c("slides", "further"), older),
  run_benchmark("slides", list(streamed = streamed), only = "bank")
), "accuracy")
