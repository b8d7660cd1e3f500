skip_if_not_installed("survival")
Surv <- survival::Surv # nolint: object_name_linter.
rows <- outcome_data()

test_that("a linear formula is survreg(), whichever side is censored", {
  skip_on_cran()
  templates <- list(
    gaussian = ~ k + m * a + d * (g == "q"), relative = ~ exp(k + m * a + d * (g == "q"))
  )
  outcomes <- expression(
    Surv(amount, seen, type = "left"), Surv(low, high, type = "interval2"), Surv(time, status)
  )
  for (family in names(templates)) {
    for (outcome in outcomes) {
      fit <- given_formula(reformulate(c("a", "g"), outcome), rows,
        family = family, template = templates[[family]], weights = w
      )
      reference <- survival::survreg(reformulate(c("a", "I(g == \"q\")"), outcome), rows, w,
        dist = if (family == "relative") "lognormal" else "gaussian"
      )
      expect_same_optimum(fit, coef(reference), vcov(reference), logLik(reference))
      expect_equal(sigma(fit), reference$scale, tolerance = 1e-5)
    }
  }
})

test_that("the search sees through a detection limit, in any units", {
  skip_on_cran()
  data <- law_data(3 * a - 6, 300, noise = 1)
  for (unit in c(1, 1e-9)) {
    limited <- transform(data, value = unit * pmax(y, 3), seen = y > 3, y = NULL)
    fit <- quick_nsgp(Surv(value, seen, type = "left") ~ ., limited, validation = NULL)
    expect_equal(coef(fit) / unit, c("(Intercept)" = -6, a = 3), tolerance = 0.1)
    ends <- predict(fit, data, interval = "prediction", level = 0.8) / unit
    expect_equal(mean(data$y > ends[, "lwr"] & data$y < ends[, "upr"]), 0.8, tolerance = 0.08)
  }
})

test_that("measurements that cannot be fitted are refused with the cause", {
  fit <- function(formula, ...) given_formula(formula, rows, ...)
  expect_error(fit(Surv(amount, amount < 0, type = "left") ~ a), "censored on every row")
  expect_error(fit(Surv(amount - 1, seen, type = "left") ~ a, family = "relative"), "zero or less")
  expect_error(fit(Surv(amount, seen, type = "left") ~ a, family = "cox"), "gaussian")
  expect_error(fit(Surv(entry, time, status) ~ a, family = gaussian()), "cox")
})

test_that("the printed error is the noise's, however many values are below the limit", {
  data <- withr::with_seed(1, data.frame(x = 1:200, y = 1:200 + rnorm(200, sd = 0.1)))
  fit <- given_formula(survival::Surv(pmax(y, 120), y > 120, type = "left") ~ x, data)
  expect_equal(sqrt(chosen_member(fit)$train_loss), sigma(fit), tolerance = 0.01)
  expect_equal(sqrt(chosen_member(fit)$validation_loss), 0.1, tolerance = 0.2)
})
