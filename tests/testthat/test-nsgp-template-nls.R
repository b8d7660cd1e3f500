# Templates without holes, against nls().

fit_template <- function(formula, data, template, ..., seed = 1) {
  withr::with_seed(seed, nsgp(formula, data, template = template, threads = 1, ...))
}

expect_like_nls <- function(template, data, start, formula = y ~ x, ...) {
  reference <- stats::nls(rlang::new_formula(quote(y), template[[2]]), data, start = start)
  fit <- fit_template(formula, data, template, ...)
  expect_equal(unname(fitted(fit)), as.vector(fitted(reference)), tolerance = 1e-4)
  expect_equal(eval(str2lang(chosen_member(fit)$formula), data), unname(fitted(fit)))
  errors <- coef(summary(reference))[, "Std. Error"]
  expect_equal(sort(unname(sqrt(diag(vcov(fit))))), sort(unname(errors)), tolerance = 0.01)
  fit
}

curve_data <- function(curve, x, noise, seed = 1) {
  withr::local_seed(seed)
  x <- sample(x)
  data.frame(x, y = eval(substitute(curve), list(x = x)) + stats::rnorm(length(x), sd = noise))
}

printed <- function(fit) gsub("\\s+", " ", paste(utils::capture.output(fit), collapse = " "))

test_that("a formula may be finite although one step is not", {
  data <- curve_data(10 + 90 / (1 + (4 / x)^1.3), rep(c(0, 0.3, 1, 3, 10, 30, 100), 3), 3)
  hill <- ~ lo + (hi - lo) / (1 + (ec50 / x)^h)
  fit <- expect_like_nls(hill, data, list(lo = 10, hi = 100, ec50 = 4, h = 1))
  expect_gt(coef(fit)[["h"]], 0)
})

test_that("ifelse(), comparisons and the usual functions are fitted, and printed as written", {
  skip_on_cran()
  data <- curve_data(ifelse(x < 4, 1 + 2 * x, 9), seq(0.1, 10, by = 0.2), 0.2)
  plateau <- ~ ifelse(x < k, a + b * x, a + b * k)
  fit <- expect_like_nls(plateau, data, list(k = 4, a = 1, b = 2))
  expect_match(printed(fit), "ifelse(x < ", fixed = TRUE)
  expect_like_nls(~ a + b * (x >= 4.1) + d * (x <= 2.1 | x > 9), data, list(a = 1, b = 1, d = 1))
  fit <- expect_like_nls(~ a * log10(x) + b * expm1(-r * x), data, list(a = 1, b = -8, r = 0.4))
  expect_match(chosen_member(fit)$formula, "log10[(]x[)].*expm1[(]")
  peak <- curve_data(5 * dnorm(x, 3, 0.7) + cosh(x / 5), seq(0, 6, by = 0.1), 0.05)
  expect_like_nls(~ a * dnorm(x, m, sd = s) + cosh(x / 5), peak, list(a = 5, m = 3, s = 1))
})

test_that("the branch of ifelse() that is not taken may be undefined", {
  data <- curve_data(1 + 2 * sqrt(pmax(x, 0)), seq(-3, 5, by = 0.25), 0.1)
  reference <- stats::lm(y ~ sqrt(pmax(x, 0)), data)
  fit <- fit_template(y ~ x, data, ~ a + ifelse(x > 0, b * sqrt(x), 0))
  expect_match(front(fit)$core, "ifelse(x > 0, ", fixed = TRUE)
  expect_equal(unname(coef(fit)), unname(coef(reference)), tolerance = 1e-8)
  expect_equal(unname(vcov(fit)), unname(vcov(reference)), tolerance = 1e-6)
})

test_that("an indexed constant has a value for each level, and the others are shared", {
  skip_on_cran()
  data <- stats::setNames(Puromycin, c("x", "y", "state"))[c(rbind(1:11, 13:23), 12), ]
  fit <- expect_like_nls(~ top * x / (k[state] + x), data, list(top = 200, k = c(0.1, 0.1)))
  expect_match(printed(fit), "k[state]", fixed = TRUE)
  start <- list(top = c(200, 160), k = 0.1)
  fit <- fit_template(y ~ x, data, ~ top[state] * x / (k + x), start = start)
  expect_equal(fitted(update(fit)), fitted(fit), tolerance = 1e-6)
  data$run <- gl(2, 1, 23)
  start <- list(top = c(200, 160), k = c(0.1, 0.1))
  fit <- fit_template(y ~ x + run, data, ~ top[state] * x / (k[run] + x), start = start)
  reference <- stats::nls(y ~ top[state] * x / (k[run] + x), data, start)
  expect_equal(predict(fit, data), as.vector(fitted(reference)), tolerance = 1e-4)
  expect_equal(sort(diag(vcov(fit))), sort(diag(vcov(reference))),
    tolerance = 1e-3, ignore_attr = TRUE
  )
  expect_match(printed(fit), "k[2] = ", fixed = TRUE)
  expect_equal(fitted(update(fit)), fitted(fit), tolerance = 1e-6)
  expect_error(fit_template(y ~ x, data, ~ a[state] + b[x] * x), "neither the group nor a factor")
})

test_that("a frequency is found among many cycles, with a tidy sign and phase", {
  skip_on_cran()
  for (seed in 1:5) {
    data <- curve_data(1 + 2 * sin(5.3 * x + 1), 100 * ((1:300 * 0.618034) %% 1), 0.5, seed)
    found <- coef(fit_template(y ~ x, data, ~ a + b * sin(w * x + phase), seed = seed))
    expect_equal(found[["w"]], 5.3, tolerance = 0.002)
    expect_equal(found[c("b", "phase")], c(b = 2, phase = 1), tolerance = 0.15)
  }
  found <- coef(fit_template(y ~ x, data, ~ a + b * cos(2 * pi * (x - peak) / period)))
  expect_equal(found[["period"]], 2 * pi / 5.3, tolerance = 0.002)
  expect_true(found[["peak"]] >= 0 && found[["peak"]] < found[["period"]])
})

test_that("a constant that others can stand in for stays at its start", {
  skip_on_cran()
  data <- curve_data(2 + 5 * exp(-x / 4), seq(0, 20, by = 0.5), 0.1)
  start <- c(b0 = 1, b1 = 3, t0 = 2, tau = 3)
  fit <- fit_template(y ~ x, data, ~ b0 + b1 * exp((t0 - x) / tau), start = start)
  reference <- stats::nls(y ~ b0 + b1 * exp((2 - x) / tau), data, as.list(start[-3]))
  expect_equal(coef(fit)[-3], coef(reference), tolerance = 1e-5)
  expect_identical(coef(fit)[["t0"]], 2)
  expect_match(printed(fit), "t0 cannot be told from b1, so it stays at its start, 2.")
  chicks <- as.data.frame(ChickWeight)
  fit <- fit_template(
    weight ~ Time + Diet, chicks, ~ w0 + (b + d * (Diet == "1")) * Time^p,
    group = "Chick"
  )
  expect_match(printed(fit), "d cannot be told from b[Chick]", fixed = TRUE)
})

test_that("groups get the best choice of constants, and starts choose between mirror images", {
  skip_on_cran()
  absorbed <- ~ Dose * ka / (V * (ka - ke)) * (exp(-ke * Time) - exp(-ka * Time))
  data <- as.data.frame(Theoph)
  start <- c(ka = 1, ke = 0.1)
  fit <- fit_template(conc ~ Time + Dose, data, absorbed, group = "Subject", start = start)
  expect_lt(BIC(fit), 385)
  expect_match(printed(fit), "ka[Subject] / (V[Subject]", fixed = TRUE)
  expect_gt(nrow(front(fit)), 1)
  fit <- fit_template(conc ~ Time + Dose, data[data$Subject != 1, ], absorbed, group = "Subject")
  expect_match(printed(fit), "The fit is the same with ka and ke swapped")
  # Swapped, these give values so large that any miss is small beside them.
  growth <- ~ w0 + b * Time^p
  fit <- fit_template(weight ~ Time, as.data.frame(ChickWeight), growth, group = "Chick")
  expect_no_match(printed(fit), "swapped")
})

test_that("numbers that the caller has defined are held as nls() holds them, or else named", {
  data <- curve_data(3 * exp(-x / 2), seq(0, 5, by = 0.25), 0.02)
  h <- 0.5
  expect_message(fit <- fit_template(y ~ x, data, ~ a * exp(-h * x), start = c(a = 1)), "Holding")
  reference <- stats::nls(y ~ a * exp(-h * x), data, list(a = 1))
  expect_equal(coef(fit), coef(reference), tolerance = 1e-6)
  expect_equal(coef(update(fit)), coef(fit))
  expect_message(fit <- fit_template(y ~ x, data, ~ a * exp(-h * x)), "Fitting `h`, although")
  expect_named(coef(fit), c("a", "h"))
})

test_that("a link is named, and a first fit outside its range is no obstacle", {
  withr::local_seed(2)
  data <- data.frame(x = stats::runif(200))
  data$y <- stats::rbinom(200, 1, exp(-2 + 1.5 * data$x))
  risk <- binomial("log")
  expect_message(fit <- fit_template(y ~ x, data, ~ a + b * x, family = risk), "log link")
  reference <- stats::glm(y ~ x, binomial("log"), data, start = c(-1, 0))
  expect_equal(unname(coef(fit)), unname(coef(reference)), tolerance = 1e-3)
})

test_that("a date is a number of days, and mistakes are named", {
  data <- curve_data(1 + 2 * x, 1:30, 1)
  data$day <- as.Date("2020-01-01") + data$x
  fit <- fit_template(y ~ day, data, ~ a + b * day)
  expect_equal(unname(fitted(fit)), unname(fitted(stats::lm(y ~ x, data))))
  expect_error(fit_template(y ~ x, data, ~ a * X^2), "uses no predictor, and takes `a` and `X`")
  data$kind <- gl(2, 15)
  expect_error(fit_template(y ~ x + kind, data, ~ a * kind + x), "it has levels")
})

test_that("printed values have the digits that their errors call for, and one sign", {
  data <- curve_data(exp(-(x - 4858.3)^2), seq(4855, 4862, by = 0.1), 0.01)
  fit <- fit_template(y ~ x, data, ~ a * exp(-(x - centre)^2))
  expect_match(printed(fit), "centre = 4858[.](29|30)[0-9]")
  data <- curve_data(2 * x^1.35, 1:20, 0.1)
  expect_match(printed(fit_template(y ~ x, data, ~ a * x^-p)), "x^1.3", fixed = TRUE)
})
