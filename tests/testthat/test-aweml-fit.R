first_cuts <- function(x, y, ...) {
  aweml(data.frame(x), y, control = aweml_control(graphs = 1, ...))$graphs[[1]]$cuts[[1]]
}

test_that("supervised cuts are those of an exhaustive greedy search", {
  withr::local_seed(1)
  for (i in 1:4) {
    x <- sample(25, 80, TRUE)
    y <- factor(findInterval(x + rnorm(80, sd = 5), c(8, 17)))
    expect_equal(first_cuts(x, y), naive_supervised_cuts(x, diag(3)[y, ], 4))
    z <- sin(x / 3) + rnorm(80, sd = 0.2)
    expect_equal(first_cuts(x, z, binning = "supervised"), naive_supervised_cuts(x, cbind(z), 8))
  }
})

test_that("quantile cuts share out the rows that are left, and few values each get a bin", {
  expect_equal(first_cuts(1:20, 1:20, nbins = 4), c(5.5, 10.5, 15.5))
  expect_equal(first_cuts(c(rep(0, 11), 1:9), 1:20, nbins = 4), c(0.5, 3.5, 6.5))
  expect_equal(first_cuts(c(1, 2, 10, 1, 2, 10), 1:6), c(1.5, 6))
})

test_that("cuts separate values that are adjacent, tiny or huge", {
  for (pair in list(c(1, 1 + 2^-52), c(0, 5e-324), c(-1e308, 1.7e308), 1e15 + 0:1)) {
    fit <- aweml(data.frame(x = rep(pair, 10)), rep(c("a", "b"), 10))
    expect_equal(as.character(predict(fit, data.frame(x = pair))), c("a", "b"))
    expect_equal(nrow(rule_rows(fit, explain(fit, data.frame(x = pair[1]))[1, ])), 10)
  }
})

test_that("a frequency weight of 2 is the row twice", {
  for (classes in c(0, 3)) {
    data <- aweml_mixed_data(2, classes)
    times <- rep(0:3, 30)
    weighted <- aweml(y ~ ., data, weights = as_frequencies(times))
    repeated <- aweml(y ~ ., data[rep(1:120, times), ])
    expect_equal(aweml_values(weighted, data), aweml_values(repeated, data))
  }
})

test_that("neither the threads, the order of the rows nor the seed changes a result", {
  for (classes in c(0, 3)) {
    data <- aweml_mixed_data(3, classes)
    fit <- aweml(y ~ ., data, control = aweml_graph(), threads = 1)
    expect_identical(aweml(y ~ ., data, control = aweml_graph(), threads = 2), fit)
    for (verb in list(aweml_values, explain, rule_table, learn)) {
      expect_identical(verb(fit, data, threads = 2), verb(fit, data, threads = 1))
    }
    reversed <- aweml(y ~ ., data[120:1, ], control = aweml_graph())
    expect_equal(aweml_values(reversed, data), aweml_values(fit, data))
  }
})

test_that("a missing value or an unseen level meets no condition", {
  data <- aweml_mixed_data(4, 2)
  fit <- aweml(y ~ ., data)
  blank <- data.frame(size = NA, count = NA, flag = NA, colour = NA, town = NA)
  expect_equal(as.vector(predict(fit, blank, "prob")), c(0.5, 0.5))
  expect_gt(predict(fit, replace(blank, "size", 2), "prob")[, "b"], 0.8)
  expect_warning(
    unseen <- predict(fit, transform(data, town = "Hull"), "prob"),
    class = "legible_warning_unseen_level"
  )
  expect_identical(unseen, predict(fit, transform(data, town = NA), "prob"))
})

test_that("one row, one class, no feature and no new rows all work", {
  expect_equal(predict(aweml(mpg ~ ., mtcars[1, ]), mtcars[2:3, ]), c(21, 21))
  expect_equal(predict(aweml(mpg ~ 1, mtcars), mtcars[1, ]), mean(mtcars$mpg))
  expect_equal(explain(aweml(mpg ~ 1, mtcars), mtcars[1, ])$rule, "(baseline)")
  for (method in c("bayes", "heuristic", "literal")) {
    fit <- aweml(Species ~ ., iris[1:50, ], method = method)
    expect_equal(as.vector(predict(fit, iris[150, ], "prob")), c(1, 0, 0))
    fit <- aweml(Species ~ ., iris[1:100, ], method = method)
    expect_equal(unname(predict(fit, iris, "prob")[, "virginica"]), rep(0, 150))
  }
  expect_equal(dim(predict(fit, iris[0, ], "prob")), c(0, 3))
  expect_equal(nrow(explain(fit, iris[0, ])), 0)
  expect_equal(nrow(explain(fit, iris[0, ], by = "feature")), 0)
})

test_that("shifting and scaling the outcome shifts and scales the prediction", {
  fit <- aweml(mpg ~ ., mtcars, control = aweml_graph())
  for (scale in c(2^-200, 2^200)) {
    scaled <- aweml(mtcars[-1], mtcars$mpg * scale, control = aweml_graph())
    expect_equal(predict(scaled, mtcars) / scale, predict(fit, mtcars))
  }
  whole <- round(mtcars$mpg)
  spread <- function(y) predict(aweml(mtcars[-1], y, control = aweml_graph()), mtcars, "sd")
  expect_equal(spread(whole + 1e9), spread(whole), tolerance = 1e-4)
  expect_error(aweml(mtcars[-1], mtcars$mpg * 1e200), "Rescale")
})

test_that("wide data is screened to the features that are best alone", {
  withr::local_seed(5)
  x <- matrix(rnorm(80 * 150), 80)
  fit <- aweml(x, x[, 140] > 0, control = aweml_graph(max_features = 10))
  weights <- tidy(fit, by = "feature")
  expect_equal(weights$feature[1], "x140")
  expect_lte(sum(weights$weight > 0), 11)
})

test_that("a graph past the memory limit is refused, naming the setting to lower", {
  control <- aweml_control(graphs = 1, full_depth = 3, max_memory = 1e-4)
  expect_error(aweml(mpg ~ ., mtcars, control = control), "lower `full_depth`")
  control <- aweml_control(max_memory = 1e-4)
  expect_error(aweml(mpg ~ ., mtcars, control = control), class = "legible_error_too_large")
})

test_that("the fit and its print name the engine", {
  engine <- function(method, ...) aweml(Species ~ ., iris, method, aweml_control(...))
  expect_equal(glance(engine("bayes", depth = 2))$engine, "pool")
  expect_equal(engine("rulebook", max_rules = 2)$engine, "rulebook")
  expect_identical(engine("bayes", kappa = 10)$graphs, engine("bayes", graphs = 1)$graphs)
  expect_output(print(engine("literal")), "(literal Bayesian graph)", fixed = TRUE)
  expect_error(aweml_control(graphs = 8), "must be 1")
})

test_that("bad arguments are named", {
  expect_error(aweml_control(depth = 13), "`depth`")
  expect_error(aweml_control(max_rules = 0), "`max_rules`")
  expect_error(aweml_control(surprise = NULL), "`surprise`")
  expect_error(aweml(mpg ~ ., mtcars, control = list()), "`control`")
  expect_error(aweml(mpg ~ ., mtcars, method = "heuristic"), "only classifies")
  control <- aweml_control(imbalance = TRUE, multiclass = "joint")
  expect_error(aweml(Species ~ ., iris, control = control), "`multiclass`")
  fit <- aweml(mpg ~ ., mtcars, control = aweml_graph(), keep_data = FALSE)
  expect_error(predict(fit, mtcars, type = "prob"), "`type`")
  expect_error(predict(fit, new_data = mtcars), class = "rlib_error_dots_nonempty")
  expect_error(predict(fit), "keep_data")
  expect_error(explain(fit, mtcars, class = "a"), "`class`")
})

test_that("fits work in forked workers", {
  skip_on_os("windows")
  run <- function(i) aweml_values(aweml(Species ~ ., iris, threads = 2), iris, threads = 2)
  expected <- run()
  expect_identical(parallel::mclapply(1:2, run, mc.cores = 2), list(expected, expected))
})

test_that("Ctrl-C stops a fit and a prediction, and progress is reported", {
  skip_on_os("windows")
  fit <- aweml(Species ~ ., iris)
  shares <- numeric()
  run <- list(threads = 2L, progress = function(share) {
    shares <<- c(shares, share)
    if (length(shares) == 1) suspendInterrupts(tools::pskill(Sys.getpid(), tools::SIGINT))
  })
  stopped <- function(expr) tryCatch(is.null(expr), interrupt = function(signal) "stopped")
  # A second thread could finish so few rows before the first looks for an interrupt.
  expect_equal(stopped(aweml_predictions(fit, iris[1:4], replace(run, "threads", 1L))), "stopped")
  shares <- numeric()
  training <- read_training(iris[1:4], iris$Species, NULL, NULL, rlang::quo(NULL), TRUE, FALSE)
  expect_equal(stopped(train_aweml(training, "bayes", aweml_control(), run, FALSE)), "stopped")
  expect_true(length(shares) > 0 && all(shares >= 0 & shares <= 1))
})
