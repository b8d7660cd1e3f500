test_that("tuning's errors are those of fitting each setting on each fold", {
  for (classes in c(0, 3)) {
    data <- aweml_mixed_data(1, classes)
    grid <- list(depth = 1:2, gamma = c(0.1, 5))
    tuned <- withr::with_seed(1, tune_aweml(y ~ ., data, control = aweml_graph(), grid = grid))
    keys <- list(data$y, withr::with_seed(1, runif(120)))
    fold <- max.col(fold_weights(row_evidence(data[1:5], data$y), 4, keys))
    truth <- if (classes == 0) cbind(data$y) else diag(classes)[data$y, ]
    errors <- mapply(function(depth, gamma) {
      sum(vapply(1:4, function(k) {
        fit <- aweml(y ~ ., data[fold != k, ], control = aweml_graph(depth = depth, gamma = gamma))
        sum((aweml_values(fit, data[fold == k, ]) - truth[fold == k, ])^2)
      }, 0))
    }, tuned$tuning$depth, tuned$tuning$gamma)
    expect_equal(tuned$tuning$error, errors / 120)
    expect_false(is.unsorted(errors))
    best <- aweml_graph(depth = tuned$tuning$depth[1], gamma = tuned$tuning$gamma[1])
    expect_identical(tuned$control, best)
    expect_identical(tuned$graphs, aweml(y ~ ., data, control = best)$graphs)
  }
})

test_that("the default search varies the five hyperparameters and the prior's scale", {
  skip_on_cran()
  withr::local_seed(1)
  tuned <- tune_aweml(Species ~ ., iris, control = aweml_control(graphs = 1))
  varied <- c("nbins", "depth", "full_depth", "features_per_node", "kappa", "gamma")
  expect_true(all(lengths(lapply(tuned$tuning[varied], unique)) > 1))
  expect_gt(tuned$tuning$accuracy[1], 0.9)
  expect_output(print(tuned), "Tuned")
})

test_that("a setting past the memory limit is skipped, and a bad grid is named", {
  withr::local_seed(1)
  control <- aweml_control(graphs = 1, max_memory = 1e-4)
  tuned <- tune_aweml(mpg ~ ., mtcars, control = control, grid = list(depth = c(5, 1)))
  expect_equal(tuned$tuning$depth[is.na(tuned$tuning$error)], 5)
  expect_error(tune_aweml(mpg ~ ., mtcars, grid = list(trees = 1)), "trees")
  expect_error(tune_aweml(mpg ~ ., mtcars, grid = list(depth = 0)), "`depth`")
  expect_error(tune_aweml(mpg ~ ., mtcars, folds = 1), "`folds`")
})
