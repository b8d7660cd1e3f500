# Subjects differ by five times a row's own noise, which hides the small effect of `t`.
differing_subjects <- function(subjects = 60, visits = 6, spread = 5) {
  id <- rep(seq_len(subjects), each = visits)
  own <- matrix(stats::rnorm(4 * subjects), subjects)[id, ]
  data <- data.frame(own, t = seq_len(visits), id = id)
  data$y <- 6 * data$X1 + 0.25 * data$t + stats::rnorm(subjects, sd = spread)[id] +
    stats::rnorm(nrow(data))
  data
}

line_rows <- function(data, ...) {
  fit <- nsgp(y ~ X1 + t, data, template = ~ a + b * X1 + c * t, cluster = "id", ...)
  part <- without_copies(reread_rows(fit, NULL, NULL)$training)
  list(fit = fit, rows = model_rows(fit, member_model(fit, select_member(fit, NULL)), part))
}

starred_variables <- function(fit) all.vars(str2lang(chosen_member(fit)$core))

test_that("shared misses have the likelihood of a random intercept", {
  withr::local_seed(1)
  data <- differing_subjects(12, 5, spread = 2)[-c(1, 2, 9), ]
  data$w <- stats::runif(57, 0.5, 2)
  own <- line_rows(data, weights = w)
  misses <- unname(residuals(lm(y ~ X1 + t, data, weights = w)))
  covariance <- function(ratio) diag(1 / data$w) + ratio * outer(data$id, data$id, "==")
  nats <- function(ratio) {
    57 / 2 * log(sum(misses * solve(covariance(ratio), misses))) + log(det(covariance(ratio))) / 2
  }
  best <- stats::optimize(nats, c(0, 50))
  shared <- shared_misses(own$rows, data$id, own$fit$family)
  root <- chol(solve(covariance(best$minimum)))
  refitted <- residuals(lm(root %*% misses ~ 0 + I(root %*% cbind(1, data$X1, data$t))))
  gain <- 57 / 2 * log(sum((root %*% misses)^2) / sum(refitted^2))
  expect_equal(shared$nats, best$objective - nats(0) - gain, tolerance = 1e-3)
  expect_equal(
    sum(shared$whiten(sqrt(data$w) * misses)^2),
    sum(misses * solve(covariance(best$minimum), misses)),
    tolerance = 0.01
  )
})

test_that("a random intercept is refused where slopes differ", {
  withr::local_seed(1)
  data <- differing_subjects(spread = 1)
  start <- stats::rnorm(60, sd = 5)[data$id]
  suits <- function(data) with(line_rows(data), suits_random_intercept(rows, data$id, fit))
  expect_true(suits(transform(data, t = t + start, y = y + 0.25 * start)))
  expect_false(suits(transform(data, t = t + start, y = y - start)))
  expect_false(suits(transform(data, y = y + start * (t - 3.5))))
})

test_that("a small effect within subjects is kept, with the constants of least squares", {
  skip_on_cran()
  withr::local_seed(1)
  for (size in list(c(60, 6), c(12, 20), c(150, 3))) {
    data <- differing_subjects(size[1], size[2], spread = if (size[1] < 20) 2 else 5)
    fit <- nsgp(y ~ ., data, cluster = "id", family = "gaussian", threads = 1)
    expect_true(all(c("X1", "t") %in% starred_variables(fit)))
    expect_lte(length(starred_variables(fit)), 3)
    expect_equal(sum(residuals(fit) * data$t), 0, tolerance = 1e-4)
  }
})

test_that("counts keep an effect within subjects that is balanced by level", {
  skip_on_cran()
  withr::local_seed(1)
  data <- data.frame(id = rep(1:50, each = 6), arm = factor(c("a", "b", "c")))
  data$z <- stats::rnorm(300)
  data$y <- stats::rpois(300, exp(3 + 0.2 * (data$arm == "b") + stats::rnorm(50)[data$id]))
  fit <- nsgp(y ~ ., data, cluster = "id", family = poisson(), threads = 1)
  expect_identical(starred_variables(fit), "arm")
  expect_match(chosen_member(fit)$core, "\"b\"")
})

test_that("the star on clustered rows does not depend on their order, names or the threads", {
  skip_on_cran()
  withr::local_seed(1)
  data <- differing_subjects()
  star <- function(rows, threads) {
    force(rows)
    withr::local_seed(2)
    coef(nsgp(y ~ ., rows, cluster = "id", family = "gaussian", threads = threads))
  }
  expect_equal(star(transform(data[sample.int(360), ], id = paste(-id)), 2), star(data, 1))
})
