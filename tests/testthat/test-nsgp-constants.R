# The fitting of constants, on its own.

test_that("the tuner reaches the optimum of nls()", {
  data <- law_data(2 + 3 * exp(-0.8 * a) + 4 * b / (b + 1.5), noise = 0.02)
  weights <- rep(1:4, 50)
  tuned <- call_part(cpp_fit_constants, "exp(-0.3 * a) + b / (b + 4)", data, weights = weights)
  reference <- stats::nls(y ~ k + m * exp(r * a) + n * b / (b + h), data,
    start = list(k = 2, m = 3, r = -0.8, n = 4, h = 1.5), weights = weights,
    control = list(tol = 1e-7)
  )
  expect_equal(eval_on(tuned, data), as.vector(stats::fitted(reference)), tolerance = 1e-7)
})

test_that("each loss and link reaches the optimum of glm()", {
  withr::local_seed(1)
  data <- law_data(0, n = 300)
  mean <- with(data, 0.2 + 0.05 * a + 0.02 * b)
  outcomes <- list(
    gaussian = mean + stats::rnorm(300, sd = 0.05), binomial = stats::rbinom(300, 1, mean),
    poisson = stats::rpois(300, 9 * mean), Gamma = stats::rgamma(300, 8, 8 / mean)
  )
  weights <- rep(1:3, 100)
  offset <- data$c / 100
  for (name in names(outcomes)) {
    for (link in family_links(name)) {
      data$y <- as.double(outcomes[[name]])
      family <- do.call(name, list(link))
      reference <- stats::glm(y ~ a + b, family, data, weights,
        offset = offset, control = list(epsilon = 1e-15, maxit = 100)
      )
      tuned <- call_part(cpp_fit_constants, "a + b", data, family, weights, offset)
      expect_equal(eval_on(tuned, data) + offset, unname(reference$linear.predictors),
        tolerance = 1e-7, label = paste(name, link)
      )
    }
  }
})

test_that("relative error is the gamma family on the outcome's size", {
  data <- law_data((a + 2 * b) * stats::rgamma(200, 20, 20))
  reference <- unname(stats::fitted(
    stats::glm(y ~ a + b, Gamma("identity"), data, control = list(epsilon = 1e-15))
  ))
  for (sign in c(1, -1e-30)) {
    tuned <- call_part(cpp_fit_constants, "a + b", transform(data, y = sign * y), "relative")
    expect_equal(eval_on(tuned, data) / sign, reference, tolerance = 1e-7)
  }
})

test_that("the robust loss reaches the optimum of Student's likelihood", {
  data <- law_data(1 + a - 2 * b, noise = 0.1)
  data$y[1:20] <- 1000 * (1:20)
  reference <- stats::optim(c(1, 1, -2, -2), function(k) {
    residuals <- (data$y - k[1] - k[2] * data$a - k[3] * data$b) / exp(k[4])
    -sum(stats::dt(residuals, 3, log = TRUE) - k[4])
  }, method = "BFGS", control = list(reltol = 1e-15, ndeps = rep(1e-6, 4)))$par
  tuned <- call_part(cpp_fit_constants, "a + b", data, "robust")
  expected <- reference[1] + reference[2] * data$a + reference[3] * data$b
  expect_equal(eval_on(tuned, data), expected, tolerance = 1e-5)
})

test_that("the quantile loss reaches the optimum of quantreg", {
  skip_if_not_installed("quantreg")
  data <- law_data(a * stats::rexp(201) + b, n = 201)
  for (p in c(0.1, 0.5, 0.9)) {
    tuned <- call_part(cpp_fit_constants, "a + b", data, quantile_loss(p))
    reference <- quantreg::rq(y ~ a + b, p, data)
    expect_equal(eval_on(tuned, data), as.vector(stats::fitted(reference)), tolerance = 1e-5)
  }
})
