skewed_counts <- function(n = 400, seed = 1) {
  withr::local_seed(seed)
  data <- as.data.frame(matrix(stats::runif(6 * n), n, dimnames = list(NULL, letters[1:6])))
  transform(data, y = stats::rnbinom(n, mu = exp(2.5 * data$a - 1), size = 0.6))
}

auto_fit <- function(data, formula = y ~ ., ...) quick_nsgp(formula, data, validation = NULL, ...)

test_that("skewed counts get glm()'s formula, and none for the noise of their large values", {
  for (seed in 1:3) {
    data <- skewed_counts(seed = seed)
    fit <- auto_fit(data)
    expected <- stats::fitted(stats::glm(y ~ a, stats::poisson, data))
    expect_equal(all.vars(str2lang(select_member(fit, NULL)$formula)), "a")
    expect_equal(unname(fitted(fit)), unname(expected), tolerance = 0.2)
  }
  printed <- paste(utils::capture.output(print(fit)), collapse = " ")
  expect_match(printed, "as poisson with the log link, since the outcome is skewed and starts at 0")
})

test_that("uneven weights do not bring least squares back, whatever their scale", {
  data <- skewed_counts()
  uneven <- withr::with_seed(1, stats::runif(400, 0.5, 2))
  expected <- stats::fitted(stats::glm(y ~ a, stats::quasipoisson, data, weights = uneven))
  for (scale in c(1, 1000)) {
    fit <- quick_nsgp(y ~ a, data, weights = scale * uneven, validation = NULL)
    expect_equal(fit$family$name, "poisson")
    expect_equal(unname(fitted(fit)), unname(expected), tolerance = 0.2)
  }
})

test_that("skewed amounts with zeros get the same formula in any unit", {
  data <- skewed_counts()
  fits <- lapply(c(0.37, 3700.1), function(unit) auto_fit(transform(data, y = y * unit)))
  expect_equal(describe_family(fits[[1]]$family), "quasipoisson with the log link")
  expect_equal(fitted(fits[[1]]) / 0.37, fitted(fits[[2]]) / 3700.1, tolerance = 1e-3)
})

test_that("a law, an even scale and effects that add keep least squares", {
  data <- skewed_counts(800)
  family_for <- function(outcome) auto_fit(replace(data, "y", list(outcome)))$family$name
  withr::local_seed(1)
  expect_equal(family_for(round(data$a * 9)^2 * round(data$b * 5)), "gaussian")
  expect_equal(family_for(stats::rbinom(800, 6, data$a)), "gaussian")
  steps <- 0.2 + 3 * rowSums(data[1:4] > 0.85)
  expect_equal(family_for(stats::rpois(800, steps)), "gaussian")
})

test_that("the log link is not chosen where it would change what was asked for", {
  data <- skewed_counts()
  family_for <- function(...) auto_fit(data, ...)$family$name
  expect_equal(family_for(y ~ a), "poisson")
  expect_equal(family_for(y ~ 0 + a), "gaussian")
  expect_equal(family_for(y ~ a + offset(b)), "gaussian")
  expect_equal(family_for(start = "2 * a"), "gaussian")
  expect_equal(family_for(control = quick_control(operators = c("+", "*"))), "gaussian")
})
