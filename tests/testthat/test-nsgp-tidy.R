test_that("tidy() numbers the formulas as `which` does", {
  fit <- fit_with_front(verbs_formulas, validation = 0.25)
  expect_identical(tidy(fit), cbind(which = 1:3, front(fit)))
  fit$candidates$validation_loss <- c(5, 9, 1)
  expect_identical(tidy(fit, on = "validation")$which, c(1L, 3L))
})

test_that("glance() describes one formula in one row", {
  row <- glance(fit_with_front(verbs_formulas), which = 2)
  errors <- mtcars$mpg - (37.3 - 5.3 * mtcars$wt)
  expect_identical(row$formula, verbs_formulas[2])
  expect_equal(row$r.squared, 1 - sum(errors^2) / sum((mtcars$mpg - mean(mtcars$mpg))^2))
  expect_equal(c(row$nobs, row$n_formulas), c(32, 3))
})

test_that("augment() keeps every row and column, and adds residuals when it can", {
  fit <- fit_with_front(verbs_formulas)
  expect_identical(augment(fit)$.resid, residuals(fit))
  new <- data.frame(id = c("a", "b"), wt = c(1, NA))
  expect_equal(augment(fit, newdata = new, which = 2), cbind(new, .fitted = c(32, NA)))
  expect_error(augment(fit, newdata = new), "`newdata` lacks")
  expect_error(augment(fit_with_front("20", keep_data = FALSE)), "did not keep")
  skip_if_not_installed("tibble")
  expect_s3_class(augment(fit, tibble::as_tibble(verbs_cars())), "tbl_df")
})

test_that("the tidiers give constants, likelihood and intervals as lm() has them", {
  fit <- fit_of_shape("speed", dist ~ speed, cars)
  line <- stats::lm(dist ~ speed, cars)
  constants <- tidy(fit, constants = TRUE, level = 0.9)
  expect_identical(constants$term, names(coef(line)))
  expect_equal(
    as.matrix(constants[c("estimate", "std.error", "conf.low", "conf.high")]),
    cbind(coef(summary(line))[, 1:2], confint(line, level = 0.9)),
    ignore_attr = TRUE
  )
  expect_equal(
    unlist(glance(fit)[c("sigma", "logLik", "AIC", "BIC", "deviance", "df.residual")]),
    c(sigma(line), logLik(line), AIC(line), BIC(line), deviance(line), 48),
    ignore_attr = TRUE
  )
  expect_equal(
    as.matrix(augment(fit, interval = "confidence")[c(".fitted", ".lower", ".upper")]),
    predict(line, interval = "confidence"),
    ignore_attr = TRUE
  )
  expect_identical(glance(fit_with_front(verbs_formulas, keep_data = FALSE))$AIC, NA_real_)
  expect_error(tidy(fit, which = 1), "need `constants = TRUE`")
  expect_error(tidy(fit, "validation", constants = TRUE), "`on` is for the front")
})
