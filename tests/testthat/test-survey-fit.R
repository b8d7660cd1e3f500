paper_sgd_model <- function(seed = 1) {
  withr::with_seed(seed, fit_phi(survey_samples(features = "paper"), solver = "sgd"))
}

test_that("SGD reproduces the paper's equation 1 and its R2", {
  skip_on_cran()
  equation <- phi_terms(79.1, -0.2, -0.5, -3.4, -4.5)
  for (seed in 1:3) {
    model <- paper_sgd_model(seed)
    expect_lt(abs(coef(model)[[1]] - equation[[1]]), 1)
    expect_lt(max(abs(coef(model)[-1] / equation[-1] - 1)), 0.15)
    measures <- glance(model)
    expect_lt(abs(measures$paper_r_squared - 0.506), 0.03)
    expect_lt(abs(measures$paper_r_squared_held_out - 0.545), 0.03)
    expect_lt(abs(measures$r_squared_held_out - 0.26), 0.02)
  }
})

test_that("glmnet keeps every fold's slopes at or below zero", {
  skip_on_cran()
  model <- fit_phi(survey_samples(features = "paper"))
  expect_true(all(model$folds[survey_features] <= 0))
  expect_lt(max(abs(coef(model) - phi_terms(79.34, -0.05, -0.57, -4.10, -4.45))), 0.2)
  # The reference's tuning folds are not known, and their edges move this by a few hundredths.
  expect_lt(abs(glance(model)$r_squared_held_out - 0.22), 0.05)
})

test_that("glmnet's slopes minimise the stated elastic net, whatever the outcome's scale", {
  withr::local_seed(1)
  x <- matrix(rnorm(400), ncol = 4)
  weights <- runif(100)
  for (scale in c(0.5, 3)) {
    y <- scale * as.vector(x %*% c(-1, -0.6, 0.3, -0.2) + rnorm(100) + 1)
    loss <- function(slopes) {
      penalty <- 0.25 * sum(-slopes) + 0.75 * sum(slopes^2) / 2
      weighted.mean((y - x %*% slopes)^2, weights) / 2 + phi_penalties[3] * penalty
    }
    best <- optim(rep(-0.1, 4), loss, method = "L-BFGS-B", upper = 0)$par
    found <- glmnet_path(list(x = x, y = y, weights = weights), 0.25)[, 3]
    expect_equal(unname(found), best, tolerance = 1e-3)
  }
})

test_that("with a light penalty, both solvers come close to weighted least squares", {
  withr::local_seed(1)
  x <- matrix(rnorm(2000), ncol = 4)
  weights <- rep(c(1, 0.1), 250)
  y <- as.vector(x %*% c(-0.5, -0.3, -0.2, -0.6)) + (weights < 1) * x[, 1]
  for (solve_path in phi_solvers) {
    path <- solve_path(list(x = x, y = y, weights = weights), 0.01)
    expect_lt(max(abs(path[, 5] - coef(lm(y ~ 0 + x, weights = weights)))), 0.04)
    lasso <- solve_path(list(x = x, y = y, weights = weights), 1)
    expect_lt(max(abs(lasso[, 1])), 0.01)
  }
})

test_that("a seed fixes the fit, and glmnet ignores the order of the samples", {
  skip_on_cran()
  expect_identical(paper_sgd_model(), paper_sgd_model())
  samples <- survey_samples()[seq(1, 75, 8), ]
  expect_equal(coef(fit_phi(samples[10:1, ])), coef(fit_phi(samples)), tolerance = 1e-3)
})

test_that("the weighting picks its column, at any scale", {
  samples <- survey_samples()[1:20, ]
  fit <- function(samples, ...) withr::with_seed(1, fit_phi(samples, "sgd", ...))
  expect_equal(augment(fit(samples, "inverse"))$weight, samples$inverse_weight)
  expect_equal(augment(fit(samples, "equal"))$weight, rep(1, 20))
  expect_equal(coef(fit(transform(samples, weight = 1e6))), coef(fit(samples, "equal")))
  bare <- samples[c(survey_features, "phi")]
  expect_equal(augment(fit(bare))$weight, published_weights(samples$phi))
})

test_that("a feature that never varies gets no slope", {
  samples <- data.frame(size = c(rep(3, 6), 9), n_ops = 1, n_nonarith = 0, n_nested = 0)
  samples$phi <- c(rep(0.8, 6), 0.2)
  for (solver in c("glmnet", "sgd")) {
    slopes <- coef(fit_phi(samples, solver))[-1]
    expect_lt(slopes[["size"]], 0)
    expect_equal(unname(slopes[-1]), c(0, 0, 0))
  }
})

test_that("bad samples are named", {
  samples <- survey_samples()
  expect_error(fit_phi(), "samples")
  expect_error(fit_phi(1:3), class = "legible_error_argument")
  expect_error(fit_phi(samples[1:5, ]), "at least 6 samples")
  expect_error(fit_phi(samples[-1]), "size")
  expect_error(fit_phi(transform(samples, phi = 100 * phi)), "from 0 to 1")
  expect_error(fit_phi(transform(samples, phi = 0.5)), "nothing to learn")
  expect_error(fit_phi(transform(samples, weight = 0)), "weight")
  expect_error(fit_phi(transform(samples, n_ops = NA)), "n_ops")
  expect_error(fit_phi(samples, "lm"), "solver")
  expect_error(fit_phi(samples, expertise = list(fluency = 3)), "needs raw answers")
  expect_error(fit_phi(samples, folds = 3), class = "rlib_error_dots_nonempty")
})
