# Logistic regression, two SVMs and a random forest under the protocol of aweml-protocol.R, each
# tuned by 4-fold cross-validation inside every fold. Needs glmnet, e1071, ranger and mlbench.
#   Rscript inst/bench/aweml-peers.R
source("inst/bench/aweml-protocol.R")

# Tuning uses at most 600 of a fold's rows. The final SVMs use at most 3,000, and the forest and
# the logistic model 10,000.
at_most <- function(n, most) if (n > most) sort(sample.int(n, most)) else seq_len(n)

# `classify(x, y, new_x, setting)` returns classes. Rows are dealt to the inner folds by class.
tuned <- function(prepare, settings, classify, most) {
  function(x, y, new_x) {
    new_x <- prepare(new_x, x)
    x <- prepare(x, x)
    run <- function(rows, on, setting) {
      # glmnet refuses a class of one row.
      rows <- rows[table(y[rows])[y[rows]] > 1]
      as.character(classify(x[rows, ], droplevels(y[rows]), on, setting))
    }
    rows <- at_most(length(y), 600)
    inner <- split(rows[order(y[rows], runif(length(rows)))], seq_along(rows) %% 4)
    hits <- vapply(settings, function(setting) {
      sum(vapply(inner, function(out) sum(run(setdiff(rows, out), x[out, ], setting) == y[out]), 0))
    }, 0)
    factor(run(at_most(length(y), most), new_x, settings[[which.max(hits)]]), levels(y))
  }
}

logistic <- function(x, y, new_x, lambda) {
  family <- if (nlevels(y) > 2) "multinomial" else "binomial"
  # The solver needs a gradual path down to the penalty that is wanted.
  path <- exp(seq(log(3), log(lambda), length.out = 8))
  fit <- suppressWarnings(
    glmnet::glmnet(x, y, family, alpha = 0, lambda = path, standardize = FALSE, thresh = 1e-4)
  )
  predict(fit, new_x, s = lambda, type = "class")
}

svm <- function(x, y, new_x, setting) {
  fit <- e1071::svm(
    x, y,
    kernel = if (length(setting) == 1) "linear" else "radial", cost = setting[1],
    gamma = c(setting, 1)[2] / sum(colMeans(x^2) - colMeans(x)^2),
    scale = FALSE, fitted = FALSE, na.action = identity
  )
  predict(fit, new_x, na.action = identity)
}

forest <- function(x, y, new_x, scale) {
  mtry <- min(ncol(x), max(1, round(scale * sqrt(ncol(x)))))
  fit <- ranger::ranger(
    x = x, y = y, num.trees = 200, mtry = mtry, num.threads = 1, oob.error = FALSE
  )
  predict(fit, new_x, num.threads = 1)$predictions
}

set.seed(1)
peers <- list(
  logistic = tuned(as_design, list(0.03, 0.003), logistic, 10000),
  linear_svm = tuned(as_design, list(0.01, 0.1, 1), svm, 3000),
  rbf_svm = tuned(as_design, list(c(1, 0.3), c(1, 1), c(10, 0.3), c(10, 1)), svm, 3000),
  forest = tuned(fill_gaps, list(1, 2), forest, 10000)
)
results <- run_benchmark(c("slides", "further", "unseen"), peers)
write_result(results[c("group", "dataset", "model", "accuracy", "spread")], "peers")
