test_that("bad series are refused with their cause", {
  skip_on_cran()
  data <- cbind(logistic_growth(), flat = 1, name = letters[1:5])
  refused <- function(message, formula = x ~ 1, rows = data, ...) {
    expect_error(nsgp_ode(formula, rows, time = "t", ...), message, class = "legible_error")
  }
  refused("too few times", rows = data[1:4, ])
  refused("too few times", rows = transform(data, t = t %% 2))
  refused("\"flat\" is a state, but never changes", cbind(x, flat) ~ 1)
  refused("lacks the column \"y\"", y ~ 1)
  refused("lacks the column \"t\"", rows = data[-1])
  refused("holds categories", x ~ name)
  refused("one role", x ~ x)
  refused("infinite", rows = transform(data, x = 1 / t))
  refused("has no value", x ~ flat, transform(data, flat = NA_real_))
  wide <- data.frame(t = 1:9, matrix(1:99, 9))
  refused("at most 10 states", cbind(X1, X2, X3, X4, X5, X6, X7, X8, X9, X10, X11) ~ 1, wide)
  refused("must be a formula", ~x)
  refused("one of", noise = "large")
  refused("some of the states", positive = "y")
  refused("no use for", control = nsgp_control(islands = 2))
  refused("not measured", template = list(y = ~ -k * y))
  refused("a column but not a state", template = list(x = ~ -k * x, flat = ~k))
  refused("no measurement depends on", template = list(x = ~ -k * x, y = ~ k * x))
  refused("a name for each state", template = list(~ -k * x))
  refused("only numbers, inputs and constants", initial = list(x = ~ 2 * x))
  refused("after the first time", initial = list(t = 3))
  refused("No system", template = ~ k * log(-x))
})

test_that("rows without a time are dropped, and any name serves", {
  set.seed(1)
  data <- stats::setNames(logistic_growth(0.02), c("state", "cells / ml"))
  data$state[3] <- NA
  expect_message(
    fit <- nsgp_ode(cbind(`cells / ml`) ~ 1, data, time = "state", threads = 1),
    "Dropped 1 row"
  )
  expect_equal(predict(fit, data[-3, ])[[2]], as.vector(fitted(fit)), tolerance = 1e-6)
  expect_match(formula_latex(fit), "^\\\\frac[{]d.*cells")
  data <- transform(logistic_growth(), size = exp(x / 10))
  known <- list(y = ~ r * y * (1 - y / K))
  logged <- nsgp_ode(cbind(y = 10 * log(size)) ~ 1, data, time = "t", template = known)
  expect_equal(coef(logged), c(r = 0.4, K = 50), tolerance = 1e-6)
})

test_that("bad requests for a prediction are refused", {
  fit <- nsgp_ode(circumference ~ 1, Orange, time = "age", template = ~ k[Tree])
  expect_error(predict(fit, times = 0), "back before the start")
  expect_error(predict(fit, data.frame(Tree = "9", age = 500)), "needs `initial`")
  expect_error(predict(fit, times = 1:2, initial = c(height = 1)), "one number for each state")
  expect_error(predict(fit, Orange, times = 200), "not both")
  expect_error(predict(fit, which = 9), class = "legible_error_argument")
})
