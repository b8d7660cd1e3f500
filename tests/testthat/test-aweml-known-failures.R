# Faults that have been reported against similar packages.

test_that("the rules that are shown are the model, within the limit that was set", {
  fit <- aweml(mpg ~ ., mtcars, control = aweml_control(max_rules = 4))
  why <- explain(fit, mtcars[1:5, ])
  means <- vapply(why$rule, function(rule) mean(rule_rows(fit, rule, mtcars)$mpg), 0)
  expect_equal(as.vector(rowsum(why$weight * means, why$row)), predict(fit, mtcars[1:5, ]))
  expect_lte(max(table(why$row)), 4)
})

test_that("any column name works, unchanged, and is quoted in a rule", {
  expected <- predict(aweml(mpg ~ ., mtcars, control = aweml_graph()), mtcars)
  odd <- mtcars
  names(odd)[-1] <- c("N", "gamma", "exp", "pi", "car weight", "T", "if", "a`b", "1st", "weights")
  fit <- aweml(mpg ~ ., odd, control = aweml_graph())
  expect_identical(predict(fit, odd), expected)
  expect_identical(predict(refit(fit), odd), expected)
  expect_setequal(tidy(fit, by = "feature")$feature, c(names(odd)[-1], "(baseline)"))
  expect_match(rule_table(fit, top = Inf)$rule, "`car weight` <=", fixed = TRUE, all = FALSE)
})

test_that("columns are matched by name, and a missing one is named", {
  fit <- aweml(Species ~ ., iris, control = aweml_graph())
  expect_identical(predict(fit, iris[5:1], "prob"), predict(fit, iris, "prob"))
  expect_identical(learn(fit, iris[5:1]), learn(fit, iris))
  expect_error(predict(fit, iris[-2]), "Sepal.Width")
})

test_that("integer and double storage agree, and a real change of type is an error", {
  whole <- transform(mtcars, cyl = as.integer(cyl), hp = as.integer(hp))
  fit <- aweml(mpg ~ cyl + hp, whole, control = aweml_graph())
  expect_identical(predict(fit, mtcars), predict(fit, whole))
  expect_equal(nobs(unlearn(fit, mtcars[1:2, ])), 30)
  expect_error(predict(fit, transform(mtcars, cyl = factor(cyl))), "cyl")
})

test_that("a constant outcome gives the constant model", {
  for (method in c("bayes", "literal")) {
    fit <- aweml(mtcars, rep(0.1, 32), method)
    expect_identical(predict(fit, mtcars), rep(0.1, 32))
    expect_identical(predict(fit, mtcars, "sd"), rep(0, 32))
  }
})

test_that("a constant predictor has no influence", {
  padded <- cbind(one = 1, same = "a", empty = NA, iris)
  expect_identical(
    predict(aweml(Species ~ ., padded), transform(padded, one = 5), "prob"),
    predict(aweml(Species ~ ., iris), iris, "prob")
  )
})

test_that("a fit neither uses nor disturbs the random number generator", {
  withr::local_seed(1)
  state <- .Random.seed
  fit <- aweml(Species ~ ., iris, threads = 1)
  expect_identical(.Random.seed, state)
  expect_identical(withr::with_seed(2, aweml(Species ~ ., iris, threads = 2)), fit)
})

test_that("a saved fit predicts and goes on learning in a fresh process", {
  skip_on_cran()
  skip_if_not_installed("callr")
  fit <- aweml(Species ~ ., iris[c(TRUE, FALSE), ], control = aweml_graph())
  path <- withr::local_tempfile()
  saveRDS(fit, path)
  continued <- callr::r(function(path) {
    predict(legible::learn(readRDS(path), iris[c(FALSE, TRUE), ]), iris, "prob")
  }, list(path))
  expect_identical(continued, predict(learn(fit, iris[c(FALSE, TRUE), ]), iris, "prob"))
})

test_that("text labels come back as a factor, and name the probabilities", {
  labels <- ifelse(mtcars$am == 1, "by hand", "automatic")
  fit <- aweml(mtcars[c("wt", "gear")], labels)
  expect_identical(predict(fit, mtcars[c(1, 5), ]), factor(labels[c(1, 5)]))
  expect_identical(colnames(predict(fit, mtcars, "prob")), c("automatic", "by hand"))
  expect_identical(levels(predict(aweml(am == 1 ~ wt, mtcars), mtcars)), c("FALSE", "TRUE"))
})

test_that("zero weight equals leaving the row out", {
  corrupt <- rbind(iris, transform(iris, Species = rev(Species), Petal.Width = -Petal.Width))
  fit <- aweml(Species ~ ., corrupt, weights = rep(1:0, each = 150))
  expect_identical(fit$pool, aweml(Species ~ ., iris)$pool)
})

test_that("the mean training probability is close to the base rate", {
  data <- data.frame(x = 1:100)
  for (y in list(data$x > 90, data$x %% 10 == 0)) {
    expect_lt(abs(mean(predict(aweml(data, y), data, "prob")[, "TRUE"]) - 0.1), 0.02)
  }
})

test_that("an ordered outcome is predicted as one, so that the two can be compared", {
  data <- transform(iris, Species = as.ordered(Species))
  predicted <- predict(aweml(Species ~ ., data, control = aweml_control(graphs = 1)), data)
  expect_s3_class(predicted, "ordered")
  expect_gt(mean(predicted == data$Species), 0.9)
})
