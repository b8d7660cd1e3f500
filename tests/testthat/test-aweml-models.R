one_graph <- aweml_control(graphs = 1, full_depth = 2, depth = 2)
worked_rules <- c("(baseline)", "x1 <= 0.5", "x2 <= 0.5", "x1 <= 0.5 & x2 <= 0.5")

expect_within <- function(actual, expected, by) expect_lt(max(abs(actual - expected)), by)

test_that("the worked classifier has the hand-calculated prediction and weights", {
  case <- aweml_worked_case()
  for (control in list(one_graph, aweml_control(multiclass = "blend"))) {
    fit <- aweml(class ~ x1 + x2, case, control = control)
    expect_within(predict(fit, case[1, ], "prob")[, "1"], 0.946459, 1e-6)
    why <- explain(fit, case[1, ])
    weights <- why$weight[match(worked_rules, why$rule)]
    expect_within(weights, c(0.078699, 0.062250, 0.062250, 0.796801), 1e-6)
  }
  fit <- aweml(class ~ x1 + x2, case, method = "heuristic", control = one_graph)
  expect_within(predict(fit, case[1, ], "prob")[, "1"], 0.882392, 1e-6)
})

test_that("the worked regression has the hand-calculated prediction and weights", {
  case <- aweml_worked_case()
  fit <- aweml(response ~ x1 + x2, case, control = one_graph)
  expect_within(predict(fit, case[1, ]), 5.809419, 1e-6)
  why <- explain(fit, case[1, ])
  weights <- why$weight[match(worked_rules, why$rule)]
  expect_within(weights, c(0.038295, 0.040474, 0.081555, 0.839676), 1e-6)
})

# `naive(case, graph, row)` gives a row's values before any last division.
expect_like_naive <- function(classes, method, settings, naive, type = NULL) {
  shapes <- list(c(3, 1, 2), c(2, 0, 3), c(3, 2, 1))
  for (seed in seq_along(shapes)) {
    shape <- shapes[[seed]]
    case <- aweml_binned_case(seed + 10 * classes, classes)
    control <- do.call(aweml_control, c(
      list(graphs = 1, depth = shape[1], full_depth = shape[2], features_per_node = shape[3]),
      settings
    ))
    fit <- aweml(case$x, case$y, method, control)
    graph <- naive_graph(case$bins, case$t, shape[1], shape[2], shape[3])
    for (row in 1:2) {
      expected <- naive(case, graph, case$bins[row, ])
      if (classes > 0) expected <- expected / sum(expected)
      actual <- predict(fit, case$x[row, ], type %||% if (classes > 0) "prob" else "numeric")
      expect_equal(as.vector(actual), expected, tolerance = 1e-9)
    }
  }
}

each_class <- function(model, ...) {
  function(case, graph, row) {
    apply(case$t, 2, function(t) model(case$bins, cbind(t, deparse.level = 0), graph, row, ...)$z)
  }
}

test_that("the Bayesian model agrees with a naive version", {
  skip_on_cran()
  joint <- function(case, graph, row) naive_bayes(case$bins, case$t, graph, row, 3, 0.5)$z
  for (classes in c(0, 2, 3)) {
    expect_like_naive(classes, "bayes", list(kappa = 3, gamma = 0.5), joint)
  }
  spread <- function(case, graph, row) sqrt(naive_bayes(case$bins, case$t, graph, row)$v)
  expect_like_naive(0, "bayes", list(), spread, type = "sd")
})

test_that("per-class weights and the imbalance option agree with a naive version", {
  skip_on_cran()
  expect_like_naive(3, "bayes", list(multiclass = "per_class"), each_class(naive_bayes))
  expect_like_naive(3, "bayes", list(imbalance = TRUE), each_class(naive_bayes, imbalance = TRUE))
})

test_that("the literal model agrees with a naive version", {
  skip_on_cran()
  expect_like_naive(3, "literal", list(), each_class(naive_literal))
  expect_like_naive(0, "literal", list(), each_class(naive_literal, imbalance = FALSE))
})

test_that("the heuristic model and its options agree with a naive version", {
  skip_on_cran()
  options <- list(
    list(), list(usefulness = "scaled"), list(usefulness = "none", imbalance = FALSE),
    list(gentle = TRUE)
  )
  for (settings in options) {
    naive <- function(case, graph, row) {
      do.call(naive_heuristic, c(list(case$bins, case$t, graph, row), settings))$z
    }
    expect_like_naive(3, "heuristic", settings, naive)
    if (length(settings) == 0) expect_like_naive(2, "heuristic", settings, naive)
  }
})

test_that("blended weights are the per-class weights, averaged by squared probability", {
  data <- aweml_mixed_data(1, 3)
  fit <- function(kind) aweml(y ~ ., data, control = aweml_control(graphs = 1, multiclass = kind))
  separate <- fit("per_class")
  votes <- predict(separate, data[1, ], "prob")[1, ]^2
  by_class <- vapply(names(votes), function(class) {
    why <- explain(separate, data[1, ], class = class, top = Inf)
    colSums(why[c("n_a", "n_b", "n_c")] / why$n * why$weight)
  }, votes)
  expect_equal(
    as.vector(predict(fit("blend"), data[1, ], "prob")), as.vector(by_class %*% votes) / sum(votes)
  )
})

test_that("learning gives the naive model with the old graph and all rows' statistics", {
  for (classes in c(0, 3)) {
    case <- aweml_binned_case(4, classes, n = 70)
    control <- aweml_control(graphs = 1, depth = 3, features_per_node = 2)
    fit <- aweml(case$x[1:25, ], case$y[1:25], control = control)
    fit <- quiet_learn(fit, case$x[26:70, ], y = case$y[26:70])
    graph <- naive_graph(case$bins[1:25, ], case$t[1:25, , drop = FALSE], 3, 1, 2)
    for (row in c(1, 30, 50, 70)) {
      expected <- naive_bayes(case$bins, case$t, graph, case$bins[row, ])$z
      expect_equal(as.vector(aweml_values(fit, case$x[row, ])), expected, tolerance = 1e-9)
    }
  }
})

test_that("the default model predicts held-out rows well", {
  held_out <- seq(1, 150, 3)
  fit <- aweml(Species ~ ., iris[-held_out, ])
  expect_gt(mean(predict(fit, iris[held_out, ]) == iris$Species[held_out]), 0.9)

  withr::local_seed(1)
  data <- data.frame(a = runif(600), b = runif(600), noise = runif(600))
  data$y <- sin(6 * data$a) * (data$b > 0.5) + rnorm(600, sd = 0.1)
  fit <- aweml(y ~ ., data[1:400, ])
  errors <- residuals(fit, data[-(1:400), ])
  expect_lt(mean(errors^2), 0.2 * var(data$y))
  expect_gt(mean(abs(errors) < 2 * predict(fit, data[-(1:400), ], "sd")), 0.9)
})

test_that("one graph matches an independent implementation on the voting records", {
  skip_on_cran()
  path <- file.path(Sys.getenv("LEGIBLE_DATA_DIR"), "classification", "voting.csv")
  skip_if_not(file.exists(path), "LEGIBLE_DATA_DIR does not hold the voting records")
  votes <- read.csv(path, stringsAsFactors = TRUE)
  fold <- ((seq_len(nrow(votes)) - 1) * 7919) %% 10007 %% 10
  log_loss <- function(method) {
    misses <- lapply(0:9, function(k) {
      fit <- aweml(class ~ ., votes[fold != k, ], method, aweml_control(graphs = 1))
      residuals(fit, votes[fold == k, ])
    })
    -mean(log(1 - unlist(misses)))
  }
  losses <- vapply(c("bayes", "literal", "heuristic"), log_loss, 0)
  expect_within(losses, c(0.1122, 0.1181, 0.1438), 1e-4)
})
