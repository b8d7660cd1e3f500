test_that("every member's text is the model, for each search and objective", {
  skip_on_cran()
  data <- law_data(a * sin(b) + exp(c / 3), noise = 0.2)
  controls <- list(
    quick_control(), quick_control(standardize = TRUE, avoid_poles = FALSE), quick_paper(),
    quick_control(operators = c("+", "*", "^", "abs", "tanh")),
    quick_paper(standardize = FALSE, demote_duplicates = TRUE, cache = FALSE)
  )
  for (control in controls) {
    for (objective in c("phi", "size")) {
      fit <- quick_nsgp(y ~ ., data, objective = objective, control = control)
      expect_true_text(fit, data, data$y)
      members <- front(fit)
      complexity <- if (objective == "phi") -members$phi else members$size
      # The search may choose relative error, whose front is not that of the squared error.
      expect_front(members, members$train_loss, complexity)
      expect_false(is.unsorted(if (objective == "phi") -members$phi else members$size))
      expect_equal(members$phi, phi_score(members$core))
      expect_equal(sum(members$chosen), 1)
    }
  }
})

test_that("a formula is an intercept plus a multiple of its core", {
  data <- law_data(a * b + 3 / c, noise = 0.5)
  z_scores <- as.data.frame(lapply(data, function(x) (x - mean(x)) / sqrt(mean((x - mean(x))^2))))
  for (control in list(quick_control(), quick_control(standardize = TRUE), quick_paper())) {
    members <- front(quick_nsgp(y ~ ., data, control = control))
    members <- members[members$core != "0", ]
    units <- if (control$standardize) z_scores else data
    agreement <- mapply(function(formula, core) {
      abs(stats::cor(eval_on(formula, data), eval_on(core, units)))
    }, members$formula, members$core)
    expect_equal(unname(agreement), rep(1, nrow(members)), tolerance = 1e-9)
  }
})

test_that("the chosen formula is the simplest within one standard error", {
  held_out <- law_data(a * b + c, n = 60, noise = 1, seed = 2)
  fit <- quick_nsgp(y ~ ., law_data(a * b + c, noise = 1), validation = held_out)
  members <- front(fit)
  squares <- (predict(fit, held_out, which = seq_len(nrow(members))) - held_out$y)^2
  expect_equal(members$validation_mse, unname(colMeans(squares)))
  best <- squares[, which.min(members$validation_mse)]
  within <- members$validation_mse <= mean(best) + stats::sd(best) / sqrt(60)
  expect_equal(which(members$chosen), which(within)[1])
  expect_true(all(diff(front(fit, "validation")$validation_mse) < 0))
  expect_equal(sum(front(fit, "validation")$chosen), 1)
})

test_that("validation rows only choose", {
  data <- law_data(a * b, noise = 1)
  with_rows <- function(seed) {
    held_out <- law_data(a + seed, n = 30, seed = seed)
    front(quick_nsgp(y ~ ., data, validation = held_out, control = quick_paper()))$formula
  }
  expect_identical(with_rows(2), with_rows(3))
})

test_that("a share is held out only when there are rows enough", {
  expect_equal(
    summary(quick_nsgp(mpg ~ wt, mtcars, validation = 0.2))$n_rows, c(training = 26, validation = 6)
  )
  small <- quick_nsgp(weight ~ height, women, validation = 0.2)
  expect_equal(summary(small)$n_rows, c(training = 15, validation = 0))
  expect_true(all(is.na(front(small)$validation_mse)))
  expect_error(front(small, "validation"), "no validation rows")
  expect_lt(chosen_member(small)$train_mse, 0.02 * stats::var(women$weight))
})

test_that("eight planets give Kepler's third law, not a curve through the points", {
  planets <- data.frame(
    axis = c(0.387, 0.723, 1, 1.524, 5.203, 9.537, 19.19, 30.07),
    period = c(0.241, 0.615, 1, 1.881, 11.86, 29.46, 84.01, 164.8)
  )
  for (objective in c("phi", "size")) {
    fit <- quick_nsgp(period ~ axis, planets, objective = objective, control = quick_control(100))
    expect_equal(chosen_member(fit)$core, "axis^1.5")
  }
})

test_that("pure noise gives a constant, with or without validation rows", {
  skip_on_cran()
  for (validation in c(0.2, 0)) {
    constant <- vapply(1:10, function(seed) {
      noise <- law_data(0, n = 1000, noise = 1, seed = seed)
      chosen_member(quick_nsgp(y ~ ., noise, validation = validation, seed = seed))$core == "0"
    }, NA)
    expect_gte(sum(constant), 9)
  }
})

test_that("`which` and `tau` pick members", {
  data <- law_data(a * b + c, noise = 1)
  fit <- quick_nsgp(y ~ ., data, validation = 0.3)
  on_validation <- rev(front(fit, "validation")$formula)
  expect_equal(predict(fit, data, tau = 1), eval_on(on_validation[1], data))
  expect_equal(
    predict(fit, data, tau = 50), eval_on(on_validation[ceiling(length(on_validation) / 2)], data)
  )
  expect_equal(dim(predict(fit, data[1, ], which = 1:3)), c(1, 3))
  expect_equal(predict(fit, data[0, ]), double())
  expect_error(predict(fit, data, which = 999), "`which`")
  expect_error(predict(fit, data, tau = 0), "`tau`")
  expect_error(predict(fit, data, which = 1, tau = 5), "not both")
  expect_error(predict(fit, new_data = data), class = "rlib_error_dots_nonempty")
})

test_that("printed numbers are short but keep their accuracy", {
  data <- law_data(1234.56789 + a * b / 7.123456, noise = 0.01)
  fit <- quick_nsgp(y ~ ., data)
  shown <- front_table(fit)
  errors <- vapply(shown$label, function(text) mean((eval_on(text, data) - data$y)^2), 0)
  expect_true(all(errors < 1.01 * shown$train_mse))
  expect_true(all(nchar(shown$label) < nchar(shown$formula)))
  expect_output(print(fit, n = 2), shown$label[shown$chosen], fixed = TRUE)
  expect_output(print(summary(fit)), "R-squared")
})

test_that("verbs that need the rows take `data`", {
  skip_on_cran()
  data <- airquality[c("Ozone", "Temp", "Wind")]
  fit <- function(keep) {
    suppressMessages(quick_nsgp(Ozone ~ ., data, keep_data = keep, validation = 0.2))
  }
  kept <- fit(TRUE)
  bare <- fit(FALSE)
  expect_equal(nobs(bare), 93)
  expect_equal(fitted(kept) + residuals(kept), as.double(stats::na.omit(data$Ozone)))
  expect_equal(residuals(bare, data = data), residuals(kept))
  expect_length(fitted(bare, data = transform(data, Ozone = 1)), nrow(data))
  expect_error(fitted(bare), "keep_data")
})

test_that("a long formula is wrapped whole, even where a term is wider than the line", {
  text <- "1.5 + a_name_that_fills_a_whole_line * (b + 9.5) / another_very_long_name_indeed - c"
  for (width in c(10, 32, 40)) {
    lines <- wrap_formula(text, width)
    expect_identical(paste(lines, collapse = " "), text)
    expect_lte(max(nchar(lines)), max(width, 32))
  }
})

test_that("with nothing to search, the error on unseen rows is that of leaving each out", {
  weights <- women$weight
  left_out <- vapply(seq_along(weights), function(row) weights[row] - mean(weights[-row]), 0)
  expect_equal(chosen_member(nsgp(weight ~ 1, women))$validation_mse, mean(left_out^2))
})
