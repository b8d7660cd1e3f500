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
write_result(rbind(
  run_benchmark(names(benchmark_sets), models), run_benchmark(c("slides", "further"), older)
), "accuracy")
