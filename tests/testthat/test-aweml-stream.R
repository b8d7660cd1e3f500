graph_arrays <- function(fit) lapply(fit$graphs, function(graph) graph[names(graph) != "checksum"])

test_that("the order and the batching of learning leave no trace, and unlearning undoes it", {
  for (classes in c(0, 3)) {
    data <- aweml_mixed_data(1, classes)
    fit <- aweml(y ~ ., data[1:40, ], control = aweml_graph())
    before <- serialize(fit, NULL)
    at_once <- quiet_learn(fit, data[41:120, ])
    in_parts <- Reduce(quiet_learn, split(data[120:41, ], 1:5), fit)
    expect_equal(graph_arrays(in_parts), graph_arrays(at_once), tolerance = 1e-12)
    expect_equal(at_once$data, data[names(at_once$data)])
    undone <- Reduce(quiet_unlearn, split(data[41:120, ], 1:2), in_parts)
    expect_equal(graph_arrays(undone), graph_arrays(fit), tolerance = 1e-10)
    expect_equal(aweml_values(undone, data), aweml_values(fit, data), tolerance = 1e-10)
    expect_identical(undone$data, fit$data)
    expect_identical(serialize(fit, NULL), before)
  }
})

test_that("training rows can be unlearnt and learnt again", {
  for (classes in c(0, 2)) {
    data <- aweml_mixed_data(2, classes)
    fit <- aweml(y ~ ., data, control = aweml_graph(), keep_data = FALSE)
    smaller <- quiet_unlearn(fit, data[1:100, ])
    expect_equal(nobs(smaller), 20)
    why <- explain(smaller, data[1, ], top = Inf)
    expect_equal(why$n, vapply(why$rule, function(rule) {
      nrow(rule_rows(fit, rule, data[101:120, ]))
    }, 0, USE.NAMES = FALSE))
    expect_equal(aweml_values(quiet_learn(smaller, data[1:100, ]), data), aweml_values(fit, data))
  }
})

test_that("unlearning a huge outcome is exact if the rows were kept, and warns if not", {
  typo <- transform(mtcars[1, ], mpg = 1e12)
  fit <- aweml(mpg ~ ., mtcars, control = aweml_graph())
  undone <- quiet_unlearn(quiet_learn(fit, typo), typo)
  expect_equal(predict(undone, mtcars, "sd"), predict(fit, mtcars, "sd"), tolerance = 1e-12)
  expect_equal(nobs(undone), 32)
  bare <- aweml(mpg ~ ., mtcars, control = aweml_graph(), keep_data = FALSE)
  expect_warning(
    quiet_unlearn(quiet_learn(bare, typo), typo),
    class = "legible_warning_lost_precision"
  )
})

test_that("weights stream too", {
  data <- aweml_mixed_data(3, 0)
  fit <- aweml(y ~ ., data[1:60, ], control = aweml_graph())
  new <- transform(data[61:120, ], times = rep(0:2, 20))
  weighted <- quiet_learn(fit, new, weights = as_frequencies(times))
  repeated <- learn(fit, new[rep(1:60, new$times), ])
  expect_equal(predict(weighted, data), predict(repeated, data))
  expect_equal(predict(refit(weighted), data), predict(refit(repeated), data))
  thirds <- Reduce(function(fit, i) unlearn(fit, new, weights = times / 3), 1:3, weighted)
  expect_equal(predict(thirds, data), predict(fit, data))
  expect_equal(nobs(thirds), 60)
})

test_that("new levels and classes arrive, in any order, and leave again", {
  data <- aweml_mixed_data(4, 2)
  fit <- aweml(y ~ ., data[1:80, ], control = aweml_graph())
  hull <- transform(data[81:100, ], town = "Hull", colour = "pink", y = "z")
  bath <- transform(data[101:120, ], town = "Bath", colour = "grey", y = "x")
  grown <- learn(learn(fit, hull), bath)
  both <- rbind(hull, bath)
  expect_equal(levels(predict(grown, both)), c("a", "b", "x", "z"))
  expect_gt(mean(predict(grown, both) == both$y), 0.9)
  expected <- predict(grown, both, "prob")
  expect_equal(predict(learn(learn(fit, bath), hull), both, "prob"), expected)
  counts <- lapply(list(bath, hull), aweml_count, fit = fit)
  expect_equal(predict(learn(fit, counts), both, "prob"), expected)
  expect_equal(predict(unlearn(grown, both), data, "prob"), predict(fit, data, "prob"))
  expect_equal(refit(unlearn(grown, both))$graphs, fit$graphs)
})

test_that("rows that cannot have been learnt cannot be unlearnt", {
  skip_on_cran()
  for (keep in c(TRUE, FALSE)) {
    refused <- function(fit, rows) {
      expect_error(unlearn(fit, rows), class = "legible_error_never_learnt")
    }
    fit <- aweml(Species ~ ., iris, keep_data = keep)
    refused(fit, transform(iris[1, ], Species = "virginica"))
    refused(fit, transform(iris[1, ], Species = "rose"))
    refused(fit, iris[rep(1, 60), ])
    expect_error(unlearn(fit, iris), "with none")
    fit <- aweml(mpg ~ ., mtcars, control = aweml_graph(), keep_data = keep)
    refused(fit, transform(mtcars[1, ], mpg = 21.5))
    fit <- aweml(mpg ~ ., mtcars, keep_data = keep)
    refused(fit, transform(mtcars[1, ], mpg = 40))
  }
  expect_error(
    unlearn(aweml(Species ~ ., iris), transform(iris[1, ], Sepal.Width = 3.5001)),
    class = "legible_error_never_learnt"
  )
})

test_that("shards counted on separate workers add up to one pass", {
  skip_on_cran()
  skip_if_not_installed("future")
  old <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(old))
  data <- aweml_mixed_data(5, 3)
  fit <- aweml(y ~ ., data[1:30, ], control = aweml_graph())
  counts <- future::value(lapply(split(data[31:120, ], 1:2), function(shard) {
    future::future(legible::aweml_count(fit, shard, threads = 1))
  }))
  sharded <- quiet_learn(fit, counts)
  expect_identical(sharded$graphs, quiet_learn(fit, data[31:120, ])$graphs)
  expect_equal(nobs(sharded), 120)
  expect_error(refit(sharded), "did not keep")
  expect_identical(unlearn(sharded, counts)$graphs, fit$graphs)
})

test_that("counts from another model are refused", {
  counts <- aweml_count(aweml(Species ~ ., iris[-1, ], control = aweml_graph()), iris)
  expect_output(print(counts), "150 rows")
  expect_error(learn(aweml(Species ~ ., iris, control = aweml_graph()), counts), "another model")
})

test_that("empty batches and missing outcomes add nothing", {
  fit <- aweml(mpg ~ ., mtcars, control = aweml_graph())
  expect_identical(learn(fit, mtcars[0, ]), fit)
  expect_identical(unlearn(fit, mtcars[0, ]), fit)
  expect_message(same <- learn(fit, transform(mtcars, mpg = NA)), class = "legible_message_dropped")
  expect_identical(same, fit)
  expect_error(learn(fit, mtcars[-1]), "mpg")
})

test_that("a refit equals a fresh fit", {
  formula <- log(mpg) ~ sqrt(wt) + factor(cyl) + hp
  fit <- aweml(formula, mtcars[1:12, ], "literal", aweml_control(depth = 2))
  fresh <- aweml(formula, mtcars, "literal", aweml_control(depth = 2))
  expect_equal(refit(quiet_learn(fit, mtcars[13:32, ])), fresh)
  expect_equal(refit(fit, mtcars), fresh)
  x <- as.matrix(mtcars[-1])
  expect_equal(refit(aweml(x[1:9, ], mtcars$mpg[1:9]), x, mtcars$mpg), aweml(x, mtcars$mpg))
})
