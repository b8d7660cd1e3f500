updated <- function(...) withr::with_seed(1, update(..., threads = 1))

test_that("formula() gives the model formula, or a member as one", {
  fit <- fit_with_front(verbs_formulas, mpg ~ . - disp, verbs_cars()[c(1:4, 6, 9)])
  expect_equal(formula(fit), mpg ~ cyl + hp + wt + am)
  expect_equal(formula(fit, which = 2), mpg ~ 37.3 - 5.3 * wt)
  model <- log(mpg) ~ 0 + sqrt(wt) + offset(hp / 100)
  expect_equal(formula(quick_nsgp(model, mtcars)), model)
  expect_equal(formula(quick_nsgp(mpg ~ 1, mtcars)), mpg ~ 1)
})

test_that("update() equals the call with the same changes", {
  skip_on_cran()
  data <- family_data(80)
  model <- poisson ~ 0 + a + b + offset(shift)
  call <- function(model, ..., family = poisson()) {
    quick_nsgp(model, ..., weights = w, objective = "size", validation = 0.25, family = family)
  }
  fit <- call(model, data)
  expect_identical(updated(fit), fit)
  expect_identical(updated(fit, . ~ . - b), call(poisson ~ 0 + a + offset(shift), data))
  expect_identical(updated(fit, family = "robust"), call(model, data, family = "robust"))
  expect_identical(
    updated(fit, sqrt(.) ~ . + c + 1, data = data),
    call(sqrt(poisson) ~ a + b + c + offset(shift), data)
  )
  expect_identical(updated(fit, data = data[1:40, ], weights = w), call(model, data[1:40, ]))
  expect_null(updated(fit, weights = NULL)$split$weights)
  expect_null(updated(fit, keep_data = FALSE)$data)
})

test_that("update() carries classes, validation rows and every other part of the setup", {
  data <- transform(family_data(120), y = ifelse(binomial > 0.5, "yes", "no"))
  fit <- quick_nsgp(y ~ a + b, data[1:80, ], validation = data[81:120, ])
  expect_identical(updated(fit)[nsgp_setup_parts], fit[nsgp_setup_parts])
})

test_that("update() keeps dates and units", {
  skip_if_not_installed("units")
  data <- data.frame(day = as.Date("2020-03-01") + 0:29, y = 2 * (1:30)^2, z = cos(1:30))
  data$length <- units::set_units((1:30)^2, "m")
  fit <- updated(quick_nsgp(y ~ ., data), . ~ . - z)
  expect_equal(formula(fit), y ~ day + length)
  expect_equal(predict(fit, transform(data, length = units::set_units(length, "cm"))), data$y)
})

test_that("update() can start from members of the front", {
  data <- law_data(a * b + exp(c) + log(a))
  fit <- quick_nsgp(y ~ a + b + c + offset(log(a)), data, start = "a * b + exp(c)")
  again <- updated(fit, control = nsgp_control(4, 0), which = front(fit)$chosen)
  expect_lt(min(front(again)$train_mse), 1e-15)
})

test_that("update() says what it lacks", {
  fit <- quick_nsgp(mpg ~ wt, mtcars, weights = carb)
  expect_snapshot(error = TRUE, {
    update(fit, . ~ . + hp)
    update(fit, "mpg ~ hp")
    update(fit, generations = 5)
    update(fit, data = mtcars[1:20, ])
    update(quick_nsgp(mpg ~ wt, mtcars, keep_data = FALSE))
  })
})
