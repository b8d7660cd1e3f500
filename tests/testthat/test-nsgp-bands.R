test_that("freed exponents leave the formula's value as it is", {
  model <- list(
    expr = quote(b0 + b1 * sqrt(x) / z + b2 * x^(2 / 3) + b3 * pmax(z - 2, 0)),
    constants = data.frame(name = paste0("b", 0:3), role = "fitted", value = 1:4)
  )
  freed <- with_free_exponents(model, c("x", "z"))
  expect_equal(freed$constants$value[-(1:4)], c(0.5, 1, 2 / 3))
  columns <- list(x = 1:5, z = 5:1)
  expect_equal(model_values(freed, columns, 5), model_values(model, columns, 5))
})

test_that("the band of a power law covers at its ends, though its exponent is rounded", {
  skip_on_cran()
  new <- data.frame(x = c(1, 10, 100))
  shares <- vapply(1:20, function(seed) {
    withr::local_seed(seed)
    data <- data.frame(x = 10^stats::runif(40, 0, 2))
    data$y <- 2 * data$x^0.7 * stats::rgamma(40, 25, 25)
    fit <- quick_nsgp(y ~ x, data, family = "relative", control = nsgp_control(30, 5))
    covered(predict(fit, new, interval = "confidence"), 2 * new$x^0.7)
  }, 0)
  expect_gte(mean(shares), 0.88)
})

test_that("bands widen beyond the data, and need only the formula's own columns", {
  data <- law_data(log(a) + 0.05 * b, n = 60, noise = 0.1)
  fit <- quick_nsgp(y ~ ., data)
  new <- data.frame(a = c(3, 25), b = 3, c = 3)
  band <- suppressMessages(predict(fit, new, interval = "confidence", se.fit = TRUE))
  widening <- (band$fit[, "upr"] - band$fit[, "lwr"]) / (2 * 1.96 * band$se.fit)
  expect_gt(widening[2], max(widening[1], 1.5))
  own <- new[all.vars(str2lang(chosen_member(fit)$formula))]
  expect_true(all(is.finite(suppressMessages(predict(fit, own, interval = "confidence")))))
})

test_that("intervals keep to the constraints and to the family's range", {
  skip_on_cran()
  data <- data.frame(x = 1:30, y = pmin(100, 100 * (1 - exp(-(1:30) / 4)) + 3 * cos(7 * (1:30)^2)))
  shapes <- nsgp_constraints(bounds = c(0, 100), through = data.frame(x = 0, y = 0))
  fit <- quick_nsgp(y ~ x, data, constraints = shapes)
  for (kind in c("confidence", "prediction")) {
    expect_between(predict(fit, data.frame(x = 0:30), interval = kind), -1e-6, 100)
  }
  expect_lt(max(abs(predict(fit, data.frame(x = 0), interval = "confidence"))), 1e-4)

  data <- data.frame(x = 1:8, y = c(3, -4, 6, 0, -2, 9, -1, 5))
  fit <- quick_nsgp(y ~ x, data, template = ~ constant(a, lower = 0, upper = 1) * x + b)
  expect_equal(unname(confint(fit)["a", ]), c(0, 1))
  data$y <- 2 * data$x + data$y %% 2
  fit <- quick_nsgp(y ~ x, data, family = poisson("identity"), template = ~ a + b * x)
  expect_warning(
    ends <- suppressMessages(predict(fit, data.frame(x = c(-5, 4)), interval = "prediction")),
    "leaves the outcome's range"
  )
  expect_identical(is.na(ends[, "lwr"]), c(TRUE, FALSE))
})
