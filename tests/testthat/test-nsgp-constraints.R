dose_data <- function(n = 40) {
  withr::local_seed(1)
  data <- data.frame(dose = stats::runif(n, 0.2, 10), z = stats::runif(n, 1, 3))
  data$y <- 2 * data$z * data$dose / (2 + data$dose) + stats::rnorm(n, sd = 0.2)
  data
}

dose_domain <- list(dose = c(0, 50), z = c(1, 3))

all_predictions <- function(fit, data) {
  suppressMessages(predict(fit, data, which = seq_len(nrow(front(fit)))))
}

test_that("every member has the shapes far beyond the rows, which a free search's do not", {
  skip_on_cran()
  data <- dose_data()
  fit <- fit_under(y ~ ., data,
    increasing = c("dose", "z"), concave = "dose", bounds = c(0, 7), domain = dose_domain
  )
  expect_shapes(fit)
  expect_true_text(fit, data, data$y)
  expect_lt(chosen_member(fit)$train_mse, 0.06)
  expect_gt(length(misshapen(quick_nsgp(y ~ ., data), fit$constraints)), 3)
  data$y <- -data$y
  expect_shapes(fit_under(y ~ ., data, decreasing = "dose", convex = "dose", domain = dose_domain))
})

test_that("shapes hold for the response under every family and link", {
  skip_on_cran()
  data <- dose_data(80)
  data$y <- pmax(data$y, 0.05)
  withr::local_seed(1)
  data$count <- stats::rpois(80, 5 * data$y)
  data$ill <- stats::runif(80) < data$y / 6
  cases <- list(
    y = "relative", y = "robust", y = quantile_loss(0.8), y = Gamma(), y = gaussian("log"),
    count = poisson(), count = poisson("sqrt"), ill = binomial(), ill = binomial("cloglog")
  )
  for (k in seq_along(cases)) {
    outcome <- names(cases)[k]
    scale <- c(y = 5, count = 25, ill = 0.8)[[outcome]]
    point <- stats::setNames(data.frame(2, 2, 0.4 * scale), c("dose", "z", outcome))
    fit <- fit_under(stats::reformulate(c("dose", "z"), outcome), data,
      increasing = "dose", concave = "dose", bounds = c(0.02, 1) * scale, through = point,
      domain = list(dose = c(0.2, 20), z = c(1, 3)), family = cases[[k]], generations = 8
    )
    expect_shapes(fit)
    expect_equal(range(all_predictions(fit, point)), rep(0.4 * scale, 2), tolerance = 1e-8)
  }
})

test_that("constants are fitted subject to points and bounds, as lm() and glm() would", {
  data <- law_data(3 * a - 4, noise = 0.3)[c("a", "y")]
  line <- function(..., family = "gaussian") {
    control <- quick_control(2, operators = "+", max_size = 3)
    fit <- quick_nsgp(y ~ a, data,
      constraints = nsgp_constraints(...), family = family, control = control
    )
    predict(fit, data, which = match("a", front(fit)$core))
  }
  pinned <- function(a0, y0) unname(y0 + fitted(lm(I(y - y0) ~ 0 + I(a - a0), data)))
  expect_equal(line(through = data.frame(a = 2, y = 3)), pinned(2, 3))
  expect_equal(line(bounds = c(0, Inf), domain = list(a = c(1, 5))), pinned(1, 0), tolerance = 2e-3)
  data$y <- withr::with_seed(1, stats::rpois(200, exp(0.5 * data$a)))
  expected <- glm(y ~ 0 + I(a - 2) + offset(rep(log(4), 200)), poisson, data)
  found <- line(through = data.frame(a = 2, y = 4), family = poisson())
  expect_equal(found, unname(fitted(expected)), tolerance = 1e-6)
})

test_that("a point that lacks some predictors holds for all their values", {
  data <- dose_data()
  data$kind <- gl(2, 20)
  fit <- fit_under(y ~ ., data, through = data.frame(dose = 0, y = 0))
  at_zero <- all_predictions(fit, transform(data, dose = 0))
  expect_lt(max(abs(at_zero)), 1e-8)
  expect_lt(chosen_member(fit)$train_mse, 0.06)
  expect_equal(front(fit)$formula[1], "0")
})

test_that("nothing is said to be proved of a predictor that the formula does not use", {
  fit <- fit_under(y ~ a + b, law_data(2 * a, noise = 0.1), increasing = c("a", "b"))
  expect_equal(
    describe_shapes(fit),
    c("Over the data's ranges, it is proved to be increasing in a.", "It does not use b.")
  )
})

test_that("the domain is free of poles, in any of the column's forms", {
  skip_on_cran()
  data <- law_data(1 / (6 - a), noise = 0.001)[c("a", "y")]
  grid <- data.frame(a = seq(1, 8, by = 1e-3))
  # Without a domain, a formula may also be undefined out there.
  free <- suppressWarnings(all_predictions(quick_nsgp(y ~ a, data), grid))
  expect_gt(max(abs(free), na.rm = TRUE), 100)
  fit <- fit_under(y ~ a, data, domain = list(a = c(1, 8)))
  expect_error(evolve(fit, start = "1 / (6 - a)"), "undefined or unbounded")
  expect_true(all(is.finite(all_predictions(fit, grid))))

  data$a <- as.Date("2020-01-01") + round(100 * data$a)
  days <- as.Date(c("2020-01-01", "2023-01-01"))
  fit <- fit_under(y ~ a, data, increasing = "a", domain = list(a = days))
  predicted <- all_predictions(fit, data.frame(a = seq(days[1], days[2], 1)))
  expect_true(all(apply(predicted, 2, has_shape, "increasing")))
})

test_that("shapes hold on rescaled and standardised columns, and a huge outcome", {
  skip_on_cran()
  data <- transform(dose_data(), dose = 1e6 + 1e3 * dose, y = 1e12 * y)
  domain <- list(dose = 1e6 + c(0, 5e4), z = c(1, 3))
  constraints <- nsgp_constraints("dose", bounds = c(0, 7e12), domain = domain)
  for (standardize in c(FALSE, TRUE)) {
    control <- quick_control(standardize = standardize)
    fit <- quick_nsgp(y ~ ., data, constraints = constraints, control = control)
    expect_shapes(fit)
    expect_gt(stats::cor(predict(fit, data), data$y), 0.95)
  }
})

test_that("every member uses what it must, however useless", {
  data <- law_data(a^2, noise = 0.1)
  data$kind <- gl(4, 50)
  fit <- fit_under(y ~ ., data, uses = c("c", "kind"))
  for (text in front(fit)$formula) expect_true(all(c("c", "kind") %in% all.vars(str2lang(text))))
  expect_lt(chosen_member(fit)$train_mse, 0.02)
})

test_that("constraints survive saving, evolve(), update() and stability(), on any threads", {
  skip_on_cran()
  data <- dose_data()
  constraints <- nsgp_constraints("dose", bounds = c(0, 7), domain = dose_domain, uses = "z")
  fit <- quick_nsgp(y ~ ., data, constraints = constraints)
  expect_identical(quick_nsgp(y ~ ., data, constraints = constraints, threads = 2), fit)
  fit <- unserialize(serialize(fit, NULL))
  withr::local_seed(1)
  expect_shapes(evolve(fit, 10, threads = 1))
  expect_shapes(update(fit, family = "robust", threads = 1))
  expect_identical(update(fit, threads = 1)$constraints, constraints)
  expect_null(update(fit, constraints = NULL, threads = 1)$constraints)
  for (text in stability(fit, 2, threads = 1)$runs$formula) {
    expect_true(has_shape(along_lines(text, dose_domain, "dose"), "increasing"))
    expect_match(text, "z")
  }
  expect_output(print(fit), "proved to be increasing in dose")
  fit$constraints$bounds <- "none"
  expect_error(evolve(fit), class = "legible_error_damaged")
})

test_that("rows that plainly contradict a shape give a warning, and others do not", {
  skip_on_cran()
  data <- law_data(a^2 - 2 * b, noise = 0.5)
  warns <- function(pattern, ...) {
    expect_warning(fit_under(y ~ ., data, ..., generations = 1), pattern, class = "legible_warning")
  }
  warns("decreasing in a", decreasing = "a")
  warns("concave in a", concave = "a")
  warns("bounds", bounds = c(30, Inf))
  expect_no_warning(fit_under(y ~ ., data, c("a", "c"), "b", c("a", "b"), "c", generations = 1))
  data$a <- round(data$a)
  warns("through", through = data.frame(a = 1, y = 20))
})

test_that("bad and contradictory constraints are refused by name", {
  skip_on_cran()
  data <- transform(dose_data(), kind = gl(2, 20), same = 1)
  refused <- function(..., formula = y ~ ., family = "gaussian", control = quick_control()) {
    nsgp(formula, data, constraints = nsgp_constraints(...), family = family, control = control)
  }
  expect_snapshot(error = TRUE, {
    nsgp(y ~ ., data, constraints = list(increasing = "dose"))
    refused(increasing = 1)
    refused(increasing = "dose", decreasing = "dose")
    refused(increasing = "doze")
    refused(convex = "kind")
    refused(increasing = "dose", formula = y ~ log(dose))
    refused(increasing = "dose", formula = y ~ dose + I(dose^2))
    refused(uses = "same")
    refused(bounds = c(1, 0))
    refused(bounds = c(-2, -1), family = gaussian("log"))
    refused(bounds = c(0, 9), formula = y ~ dose + offset(z))
    refused(domain = list(dose = c(0, Inf)))
    refused(domain = c(0, 1))
    refused(through = data.frame(dose = 0))
    refused(through = data.frame(doze = 0, y = 0))
    refused(through = data.frame(kind = "3", y = 0))
    refused(through = data.frame(dose = 1:21, y = 0))
    refused(through = data.frame(dose = 0, y = 0), family = gaussian("log"))
    refused(through = data.frame(dose = 0, y = 0), bounds = c(1, 2))
    refused(through = data.frame(dose = 0, y = 0), domain = list(dose = 1:2))
    refused(through = data.frame(dose = 0, y = 0:1))
    refused(through = data.frame(dose = 0:1, y = 1:0), increasing = "dose")
    refused(through = data.frame(dose = 0:2, y = c(0, 2, 3)), convex = "dose")
    refused(increasing = "dose", control = nsgp_paper())
    refused(increasing = "dose", control = quick_control(avoid_poles = FALSE))
    refused(uses = c("dose", "z", "kind"), control = quick_control(1, max_size = 3))
  })
})
