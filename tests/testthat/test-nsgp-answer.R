# The chosen formula of a call with no setting changed.

answer <- function(..., seed = 1) withr::with_seed(seed, nsgp(..., threads = 1))

# The chosen core with # for each number that is not a whole one or a half.
shape_of <- function(fit) gsub("[0-9]+[.][0-9]{2,}(e[-+][0-9]+)?", "#", chosen_member(fit)$core)

test_that("brain weight is a power of body weight, and a line in logarithms", {
  skip_on_cran()
  skip_if_not_installed("MASS")
  fit <- answer(brain ~ body, MASS::mammals)
  expect_match(chosen_member(fit)$formula, "^[0-9.]+ [*] body\\^0[.]7[0-9]*$")
  expect_equal(fit$family$name, "relative")
  line <- log(brain) ~ log(body)
  expect_equal(coef(answer(line, MASS::mammals)), coef(lm(line, MASS::mammals)))
})

test_that("six planets give Kepler's law, without an intercept", {
  a <- c(0.39, 0.72, 1, 1.52, 5.2, 9.58)
  fit <- answer(y ~ a, data.frame(a, y = round(a^1.5, 2)))
  expect_equal(coef(fit), c(`a^1.5` = 1), tolerance = 1e-3)
})

test_that("a dip is written as a bell about its centre", {
  withr::local_seed(1)
  data <- data.frame(x = 0:13)
  data$y <- 18000 - 12000 * exp(-(data$x - 7.3)^2 / 9.68) + rnorm(14, 0, 250)
  expect_equal(shape_of(answer(y ~ x, data)), "exp(-# * (x - #)^2)")
})

test_that("a vapour pressure is right on its smallest rows too", {
  skip_on_cran()
  fit <- answer(pressure ~ temperature, pressure)
  expect_false("(Intercept)" %in% names(coef(fit)))
  expect_lt(max(abs(log(fitted(fit) / pressure$pressure))), 0.25)
})

test_that("weighted counts of a decay give the exponential", {
  withr::local_seed(4)
  data <- data.frame(t = seq(0, 20, length.out = 40))
  data$y <- rpois(40, 1000 * exp(-data$t / 3.2) + 12)
  expect_equal(shape_of(answer(y ~ t, data, weights = 1 / data$y)), "exp(-# * t)")
})

test_that("curves come out as people write them", {
  skip_on_cran()
  written <- function(data) shape_of(answer(y ~ a, data, control = nsgp_control(generations = 150)))
  expect_equal(written(law_data(2 * a^3, 40, 0.5)), "a^3")
  expect_equal(written(law_data(200 * a / (0.7 + a), 40, 0.5, 0.1)), "a / (# + a)")
  expect_equal(written(law_data(8 - 1700 / (a + 230), 40, 0.002, 10, 100)), "1 / (a + #)")
  growth <- law_data(3 * exp(0.028 * (a - 1950)), 40, 0.03, 1950, 2010)
  expect_equal(written(growth), "exp(# * (a - 1950))")
})

test_that("a real period is found, and noise gives a constant", {
  skip_on_cran()
  seasons <- law_data(10 + 4 * sin(2 * pi * a + 1), 200, 1, 0, 15)
  fit <- answer(y ~ a, seasons, control = nsgp_control(generations = 100))
  grid <- data.frame(a = seq(0.2, 14.8, 0.05))
  expect_lt(max(abs(predict(fit, grid) - 10 - 4 * sin(2 * pi * grid$a + 1))), 0.7)
  expect_equal(chosen_member(answer(y ~ ., law_data(0, 50, 1)))$core, "0")
})

test_that("a spike or a fast wave between the rows is refused, with the reason", {
  data <- data.frame(a = 1:12, y = c(3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8))
  from <- function(start) quick_nsgp(y ~ a, data, start = start, control = quick_control(0))
  expect_error(from("sin(40 * a)"), "faster than the rows")
  peak <- transform(data, y = 1 / (0.001 + (a - 6.5)^2))
  fit <- quick_nsgp(y ~ a, peak, family = "gaussian")
  between <- predict(fit, data.frame(a = seq(1, 12, 0.01)), which = seq_len(nrow(front(fit))))
  expect_lt(max(between), 5 * max(peak$y))
})

test_that("a wave may not run between the times at which rows are repeated", {
  # One period is 6 days, and the rows miss a fifth of its quarters.
  times <- setdiff(seq(0, 60, 1.5), seq(3, 60, 7.5))
  from <- function(a, start) {
    data <- data.frame(a, y = sin(pi * a / 3) + seq_along(a) / 1000)
    quick_nsgp(y ~ a, data, start = start, family = "gaussian", control = quick_control(0))
  }
  expect_match(chosen_member(from(times, "sin(1.0472 * a)"))$core, "sin|cos")
  expect_error(from(rep(times, 4), "sin(1.0472 * a)"), "faster than the rows")
  expect_error(from(times, "sin(1.0472 * a)^2"), "faster than the rows")
})

test_that("a decay with very skewed noise is not taken for a constant", {
  withr::local_seed(3)
  data <- data.frame(a = rep(1:7, 2))
  data$y <- 100 * exp(-data$a) * stats::rgamma(14, 0.8, 0.8)
  fit <- answer(y ~ a, data, family = "relative")
  expect_gt(predict(fit, data.frame(a = 1)), 20 * predict(fit, data.frame(a = 7)))
})

test_that("a sum does not open with a minus that it can avoid", {
  data <- law_data(b - 2 * a, 30, 0)
  expect_equal(chosen_member(answer(y ~ a + b, data))$formula, "b - 2 * a")
})

test_that("the estimate of unseen error starts from leaving one row out", {
  data <- law_data(2 + 3 * a, 60, 1)
  fit <- answer(y ~ a, data, family = "gaussian", control = quick_control())
  line <- lm(y ~ a, data)
  press <- mean((residuals(line) / (1 - hatvalues(line)))^2)
  expect_equal(fit$baseline$loss, press)
  expect_equal(chosen_member(fit)$validation_mse, press, tolerance = 1e-6)
  # With three variables to choose from, the same line had more luck to draw on.
  chosen <- chosen_member(answer(y ~ ., data, family = "gaussian", control = quick_control()))
  expect_equal(chosen$validation_mse, press * exp(log(3) / 60), tolerance = 1e-6)
  expect_gt(nrow(front(fit, on = "validation")), 1)
})

test_that("the linear model beside a family is glm(), refitted without each row", {
  withr::local_seed(1)
  data <- transform(law_data(0, 120), y = rpois(120, exp(0.3 * a)))
  fit <- answer(y ~ a + b, data, family = poisson(), control = quick_control(2))
  left_out <- vapply(seq_len(120), function(row) {
    predict(glm(y ~ a + b, poisson(), data[-row, ]), data[row, ], type = "response")
  }, 0)
  expect_equal(fit$baseline$loss, mean(poisson()$dev.resids(data$y, left_out, 1)), tolerance = 2e-3)
})
