# The accuracy of aweml() under the protocol of aweml-protocol.R. Only `tuned` is tuned to a data
# set, inside each fold.
#   Rscript inst/bench/aweml-accuracy.R [slides] [tuned] [others] [graph]
library(legible)
source("inst/bench/aweml-protocol.R")
options(legible.threads = 1)

predicted <- function(fit, y, new_x) {
  of_type <- function(type) {
    suppressWarnings(predict(fit, new_x, type), "legible_warning_unseen_level")
  }
  if (is.factor(y)) of_type("prob") else cbind(of_type("numeric"), of_type("sd"))
}

variant <- function(method, ...) {
  function(x, y, new_x) predicted(aweml(x, y, method, aweml_control(...)), y, new_x)
}

# The variants of the default model share their fits, since `max_rules` acts only in predicting.
fits <- new.env()
pool_fit <- function(x, y, min_rows = 5) {
  key <- rlang::hash(list(x, y, min_rows))
  if (is.null(fits[[key]])) {
    fits[[key]] <- aweml(x, y, control = aweml_control(min_rows = min_rows), keep_data = FALSE)
  }
  fits[[key]]
}

pools <- list(
  default = function(x, y, new_x) predicted(pool_fit(x, y), y, new_x),
  ten_rules = function(x, y, new_x) {
    predicted(utils::modifyList(pool_fit(x, y), list(settings = list(max_rules = 10L))), y, new_x)
  }
)

# By 3-fold cross-validation on at most 300 rows.
tuned <- function(x, y, new_x) {
  set.seed(1)
  rows <- sample(length(y), min(length(y), 300))
  best <- tune_aweml(x[rows, ], y[rows], grid = list(min_rows = c(2, 5)), folds = 3)$control
  predicted(pool_fit(x, y, best$min_rows), y, new_x)
}

# Fits every tenth training row, and streams the rest.
streamed <- function(x, y, new_x) {
  first <- seq(1, length(y), 10)
  fit <- suppressMessages(learn(aweml(x[first, ], y[first]), x[-first, ], y[-first]))
  predict(fit, new_x, "prob")
}

older <- list(literal = variant("literal"), heuristic = variant("heuristic"))
parts <- list(
  slides = function() {
    rbind(
      run_benchmark("slides", pools),
      run_benchmark("slides", list(streamed = streamed), only = "bank")
    )
  },
  tuned = function() run_benchmark("slides", list(tuned = tuned)),
  others = function() run_benchmark(c("further", "regression", "unseen"), pools),
  graph = function() {
    rbind(
      run_benchmark(names(benchmark_sets), list(one_graph = variant("bayes", graphs = 1))),
      run_benchmark(c("slides", "further"), older)
    )
  }
)

# Each part replaces its own rows as soon as it is done.
wanted <- commandArgs(TRUE)
for (part in if (length(wanted) == 0) names(parts) else wanted) {
  both <- rbind(parts[[part]](), utils::read.csv(result_path("accuracy")))
  write_result(both[!duplicated(both[c("dataset", "model")]), ], "accuracy")
}
