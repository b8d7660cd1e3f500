# Thresholds, reasons, values on new rows, and stability.

risky <- withr::with_seed(1, {
  data <- data.frame(debt = runif(6000), late = runif(6000) < 0.3, other = runif(6000))
  transform(data, y = runif(6000) < plogis(-4 + 4 * debt + 1.5 * late))
})
risky_fits <- lapply(c("bayes", "rulebook"), function(method) aweml(y ~ ., risky[1:600, ], method))

test_that("a threshold decides the class, and one class is explained on every row", {
  fit <- risky_fits[[1]]
  risk <- predict(fit, risky[1:50, ], "prob")[, "TRUE"]
  expect_equal(predict(fit, risky[1:50, ], threshold = 0.2), factor(risk >= 0.2))
  why <- explain(fit, risky[1:50, ])
  expect_equal(why$prediction, risk[why$row])
  expect_error(predict(fit, risky, "prob", threshold = 0.2), "`threshold`")
  expect_error(predict(fit, risky, threshold = 2), "`threshold`")
})

test_that("reasons are true of the row, and name what raises its risk", {
  rows <- data.frame(debt = c(0.95, 0.95, 0.02), late = c(TRUE, FALSE, FALSE), other = 0.5)
  for (fit in risky_fits) {
    found <- reasons(fit, rows, top = 2)
    expect_match(toString(found[1, ]), "late is TRUE")
    expect_match(found$reason_1[1:2], "debt is above")
    expect_no_match(toString(found[2:3, ]), "late is TRUE")
    expect_match(reasons(fit, rows[3, ], adverse = FALSE)$reason_1, "debt is at most")
  }
  expect_error(reasons(aweml(Species ~ ., iris)), "`adverse`")
})

test_that("expected values are nearer those of new rows, and their intervals hold them", {
  rules <- utils::head(rule_table(risky_fits[[1]], sort = "mean_weight", top = 60), 60)
  truth <- vapply(rules$rule, function(rule) {
    with(rule_rows(risky_fits[[1]], rule, risky[-(1:600), ]), {
      mean(plogis(-4 + 4 * debt + 1.5 * late))
    })
  }, 0)
  expect_lt(mean(abs(rules$expected - truth)), mean(abs(rules$value - truth)))
  expect_gte(mean(truth > rules$lower & truth < rules$upper), 0.9)
})

test_that("no probability is near 0 or 1, even if the classes are separate", {
  prob <- predict(aweml(Species ~ ., iris), iris, "prob")
  expect_gt(min(prob), 1e-5)
})

test_that("a useless factor gets no rule in a rulebook, and next to no weight otherwise", {
  skip_on_cran()
  withr::local_seed(1)
  data <- data.frame(x = rnorm(3000), state = sample(state.abb, 3000, TRUE), z = rnorm(3000))
  data$y <- runif(3000) < plogis(-3 + 0.8 * data$x)
  book <- aweml(y ~ ., data, "rulebook")
  expect_no_match(as.data.frame(book)$rule, "state|z")
  expect_lt(abs(mean(predict(book, data, "prob")[, 2]) / mean(data$y) - 1), 0.03)
  why <- explain(aweml(y ~ ., data), data[1:200, ], top = Inf)
  expect_lt(sum(why$weight[grepl("state", why$rule)]) / 200, 0.01)
})

test_that("a true rule returns on resampled rows", {
  skip_on_cran()
  withr::local_seed(1)
  data <- data.frame(x = runif(200), z = runif(200))
  data$y <- (data$x > 0.5) + rnorm(200, sd = 0.2)
  repeats <- stability(aweml(y ~ ., data, "rulebook"), times = 3)
  expect_equal(repeats$rules$share[1], 1)
  expect_equal(repeats$features$feature[1], "x")
  expect_output(print(repeats), "3 fits, each on 75%")
  expect_equal(ggplot2::layer_data(autoplot(repeats))$x, repeats$rules$share)
})

test_that("a fit says that it holds its rows, and can drop them", {
  fit <- risky_fits[[2]]
  expect_output(print(fit), "without_data()", fixed = TRUE)
  expect_equal(without_data(fit), aweml(y ~ ., risky[1:600, ], "rulebook", keep_data = FALSE))
})
