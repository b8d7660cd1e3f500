line_in_time <- function(data) {
  quick_nsgp(y ~ t, data, template = ~ a + b * t, family = "gaussian", validation = NULL)
}

test_that("subjects that come one after another get the errors of their clusters", {
  data <- withr::with_seed(1, {
    rows <- expand.grid(t = 1:8, subject = 1:20)
    transform(rows, y = t + 2 * stats::rnorm(20)[subject] + stats::rnorm(160, sd = 0.5))
  })
  fit <- line_in_time(data)
  means <- tapply(data$y, data$subject, mean)
  band <- predict(fit, data.frame(t = 4.5), interval = "confidence")
  expect_equal(unname(band[1, 2:3]), as.vector(stats::t.test(means)$conf.int), tolerance = 0.01)
  expect_output(print(fit), "20 runs")
  data$y <- data$t + withr::with_seed(1, stats::rnorm(160))
  expect_equal(vcov(line_in_time(data)), vcov(lm(y ~ t, data)), ignore_attr = TRUE)
})

test_that("beyond a series' period, intervals allow for how it has drifted", {
  skip_on_cran()
  covered <- vapply(1:20, function(seed) {
    walk <- withr::with_seed(seed, cumsum(stats::rnorm(260, sd = 0.5)) + stats::rnorm(260))
    data <- data.frame(t = 1:260, y = (1:260) / 10 + walk)
    ends <- predict(line_in_time(data[1:200, ]), data[201:260, ], interval = "prediction")
    mean(data$y[201:260] >= ends[, "lwr"] & data$y[201:260] <= ends[, "upr"])
  }, 0)
  expect_gt(mean(covered), 0.87)
})
