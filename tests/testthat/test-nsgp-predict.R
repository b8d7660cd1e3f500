test_that("a prediction from 10,000 columns reads and checks only those that it uses", {
  skip_on_cran()
  withr::local_seed(1)
  data <- as.data.frame(matrix(stats::runif(20 * 10000), 20))
  fit <- quick_nsgp(data, 2 * data$V77, start = "V77", control = nsgp_control(4, 0))
  expect_equal(predict(fit, data.frame(V77 = 0.5)), 1)
  checks <- 0
  count <- as.call(list(function() checks <<- checks + 1))
  suppressMessages(trace("is_blueprint", count, where = predict.nsgp, print = FALSE))
  withr::defer(suppressMessages(untrace("is_blueprint", where = predict.nsgp)))
  expect_equal(predict(fit, transform(data[1, ], V1 = "not a number")), 2 * data$V77[1])
  expect_equal(checks, 0)
  fit$blueprint$predictors[[5]]$type <- NA
  expect_error(predict(fit, data), class = "legible_error_damaged")
  expect_equal(checks, 1)
})
