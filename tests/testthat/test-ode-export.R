test_that("the function, the text and predict() give one path", {
  set.seed(1)
  fit <- nsgp_ode(cbind(s, i) ~ 1, epidemic(0.03, seq(0, 30, by = 1.5)), time = "t", threads = 1)
  rates <- as.function(fit)
  expect_identical(environment(rates), baseenv())
  start <- c(i = 0.1, s = 0.7)
  path <- deSolve::ode(start, 0:10, rates, NULL, rtol = 1e-10, atol = 1e-12)
  predicted <- predict(fit, times = 0:10, initial = start)
  expect_equal(as.matrix(predicted[names(start)]), path[, -1], tolerance = 1e-7, ignore_attr = TRUE)
  texts <- subset(tidy(fit, constants = FALSE), which == 1)$rate
  expect_equal(rates(0, c(0.7, 0.1))[[1]], vapply(texts, evaluate_text, 0, as.list(start)),
    ignore_attr = TRUE
  )
  expect_equal(as.matrix(predict(fit)[-1]), fitted(fit), tolerance = 1e-6)
  expect_error(rates(0, start, c(unknown = 1)))
})

test_that("a function takes one series' constants, or those that it is given", {
  fit <- nsgp_ode(circumference ~ 1, Orange, time = "age", template = ~ k[Tree])
  expect_equal(as.function(fit, series = 4)(0, 1)[[1]], coef(fit)[["k[4]"]])
  expect_equal(as.function(fit)(0, 1)[[1]], stats::median(coef(fit)))
  expect_equal(as.function(fit)(0, 1, c(k = 7))[[1]], 7)
  new <- predict(fit, times = c(0, 1000), initial = 0, interval = "confidence")
  expect_gt(new$circumference_upper[2], 1000 * max(coef(fit)))
})

test_that("a stored fit opens, predicts and prints as it did", {
  stored <- readRDS(test_path("fixtures", "ode-format-1.rds"))
  for (one in stored) {
    expect_equal(do.call(predict, c(list(one$fit), one$request)), one$predicted, tolerance = 1e-5)
    expect_equal(tidy(one$fit), one$constants, tolerance = 1e-6)
  }
  expect_snapshot({
    stored$epidemic$fit
    summary(stored$epidemic$fit)
    toLatex(stored$epidemic$fit)
    stored$drug$fit
  })
  fit <- stored$epidemic$fit
  expect_error(predict(replace(fit, "format_version", 2L)), class = "legible_error_newer_format")
  fit$systems[[1]]$rates[[1]] <- "nchar(s)"
  expect_error(predict(fit), class = "legible_error_damaged")
})

test_that("plots show the measurements and the fitted paths", {
  stored <- readRDS(test_path("fixtures", "ode-format-1.rds"))
  fit <- stored$epidemic$fit
  paths <- ggplot2::ggplot_build(autoplot(fit, states = "i", times = 50))$data
  expect_equal(paths[[2]]$y, predict(fit, times = paths[[2]]$x)$i, tolerance = 1e-6)
  expect_identical(max(paths[[2]]$x), 50)
  expect_equal(paths[[3]]$y, fit$rows$measured[, "i"])
  phase <- ggplot2::ggplot_build(autoplot(fit, "phase"))$data
  expect_true(all(phase[[1]]$xend < phase[[1]]$x))
  expect_equal(phase[[2]]$x, fit$rows$measured[, "s"])
  expect_identical(nrow(ggplot2::ggplot_build(autoplot(stored$drug$fit))$layout$layout), 6L)
  tank <- ggplot2::ggplot_build(autoplot(stored$tank$fit, "phase"))$data[[2]]
  expect_equal(tank$y[1], as.function(stored$tank$fit)(0, tank$x[1])[[1]])
})
