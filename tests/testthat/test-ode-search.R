test_that("a clean series gives its law, with round constants", {
  skip_on_cran()
  law <- quote(c(1.5 * hare - 0.8 * hare * lynx, 0.25 * hare * lynx - 1.1 * lynx))
  data <- simulate_system(law, c(hare = 6, lynx = 1), seq(0, 10, by = 0.2))
  set.seed(1)
  fit <- nsgp_ode(cbind(hare, lynx) ~ 1, data, time = "t", threads = 1)
  expected <- c("b1 * hare - b2 * hare * lynx", "b3 * hare * lynx - b4 * lynx")
  expect_identical(named_rates(fit), expected)
  expect_equal(unname(coef(fit)), c(1.5, 0.8, 0.25, 1.1), tolerance = 1e-14)
  expect_match(printed_text(fit), "The fit is exact")
})

test_that("flows between states share their constants, so the total is conserved", {
  skip_on_cran()
  set.seed(2)
  fit <- nsgp_ode(cbind(s, i, r) ~ 1, epidemic(0.03), time = "t", threads = 1)
  expect_identical(named_rates(fit), c("-b1 * s * i", "b1 * s * i - b2 * i", "b2 * i"))
  expect_equal(unname(coef(fit)), c(0.6, 0.2), tolerance = 0.02)
  ahead <- predict(fit, times = c(0, 100), initial = c(s = 2, i = 1, r = 0))
  expect_equal(rowSums(ahead[-1]), c(3, 3))
})

test_that("states may be measured at different, uneven times", {
  set.seed(3)
  times <- c(0, sort(stats::runif(119, 0, 12)))
  data <- simulate_system(quote(c(v, -2 * x - 0.3 * v)), c(x = 1, v = 0), times)
  data[-1] <- data[-1] + stats::rnorm(240, sd = 0.02)
  data$x[c(TRUE, FALSE)] <- NA
  data$v[c(FALSE, TRUE)] <- NA
  fit <- nsgp_ode(cbind(x, v) ~ 1, data, time = "t", threads = 1)
  expect_equal(as.function(fit)(0, c(x = 3, v = 4))[[1]], c(4, -7.2), tolerance = 0.03)
  expect_identical(nobs(fit), 120L)
  expect_identical(is.na(residuals(fit)), is.na(as.matrix(data[-1])), ignore_attr = TRUE)
})

test_that("an input is interpolated, and a date counts days", {
  skip_on_cran()
  set.seed(4)
  rain <- stats::rexp(60) * (stats::runif(60) < 0.4)
  law <- bquote(2 * stats::approx(0:59, .(rain), t, rule = 2)$y - 0.3 * level)
  data <- simulate_system(law, c(level = 3), 0:59, noise = 0.02)
  data <- data.frame(day = as.Date("2021-03-01") + data$t, level = data$level, rain)
  fit <- nsgp_ode(level ~ rain, data[1:50, ], time = "day", threads = 1)
  expect_identical(named_rates(fit), "b1 * rain - b2 * level")
  expect_equal(unname(coef(fit)), c(2, 0.3), tolerance = 0.02)
  ahead <- predict(fit, data[51:60, c("day", "rain")])
  expect_identical(ahead$day, data$day[51:60])
  expect_equal(ahead$level, data$level[51:60], tolerance = 0.05)
  expect_error(predict(fit, times = as.Date("2021-06-01")), "need values of \"rain\"")
  expect_equal(as.function(fit)(0, 1, list(rain = function(t) 5))[[1]], 9.7, tolerance = 0.02)
})

test_that("subjects share a saturable law, and only its rate differs", {
  skip_on_cran()
  set.seed(5)
  rates <- 2 * exp(stats::rnorm(40, sd = 0.3))
  data <- do.call(rbind, lapply(1:40, function(id) {
    times <- c(0, sort(sample(12, 6)))
    law <- bquote(-.(rates[id]) * conc / (4 + conc))
    cbind(id, simulate_system(law, c(conc = stats::runif(1, 8, 25)), times, noise = 0.05))
  }))
  fit <- nsgp_ode(conc ~ 1, data, time = "t", group = "id", threads = 1)
  expect_identical(named_rates(fit), "-b1[id] * conc / (b2 + conc)")
  expect_gt(stats::cor(coef(fit)[1:40], rates), 0.95)
  expect_equal(coef(fit)[["b2"]], 4, tolerance = 0.15)
})

test_that("series that differ only in their starts share every constant", {
  set.seed(6)
  grow <- function(initial) cbind(plot = initial, logistic_growth(0.03, initial))
  data <- do.call(rbind, lapply(c(2, 10, 80), grow))
  fit <- nsgp_ode(x ~ 1, data, time = "t", group = "plot", threads = 1)
  expect_identical(named_rates(fit), "b1 * x - b2 * x^2")
})

test_that("each state gets its own kind of noise", {
  set.seed(7)
  data <- simulate_system(quote(c(-0.4 * a, -0.3 * b)), c(a = 10, b = 10), seq(0, 10, by = 0.1))
  data$a <- data$a * (1 + stats::rnorm(101, sd = 0.1))
  data$b <- data$b + stats::rnorm(101, sd = 0.2)
  known <- list(a = ~ -p * a, b = ~ -q * b)
  fit <- nsgp_ode(cbind(a, b) ~ 1, data, time = "t", template = known)
  expect_identical(is.finite(fit$states$floor), c(TRUE, FALSE))
  expect_match(printed_text(fit), "The noise is (9|10|11)[.0-9]*% in a and 0.(19|2)[0-9]* in b")
  kinds <- c(a = "constant", b = "relative")
  told <- nsgp_ode(cbind(a, b) ~ 1, data, time = "t", template = known, noise = kinds)
  expect_identical(is.finite(told$states$floor), c(FALSE, TRUE))
})

test_that("a state that must stay positive does, and the print says when another may not", {
  set.seed(8)
  data <- data.frame(t = 0:29, x = 20 - 0.6 * (0:29) + stats::rnorm(30, sd = 0.02))
  free <- nsgp_ode(x ~ 1, data, time = "t", positive = character(), threads = 1)
  expect_lt(predict(free, times = 60)$x, 0)
  usual <- nsgp_ode(x ~ 1, data, time = "t", threads = 1)
  expect_true(predict(usual, times = 60)$x > -1e-8 || grepl("below zero", printed_text(usual)))
  kept <- nsgp_ode(x ~ 1, data, time = "t", positive = "x", threads = 1)
  expect_gt(min(deSolve::ode(c(x = 20), 0:100, as.function(kept), NULL)[, "x"]), -1e-4)
  expect_gte(min(predict(kept, times = 30:100)$x), 0)
})

test_that("a hole is searched within its template", {
  set.seed(9)
  fit <- nsgp_ode(x ~ 1, logistic_growth(0.01), time = "t", template = ~ x * hole(x), threads = 1)
  expect_identical(named_rates(fit), "x * (b1 - b2 * x)")
})

test_that("the operators limit the terms", {
  set.seed(10)
  data <- simulate_system(quote(0.2 - sin(x)), c(x = -2.7), seq(0, 10, by = 0.2), noise = 0.01)
  expect_match(named_rates(nsgp_ode(x ~ 1, data, time = "t", threads = 1)), "sin(x)", fixed = TRUE)
  plain <- nsgp_control(operators = c("+", "-", "*", "square"))
  fit <- nsgp_ode(x ~ 1, data, time = "t", control = plain, threads = 1)
  expect_false(any(grepl("sin|cos|exp|/", tidy(fit, constants = FALSE)$rate)))
})

test_that("a series at rest is said to tell nothing apart", {
  set.seed(11)
  fit <- nsgp_ode(x ~ 1, logistic_growth(0.05, initial = 49), time = "t", threads = 1)
  expect_match(printed_text(fit), "near an equilibrium, so it cannot tell")
})

test_that("a long chaotic series is fitted in pieces", {
  skip_on_cran()
  set.seed(12)
  law <- quote(c(10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z))
  data <- simulate_system(law, c(x = -6, y = -7, z = 24), seq(0, 30, by = 0.05))
  data[-1] <- data[-1] + stats::rnorm(3 * nrow(data), sd = 0.3)
  known <- list(x = ~ s * (y - x), y = ~ x * (r - z) - y, z = ~ x * y - b * z)
  fit <- nsgp_ode(cbind(x, y, z) ~ 1, data, time = "t", template = known, threads = 1)
  expect_equal(coef(fit), c(s = 10, r = 28, b = 8 / 3), tolerance = 0.01)
  expect_match(printed_text(fit), "restarts")
  expect_equal(as.matrix(predict(fit)[-1]), fitted(fit), tolerance = 1e-4)
})

test_that("the threads and the order of the rows change nothing", {
  skip_on_cran()
  set.seed(13)
  data <- epidemic(0.05, times = seq(0, 30, by = 2))
  search <- function(data, threads) {
    set.seed(1)
    quick <- nsgp_control(generations = 200)
    nsgp_ode(cbind(s, i) ~ 1, data, time = "t", control = quick, threads = threads)
  }
  expect_identical(search(data, 1)$systems, search(data[sample(16), ], 2)$systems)
  by_subject <- lapply(1:2, function(threads) {
    set.seed(1)
    nsgp_ode(conc ~ 1, Indometh, "time", "Subject", threads = threads)$systems
  })
  expect_identical(by_subject[[1]], by_subject[[2]])
})

test_that("max_time and Ctrl-C keep the best so far", {
  set.seed(14)
  fit <- nsgp_ode(cbind(s, i, r) ~ 1, epidemic(0.03), "t", control = nsgp_control(max_time = 1e-4))
  expect_match(printed_text(fit), "stopped by time limit")
  ending <- after_ctrl_c(
    {
      loadNamespace("legible")
      walks <- data.frame(t = 1:4000, apply(matrix(rnorm(24000), 4000), 2, cumsum))
    },
    legible::nsgp_ode(cbind(X1, X2, X3, X4, X5, X6) ~ 1, walks, time = "t", threads = 1)$ending
  )
  expect_identical(ending, "interrupt")
})

test_that("noise and random walks get no law", {
  skip_on_cran()
  set.seed(15)
  walks <- replicate(3, cumsum(stats::rnorm(60)))
  series <- cbind(stats::rnorm(60), walks[, 1:2], exp(walks[, 3] / 5))
  for (column in 1:4) {
    fit <- nsgp_ode(x ~ 1, data.frame(t = 1:60, x = series[, column]), time = "t", threads = 1)
    expect_lte(length(coef(fit)), 1)
    expect_identical(grepl("have a correlation", printed_text(fit)), column > 1)
  }
})

test_that("replicates are not taken for correlated residuals", {
  set.seed(16)
  data <- logistic_growth(times = seq(0, 24, by = 3))[rep(1:9, 10), ]
  data$x <- data$x + stats::rnorm(90)
  fit <- nsgp_ode(x ~ 1, data, time = "t", template = logistic_template, noise = "constant")
  solved <- stats::nls(
    x ~ K / (1 + (K / first - 1) * exp(-r * t)), data, list(r = 0.4, K = 50, first = 2)
  )
  expect_equal(vcov(fit), vcov(solved)[1:2, 1:2], tolerance = 1e-3)
})

test_that("terms that nearly cancel are found together", {
  skip_on_cran()
  set.seed(17)
  law <- quote(c(a * (2 - a - 1.5 * b), b * (1.5 - 0.8 * a - b)))
  data <- simulate_system(law, c(a = 4, b = 3), seq(0, 12, by = 0.1))
  fit <- nsgp_ode(cbind(a, b) ~ 1, data, time = "t", threads = 1)
  expect_equal(sort(unname(coef(fit))), c(0.8, 1, 1, 1.5, 1.5, 2), tolerance = 1e-6)
})

test_that("a peak in one state is said to need more", {
  set.seed(18)
  fit <- nsgp_ode(conc ~ 1, Theoph[Theoph$Subject %in% 1:4, ], "Time", "Subject", threads = 1)
  expect_match(printed_text(fit), "rises and falls")
})

test_that("a season has its true period, however far the time is from zero", {
  skip_on_cran()
  set.seed(19)
  times <- seq(2000, 2006, by = 1 / 12)
  data <- data.frame(t = times, x = 3 * sin(2 * pi * times + 1) + stats::rnorm(73, sd = 0.2))
  fit <- nsgp_ode(x ~ t, data, time = "t", threads = 1)
  expect_equal(predict(fit, times = 2020.1)$x, 3 * sin(0.2 * pi + 1), tolerance = 0.1)
})

test_that("a forecast that is worse than the last value is said to be", {
  fit <- nsgp_ode(x ~ 1, logistic_growth(times = 0:15), time = "t", template = ~ r * x)
  expect_match(printed_text(fit), "do not trust it beyond the data")
})

test_that("random shocks to a cycle leave its law, fitted in pieces", {
  skip_on_cran()
  set.seed(20)
  step <- function(x, ...) {
    x * exp(0.02 * c(1.5 - 0.8 * x[2], 0.25 * x[1] - 1.1) + stats::rnorm(2, sd = 0.012))
  }
  path <- do.call(rbind, Reduce(step, 1:2400, c(x = 6, y = 1), accumulate = TRUE))
  data <- data.frame(t = 0.02 * (0:2400), path)[seq(1, 2400, by = 15), ]
  quick <- nsgp_control(generations = 300)
  fit <- nsgp_ode(cbind(x, y) ~ 1, data, time = "t", control = quick, threads = 1)
  expect_equal(as.function(fit)(0, c(x = 6, y = 1))[[1]], c(4.2, 0.4), tolerance = 0.1)
  expect_match(printed_text(fit), "restarts")
})
