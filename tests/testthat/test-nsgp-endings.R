# Searches whose inner loops once had no end.

test_that("the robust scale settles or gives up where residuals overflow single precision", {
  data <- law_data(2 * a + b, n = 40, noise = 0.1)
  for (size in 10^c(19.2, 19.4, 20)) {
    data$shift <- size * (data$c > 3)
    control <- quick_control(2)
    fit <- quick_nsgp(y ~ a + b + offset(shift), data, family = "robust", control = control)
    expect_true(all(is.finite(predict(fit))))
  }
})

test_that("the forms of a nearly exact formula do not take turns until the time is up", {
  for (seed in 1:3) {
    data <- law_data(besselJ(a / 9, 1), n = 30, seed = seed)
    control <- quick_control(40, max_time = 60)
    seconds <- system.time(gcFirst = FALSE, {
      fit <- quick_nsgp(y ~ a, data, family = "gaussian", seed = seed, control = control)
    })
    expect_lt(seconds[["user.self"]], 30)
    expect_lt(min(front(fit)$train_mse), 1e-6 * stats::var(data$y))
  }
})
