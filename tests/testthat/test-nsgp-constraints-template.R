# Constraints together with templates and groups.

saturating_groups <- function() {
  withr::local_seed(1)
  data <- data.frame(x = stats::runif(80, 0.5, 10), g = gl(4, 20))
  data$y <- c(3, 4, 5, 6)[data$g] * data$x / (2 + data$x) + stats::rnorm(80, sd = 0.1)
  data
}

fit_template <- function(template, data, ..., family = "gaussian", group = NULL) {
  quick_nsgp(y ~ x, data,
    template = template, group = group, family = family, constraints = nsgp_constraints(...),
    control = quick_control(8)
  )
}

test_that("a template's constants are fitted subject to a point, as by nls() and glm()", {
  data <- saturating_groups()[1:20, ]
  point <- data.frame(x = 1, y = 1.3)
  fit <- fit_template(~ top * x / (k + x), data, through = point)
  expected <- stats::nls(y ~ 1.3 * (k + 1) * x / (k + x), data, list(k = 2))
  expect_equal(coef(fit)[["k"]], coef(expected)[["k"]], tolerance = 1e-4)
  expect_equal(predict(fit, point), 1.3, tolerance = 1e-9)

  fit <- fit_template(~ a + b * x, data, through = point, family = Gamma("log"))
  expected <- glm(y ~ 0 + I(x - 1) + offset(rep(log(1.3), 20)), Gamma("log"), data)
  expect_equal(coef(fit)[["b"]], coef(expected)[[1]], tolerance = 1e-4)
})

test_that("a template is held to a bound that its free fit would cross", {
  data <- saturating_groups()[1:20, ]
  domain <- list(x = c(0, 100))
  fit <- fit_template(~ top * x / (k + x), data, bounds = c(-1, 2.7), domain = domain)
  expected <- stats::nls(y ~ 2.7 * (k + 100) / 100 * x / (k + x), data, list(k = 2))
  expect_equal(coef(fit)[["k"]], coef(expected)[["k"]], tolerance = 5e-3)
  expect_equal(misshapen(fit), character())
})

test_that("holes are filled so that the whole has the shapes", {
  data <- saturating_groups()[1:20, ]
  fit <- fit_template(~ hole(x) / (k + x), data,
    increasing = "x", concave = "x", through = data.frame(x = 0, y = 0), domain = list(x = c(0, 99))
  )
  expect_equal(misshapen(fit), character())
  expect_lt(chosen_member(fit)$train_mse, 0.02)
  expect_error(
    fit_template(~ a * sin(x), data, increasing = "x", uses = "x", through = data[1, ][-2]),
    class = "legible_error_unmet_constraints"
  )
})

test_that("every group has the shapes, and so has a new one", {
  skip_on_cran()
  data <- saturating_groups()
  fit <- fit_template(NULL, data,
    increasing = "x", bounds = c(0, 5.5), through = data.frame(x = 0, y = 0),
    domain = list(x = c(0, 50)), group = "g"
  )
  expect_lt(chosen_member(fit)$train_mse, 0.03)
  for (group in c(levels(data$g), "new")) {
    grid <- data.frame(x = seq(0, 50, by = 0.05), g = group)
    values <- sapply(front(fit)$formula, function(text) rep_len(evaluate_text(text, grid), 1001))
    expect_true(all(apply(values, 2, has_shape, "increasing"), values > -1e-9, values <= 5.5))
    expect_lt(max(abs(values[1, ])), 1e-8)
  }
  new <- transform(data[1:5, ], g = "new")
  expect_warning(predict(fit, new, calibrate = new), "not held to the fit's shapes")
  expect_error(fit_template(NULL, data, uses = "g", group = "g"), "not a predictor")
})

test_that("named constants get one unit each, however often they appear", {
  skip_if_not_installed("units")
  units <- c(y = "mg/L", x = "h")
  data <- data.frame(x = Theoph$Time, y = Theoph$conc)[1:11, ]
  fit <- fit_template(~ dose * ka / (ka - ke) * (exp(-ke * x) - exp(-ka * x)), data, units = units)
  constants <- tidy(fit, constants = TRUE)
  derived <- constants$unit[match(c("dose", "ka", "ke"), constants$name)]
  expect_equal(derived, c("mg/L", "1/h", "1/h"))
  expect_output(print(fit), "dose in mg/L")
  for (template in c(~ a + x, ~ a * exp(x), ~ a * exp(-k * x) / (k + x))) {
    expect_error(fit_template(template, data, units = units), "not dimensionally sound")
  }
})

test_that("holes and groups are dimensionally sound", {
  skip_if_not_installed("units")
  data <- saturating_groups()
  units <- c(y = "mol/s", x = "mg")
  filled <- fit_template(~ top * x / hole(x), data[1:20, ], units = units)
  grouped <- fit_template(NULL, data, units = units, group = "g")
  for (fit in list(filled, grouped)) {
    expect_lt(chosen_member(fit)$train_mse, 0.02)
    expect_false(anyNA(unlist(lapply(front_table(fit)$constants, `[[`, "unit"))))
  }
  expect_setequal(tidy(grouped, constants = TRUE)$unit, c("mol/s", "mg"))
})
