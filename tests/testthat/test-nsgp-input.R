test_that("factors, text and logicals become indicators", {
  data <- law_data(a, n = 90)
  data$site <- rep(c("north", "so\"uth\\", "\u00e9st"), 30)
  data$wet <- rep(c(TRUE, FALSE), 45)
  data$y <- with(data, 2 * a * wet + 5 * (site == "so\"uth\\"))
  fit <- quick_nsgp(y ~ a + site + wet, data, control = quick_control(100))
  expect_equal(chosen_member(fit)$size, 7)
  expect_equal(predict(fit, transform(data, site = factor(site, rev(unique(site))))), data$y)
  expect_true_text(fit, data, data$y)
})

test_that("a computed term is one variable", {
  skip_on_cran()
  data <- law_data(3 * log(a) * (b + c))
  fit <- quick_nsgp(y ~ log(a) + I(b + c), data)
  expect_equal(
    chosen_member(fit)[c("formula", "size")],
    data.frame(formula = "3 * log(a) * (b + c)", size = 3), ignore_attr = TRUE
  )
  expect_true_text(fit, data, data$y)
  expect_true_text(quick_nsgp(log(y) ~ a + factor(round(b)), data), data, log(data$y))
})

test_that("missing values and unseen levels give NA only where a formula uses them", {
  data <- transform(law_data(a), g = c("u", "v"), h = c("p", "q", "p", "p"))
  data$y <- data$a * (data$g == "u")
  fit <- quick_nsgp(y ~ ., data)
  new <- data.frame(a = c(2, NA, 2, 2), b = NA, g = c("u", "u", "w", NA), h = "unseen")
  warnings <- capture_warnings(predicted <- predict(fit, new))
  expect_equal(predicted, c(2, NA, NA, NA))
  expect_length(warnings, 1)
  expect_match(warnings, "g = \"w\"")
  expect_no_warning(predict(fit, new[1:2, ]))
})

test_that("two rows, one row, no predictors and many columns all give a sensible fit", {
  skip_on_cran()
  two <- data.frame(x = c(1, 2), y = c(3, 7))
  wide <- withr::with_seed(1, as.data.frame(matrix(stats::rnorm(12 * 2000), 12)))
  wide$y <- 2 * wide$V7
  for (control in list(quick_control(), quick_paper())) {
    expect_true(
      all(findInterval(predict(quick_nsgp(y ~ x, two, control = control), two), c(2.9, 7.1)) == 1)
    )
    expect_equal(predict(quick_nsgp(y ~ x, two[1, ], control = control), two), c(3, 3))
    expect_equal(predict(quick_nsgp(y ~ 1, two, control = control), two), c(5, 5))
    expect_true_text(quick_nsgp(y ~ ., wide, control = control), wide, wide$y)
  }
  expect_equal(chosen_member(quick_nsgp(y ~ ., wide))$formula, "2 * V7")
})

test_that("integer columns that would overflow still give true text", {
  data <- withr::with_seed(1, data.frame(i = sample(5e4:9e4, 100), j = sample(5e4:9e4, 100)))
  data$y <- sqrt(as.double(data$i) * data$j)
  fit <- quick_nsgp(y ~ ., data, start = "sqrt(i * j)")
  expect_equal(eval_on(chosen_member(fit)$formula, data), data$y)
  expect_true_text(fit, data, data$y)
})

test_that("extreme magnitudes give a fit or a clear error", {
  skip_on_cran()
  data <- law_data(a * b)
  for (seed in 1:8) {
    fit <- quick_nsgp(y ~ ., transform(data, a = a * 1e140, b = b * 1e-140), seed = seed)
    expect_lt(best_member(fit)$train_mse, 1e-20)
  }
  expect_error(quick_nsgp(y ~ ., transform(data, y = y * 1e200)), "Rescale")
})
