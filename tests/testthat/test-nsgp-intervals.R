test_that("prediction intervals hold on each side, for skewed and for uneven noise", {
  noises <- list(
    skewed = function(data) stats::rexp(nrow(data)) - 1,
    growing = function(data) stats::rnorm(nrow(data), sd = data$a^2 / 5),
    sideways = function(data) stats::rnorm(nrow(data), sd = data$b^2 / 5)
  )
  for (name in names(noises)) {
    data <- law_data(10 * a + b, n = 12000)
    data$y <- data$y + withr::with_seed(2, noises[[name]](data))
    fit <- fit_of_shape("a + b", y ~ a + b, data[1:6000, ])
    for (test in with(data[-(1:6000), ], split(data[-(1:6000), ], list(a > 3, b > 3)))) {
      intervals <- predict(fit, test, interval = "prediction", level = 0.9)
      misses <- c(mean(test$y < intervals[, "lwr"]), mean(test$y > intervals[, "upr"]))
      expect_between(misses, 0.02, 0.08, name)
    }
  }
})

test_that("with even, normal noise they are close to those of lm()", {
  data <- law_data(a, n = 2000, noise = 1)
  new <- data.frame(a = c(1, 3, 6))
  expect_equal(
    predict(fit_of_shape("a", y ~ a, data), new, interval = "prediction"),
    predict(stats::lm(y ~ a, data), new, interval = "prediction"),
    tolerance = 0.03, ignore_attr = "dimnames"
  )
})

test_that("they hold under every family", {
  data <- family_data(5000)
  data$clumped <- withr::with_seed(1, stats::rnbinom(5000, 3, mu = 60 * data$y))
  data$negative <- -data$Gamma
  cases <- list(
    Gamma = Gamma("log"), negative = "relative", gaussian = "robust", Gamma = quantile_loss(0.9),
    clumped = poisson(), binomial = binomial()
  )
  for (k in seq_along(cases)) {
    model <- stats::reformulate(c("a", "b"), names(cases)[k])
    fit <- fit_of_shape("a + b", model, data[1:1500, ], family = cases[[k]])
    intervals <- predict(fit, data[-(1:1500), ], interval = "prediction", level = 0.9)
    share <- covered(intervals, data[-(1:1500), names(cases)[k]])
    expect_between(share, 0.87, 0.93, names(cases)[k])
  }
})

test_that("counts get the quantiles of their own distribution", {
  data <- family_data(3000)
  new <- data[1:20, ]
  fit <- fit_of_shape("a + b", poisson ~ a + b, data, family = poisson("identity"))
  intervals <- predict(fit, new, interval = "prediction", level = 0.9)
  expect_equal(c(intervals[, -1]), stats::qpois(rep(c(0.05, 0.95), each = 20), intervals[, "fit"]))
  fit <- fit_of_shape("a + b", cbind(wins, losses) ~ a + b, data, family = binomial())
  intervals <- predict(fit, new, interval = "prediction", level = 0.9)
  expect_equal(intervals[, "upr"], stats::qbinom(0.95, new$trials, intervals[, "fit"]) / new$trials)
  expect_error(predict(fit, new[c("a", "b")], interval = "prediction"), "number of trials")
})

test_that("frequency weights are the same as repeated rows", {
  data <- transform(law_data(a, n = 60, noise = 1), w = rep(c(1, 5), 30))
  intervals <- function(...) {
    predict(fit_with_front("0.1 + a", y ~ a, ...), data, interval = "prediction")
  }
  expect_equal(intervals(data, weights = as_weights(w, TRUE)), intervals(data[rep(1:60, data$w), ]))
})

test_that("an interval stays within what its link and family allow", {
  data <- data.frame(x = 1:8, y = c(1, 0, 2, 1, 4, 3, 7, 6))
  new <- data.frame(x = seq(-2, 11, by = 0.25))
  for (family in list(poisson("sqrt"), Gamma("inverse"), poisson("log"))) {
    fit <- fit_of_shape("x", I(y + 1) ~ x, data, family = family)
    band <- suppressWarnings(predict(fit, new, interval = "confidence", level = 0.999))
    band <- band[band[, "fit"] > 0, ]
    expect_true(all(cbind(0, band[, c("lwr", "fit")]) <= band[, c("lwr", "fit", "upr")]))
  }
})

test_that("missing rows, no rows and constant formulas keep the matrix's shape", {
  fit <- fit_with_front(verbs_formulas)
  for (interval in c("confidence", "prediction")) {
    intervals <- predict(fit, data.frame(wt = c(2, NA)), which = 2, interval = interval)
    expect_identical(is.na(intervals), rbind(c(fit = FALSE, lwr = FALSE, upr = FALSE), TRUE))
    expect_identical(dim(predict(fit, verbs_cars()[0, ], interval = interval)), c(0L, 3L))
    expect_identical(dim(predict(fit, which = 1, interval = interval)), c(32L, 3L))
  }
})

test_that("a binomial fit predicts classes, probabilities and its link", {
  cars <- transform(mtcars, gears = factor(am, labels = c("auto", "manual")))
  fit <- fit_of_shape("wt", gears ~ wt, cars, family = "auto")
  new <- data.frame(wt = c(2, 4, NA))
  chance <- predict(fit, new)
  expect_equal(stats::plogis(predict(fit, new, type = "link")), chance)
  expect_identical(predict(fit, new, type = "class"), factor(c("manual", "auto", NA)))
  expect_equal(predict(fit, new, type = "prob"), cbind(auto = 1 - chance, manual = chance))
  expect_identical(augment(fit, newdata = new)$.class, predict(fit, new, type = "class"))
  numbers <- fit_of_shape("wt", am ~ wt, cars, family = binomial())
  expect_identical(predict(numbers, new, type = "class"), factor(c(1, 0, NA)))
})

test_that("rows far outside the data give one message, for the variables in use", {
  fit <- fit_with_front(verbs_formulas)
  expect_silent(predict(fit, data.frame(wt = c(0, 7, NA), hp = 1e5), which = 2))
  far <- transform(verbs_cars()[1:3, ], wt = c(9, 9, 3), hp = c(900, 100, 100))
  expect_snapshot(predicted <- predict(fit, far))
  days <- data.frame(day = as.Date("2020-03-01") + 0:29, y = 1:30)
  expect_message(
    predict(quick_nsgp(y ~ day, days), data.frame(day = as.Date("2021-01-01"))),
    "1 row lies.*2020-03-01 to 2020-03-30"
  )
})

test_that("requests that cannot be met are refused by name", {
  fit <- fit_with_front(verbs_formulas)
  classes <- fit_of_shape("wt", am ~ wt, mtcars, family = binomial())
  expect_snapshot(error = TRUE, {
    predict(fit, type = "class")
    predict(fit, interval = "tolerance")
    predict(fit, level = 0.9)
    predict(fit, which = 1:2, interval = "confidence")
    predict(fit, type = "link", interval = "prediction")
    predict(classes, type = "prob", interval = "confidence")
    predict(classes, interval = "prediction")
  })
})

test_that("under relative error, doubt about the form takes no interval across zero", {
  withr::local_seed(1)
  data <- data.frame(x = exp(stats::runif(40, 0, 8)))
  for (sign in c(1, -1)) {
    data$y <- sign * data$x^0.75 * stats::rgamma(40, 4, 4)
    fit <- quick_nsgp(y ~ x, data, family = "relative", validation = NULL)
    new <- data.frame(x = exp(seq(1, 11, length.out = 30)))
    ends <- suppressMessages(predict(fit, new, interval = "prediction"))
    expect_gt(min(sign * ends), 0)
    expect_true(all(ends[, "lwr"] < ends[, "fit"] & ends[, "fit"] < ends[, "upr"]))
  }
})
