from_start <- function(start, ..., operators = nsgp_control()$operators) {
  control <- nsgp_control(4, 0, operators = operators)
  quick_nsgp(..., start = start, family = gaussian(), control = control)
}

test_that("whole numbers in a start are refitted like any others", {
  expect_lt(best_member(from_start("a^4", y ~ a, law_data(a^4.3)))$train_mse, 1e-15)
  expect_lt(best_member(from_start("exp(-1 * a)", y ~ a, law_data(exp(-1.2 * a))))$train_mse, 1e-20)
})

test_that("a start is accepted if its denominator stays clear of zero", {
  cubic <- "1 / (1 + 0.966 * x + 0.398 * x^2 + 0.0497 * x^3)"
  kirby <- "0.25 * (x^2 + x * 0.39) / (x^2 + x * 0.415 + 0.39)"
  rows <- list(seq(-3.07, 2.2, length.out = 37), 4 / c(1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 64))
  for (k in 1:2) {
    data <- data.frame(x = rows[[k]])
    data$y <- eval(str2lang(c(cubic, kirby)[k]), data)
    fit <- from_start(c(cubic, kirby)[k], y ~ x, data)
    expect_lt(best_member(fit)$train_mse, 1e-12 * stats::var(data$y))
  }
})

test_that("a start may have a fitted exponent, and a refusal names the operator", {
  data <- law_data(8 * a^0.71)
  expect_lt(best_member(from_start("8.5 * a^0.75", y ~ a, data))$train_mse, 1e-20)
  expect_error(from_start("8.5 * a^0.75", y ~ a, data, operators = c("+", "*")), "needs \"\\^\"")
})

test_that("a power of a reciprocal is written as one power", {
  data <- law_data(3 * a^0.7)
  fit <- quick_nsgp(y ~ a, data, start = "(1 / a)^-0.6", control = quick_control(0))
  expect_match(fit$rivals$label, "^3 [*] a\\^0[.]7$")
})
