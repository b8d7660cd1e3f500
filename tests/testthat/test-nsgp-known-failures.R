# Faults reported against similar packages. Those of running and saving are in test-nsgp-running.R
# and test-nsgp-stored.R, and the choice of instruction set in test-formula-kernels.R.

both_searches <- function() list(quick_control(max_size = 12), quick_paper(max_size = 12))

test_that("the text, the errors and the size limit all refer to the formula shown", {
  for (control in both_searches()) {
    fit <- quick_nsgp(mpg ~ ., mtcars, objective = "size", control = control)
    expect_true_text(fit, mtcars, mtcars$mpg)
    expect_lte(max(front(fit)$size), 12)
    rescored <- colMeans(residuals(fit, which = seq_len(nrow(front(fit))))^2)
    expect_front(front(fit), rescored, front(fit)$size)
  }
})

test_that("any column name works, and is kept", {
  skip_on_cran()
  odd <- c("N", "gamma", "exp", "pi", "T", "if")
  odd <- c(odd, "a b", if (l10n_info()$`UTF-8`) "h\u00f6he", "ti`ck", "2", "x\\y", "{z}", "TRUE")
  for (name in odd) {
    data <- stats::setNames(law_data(exp(a) + pi * b, n = 40), c(name, "b", "c", "my outcome"))
    fit <- quick_nsgp(
      `my outcome` ~ ., data, start = call("+", call("exp", as.name(name)), quote(b)),
      control = quick_control(1)
    )
    expect_setequal(all.vars(str2lang(chosen_member(fit)$formula)), c(name, "b"))
    expect_equal(predict(fit, data), data[[4]])
    expect_equal(eval_on(chosen_member(fit)$formula, data), data[[4]])
  }
})

test_that("new data is matched by name and by kind, not by position or storage", {
  data <- data.frame(a = 1:30, b = rep(1:5, 6))
  fit <- quick_nsgp(data, data$a / data$b)
  expect_identical(predict(fit, data[2:1]), predict(fit, data))
  expect_identical(predict(fit, data + 0), predict(fit, data))
  expect_error(predict(fit, data["a"]), "lacks the column \"b\"")
  expect_error(predict(fit, transform(data, b = as.character(b))), "\"b\" was numeric")
})

test_that("a constant outcome gives the constant, one value for each row", {
  for (control in both_searches()) {
    fit <- quick_nsgp(y ~ ., law_data(1), control = control, validation = 0.2)
    expect_equal(front(fit)$formula, "1")
    expect_equal(predict(fit, law_data(0, n = 7)), rep(1, 7))
    expect_equal(front(evolve(fit, 1))$formula, "1")
  }
})

test_that("an undefined row gives NA and one warning with a count", {
  fit <- quick_nsgp(y ~ ., law_data(log(a)), start = "log(a)")
  warnings <- capture_warnings(predicted <- predict(fit, data.frame(a = c(-1, 0, 1, NA))))
  expect_equal(predicted, c(NA, NA, 0, NA))
  expect_match(warnings, "undefined on 2 rows")
  expect_length(warnings, 1)
})

test_that("a constant predictor has no influence", {
  for (control in both_searches()) {
    fit <- quick_nsgp(
      mpg ~ wt + flat + same, transform(mtcars, flat = 3, same = "x"), control = control
    )
    expect_no_match(front(fit)$formula, "flat|same")
  }
})

test_that("overflow neither stalls the search nor reaches the front", {
  data <- law_data(a + 2 * b, high = 100, noise = 0.1)
  operators <- c("+", "*", "exp", "cos")
  controls <- list(
    quick_control(operators = operators, avoid_poles = FALSE),
    quick_paper(30, operators = operators, standardize = FALSE)
  )
  for (control in controls) {
    members <- front(quick_nsgp(y ~ ., data, control = control))
    expect_true(all(is.finite(members$train_mse)))
    expect_lt(min(members$train_mse), 0.02)
  }
})

test_that("a tuning step that overflows is taken back", {
  data <- law_data(as.numeric(a > 95), high = 100)
  fit <- quick_nsgp(
    y ~ a, data, start = "exp(0.4 * a) + cos(exp(0.1 * a))",
    control = quick_control(2, avoid_poles = FALSE)
  )
  expect_no_match(front(fit)$formula, "Inf|NaN")
  expect_lt(best_member(fit)$train_mse, stats::var(data$y))
})

test_that("a weight of 0 leaves a row out and 2 counts it twice, at every stage", {
  data <- law_data(a * b + c, n = 90, noise = 0.5)
  weights <- rep(0:2, 30)
  corrupted <- data
  corrupted[weights == 0, ] <- Inf
  for (control in both_searches()) {
    weighted <- quick_nsgp(y ~ ., corrupted, weights = as_weights(weights, TRUE), control = control)
    expect_identical(
      front(weighted), front(quick_nsgp(y ~ ., data[rep(1:90, weights), ], control = control))
    )
  }
})

test_that("the mean prediction is the mean outcome, even for a rare 0/1 outcome", {
  data <- data.frame(x = 1:100, y = rep(0:1, c(90, 10)))
  expect_equal(mean(fitted(quick_nsgp(y ~ x, data))), 0.1, tolerance = 0.01)
})
