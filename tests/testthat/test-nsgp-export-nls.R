nls_estimates <- function(model, ...) {
  unname(coef(summary(do.call(stats::nls, c(model, list(...)))))[, 1:2, drop = FALSE])
}

lm_estimates <- function(model) unname(coef(summary(model))[, 1:2, drop = FALSE])

test_that("estimates and standard errors are those of lm() for a linear formula", {
  cars <- verbs_cars()
  fit <- fit_with_front(verbs_formulas)
  expect_identical(nls_formula(fit)$start, c(b0 = 27, b1 = -3.3, b2 = 480, b3 = 1.5, b4 = -0.25))
  expect_equal(
    nls_estimates(nls_formula(fit)),
    lm_estimates(lm(mpg ~ wt + I(1 / hp) + I(cyl == "4") + am, cars)),
    tolerance = 1e-5
  )
  expect_equal(
    nls_estimates(nls_formula(fit, which = 1)), lm_estimates(lm(mpg ~ 1, cars)),
    tolerance = 1e-5
  )
})

test_that("inner constants are freed, but not those of squares and predictors", {
  fit <- fit_with_front(
    "3 + 0.9 * exp(-0.01 * hp) - 0.1 * log(wt + 1)^2", log(mpg) ~ hp + log(wt + 1)
  )
  model <- nls_formula(fit)
  expect_equal(model$formula, log(mpg) ~ b0 + b1 * exp(b3 * hp) + b2 * log(wt + 1)^2)
  expect_true(all(is.finite(nls_estimates(model))))
  expect_named(nls_formula(fit, inner = FALSE)$start, c("b0", "b1", "b2"))
})

test_that("constants that the data cannot tell apart stay fixed", {
  model <- nls_formula(fit_with_front("2 + 9 * exp(1.5 - 0.3 * wt) + 0.1 * (am + 4)"))
  expect_equal(model$formula, mpg ~ b0 + b1 * exp(1.5 - b4 * wt) + b2 * (am + 4))
  expect_true(all(is.finite(nls_estimates(model))))
})

test_that("a paper fit keeps its z-scores and runs without the package attached", {
  model <- nls_formula(paper_style_fit())
  expect_identical(model$start, c(b0 = 21, b1 = 4.5, b2 = 1.9, b3 = 3, b4 = 2.2))
  environment(model$formula) <- baseenv()
  expect_true(all(is.finite(nls_estimates(model, control = list(maxiter = 200)))))
})

test_that("odd names survive, and parameters never take a column's name", {
  odd <- odd_names_fit()
  model <- nls_formula(odd$fit)
  expect_identical(names(model$start), paste0("b_", 0:18))
  expect_equal(nls_estimates(model)[, 1], c(0.5, 1:18), tolerance = 0.01)
})

test_that("the rows are the training rows with their weights, or those given", {
  cars <- transform(verbs_cars(), count = rep(1:2, 16))
  fit <- fit_with_front(verbs_formulas, data = cars, validation = 0.25, weights = count)
  model <- nls_formula(fit, 2)
  expect_equal(nrow(model$data), 24)
  expect_equal(
    nls_estimates(model), lm_estimates(lm(mpg ~ wt, model$data, weights = model$weights)),
    tolerance = 1e-5
  )
  expect_identical(nls_formula(fit, 2, data = cars)$weights, as.double(cars$count))
  cars$wt[1] <- NA
  expect_equal(nrow(nls_formula(fit, 2, data = cars[1:9, ])$data), 8)
  expect_error(nls_formula(fit, 2, data = cars[1, ]), "No row")
})

test_that("an exact law converges as the help page says", {
  law <- data.frame(x = 1:20, y = (1:20)^2)
  model <- nls_formula(fit_with_front("1e-17 + x^2", y ~ x, law))
  estimates <- nls_estimates(model, control = stats::nls.control(scaleOffset = 1))
  expect_equal(estimates[, 1], c(0, 1))
})

test_that("nls() converges from a fit whose values span decades", {
  fit <- quick_nsgp(pressure ~ temperature, pressure, control = quick_control(100))
  refit <- do.call(stats::nls, nls_formula(fit))
  expect_equal(as.vector(fitted(refit)), fitted(fit), tolerance = 1e-3)
})

test_that("fitted numbers are freed, and the 1 of a reciprocal is not", {
  fit <- fit_of_shape("1 / conc", rate ~ conc, Puromycin, operators = c("+", "/"), max_size = 3)
  expect_named(nls_formula(fit)$start, c("b0", "b1"))
  data <- law_data(log(8.7 + 40 / a), noise = 0.001)
  fit <- quick_nsgp(y ~ a, data, start = "log(0.2 + 1 / a)", control = quick_control(0))
  for (row in seq_len(nrow(front(fit)))) {
    model <- nls_formula(fit, row)
    numbers <- Filter(is.numeric, flatten_expression(model$formula[[3]], is.atomic)$nodes)
    expect_true(all((6 * unlist(numbers)) %% 1 == 0), label = deparse1(model$formula))
  }
})

test_that("the refit of a constant formula predicts one value for each new row", {
  refit <- do.call(stats::nls, nls_formula(fit_with_front("20")))
  expect_equal(predict(refit, verbs_cars()[1:3, -1]), rep(mean(mtcars$mpg), 3))
})

test_that("a sum of hinges, steps and sets, and a template by level, are refitted in place", {
  skip_on_cran()
  data <- law_data(4 * pmax(a - 3, 0) + 2 * (b > 2), n = 300, noise = 0.2)
  data$g <- letters[ceiling(data$c * 2)]
  data$y <- data$y + 3 * (data$g %in% c("d", "f", "i"))
  fits <- list(
    quick_nsgp(y ~ a + b + g, data, control = quick_control(form = "additive")),
    quick_nsgp(y ~ a + b + g, data, template = ~ k[g] + ifelse(b > 2, u, 0) + v * expm1(a / 3))
  )
  expect_match(chosen_member(fits[[1]])$formula, "pmax.*%in%|%in%.*pmax")
  for (fit in fits) {
    refit <- do.call(stats::nls, nls_formula(fit))
    expect_equal(as.vector(fitted(refit)), predict(fit), tolerance = 0.01)
    expect_equal(as.function(fit)(data), predict(fit))
    expect_false(grepl("ifelse|expm1|[{]c[}][(]|match", formula_latex(fit)))
  }
})
