# Robust and quantile fits, against direct minimisation of their losses.
wild <- withr::with_seed(1, {
  data <- data.frame(a = stats::runif(150, 0, 4), b = stats::rnorm(150))
  transform(data, y = 1 + 2 * a + 0.3 * b + stats::rt(150, 3))
})
line_fit <- function(family, template = ~ p + q * a + r * b) {
  template_fit(y ~ a + b, wild, family = family, template = template)
}
student <- function(x, y) {
  loss <- function(v) length(y) * v[1] - sum(dt((y - x %*% v[-1]) / exp(v[1]), 3, log = TRUE))
  optim(c(0, qr.solve(x, y)), loss, method = "BFGS", control = list(reltol = 1e-12))
}
design <- cbind(1, wild$a, wild$b)

test_that("a robust fit has the tests, profiles and influence of Student's likelihood", {
  fit <- line_fit("robust")
  full <- student(design, wild$y)
  ratio <- 2 * (student(design[, 1:2], wild$y)$value - full$value)
  expect_equal(anova(fit)$F[3], ratio, tolerance = 0.15)
  expect_equal(anova(line_fit("robust", ~ p + q * a), fit)$F[2], anova(fit)$F[3], tolerance = 1e-3)
  for (end in confint(fit, "r", method = "profile")) {
    held <- student(design[, 1:2], wild$y - end * wild$b)
    expect_equal(2 * (held$value - full$value), qf(0.95, 1, 147), tolerance = 0.15)
  }
  distances <- cooks.distance(fit)
  row <- which.max(distances)
  move <- student(design[-row, ], wild$y[-row])$par[-1] - full$par[-1]
  expect_equal(distances[row], drop(move %*% solve(vcov(fit), move)) / 3, tolerance = 0.3)
})

test_that("a quantile has the losses and errors of quantreg", {
  skip_on_cran()
  skip_if_not_installed("quantreg")
  skip_if_not_installed("sandwich")
  fit <- line_fit(quantile_loss(0.7))
  loss <- function(formula) quantreg::rq(formula, 0.7, wild)$rho
  losses <- c(loss(y ~ a + b), loss(y ~ b), loss(y ~ a))
  expect_equal(anova(fit)[["Resid. Dev"]], losses, tolerance = 1e-4)
  ends <- confint(fit, "r", method = "profile")
  rises <- vapply(ends, function(end) loss(y - end * b ~ a), 0) - deviance(fit)
  expect_equal(rises[1], rises[2], tolerance = 0.05)
  expect_equal(ends, confint(fit, "r"), tolerance = 0.3)
  expect_equal(sandwich::sandwich(fit), vcov(fit), tolerance = 0.1)
  expect_error(cooks.distance(fit), "jumps")
  expect_error(anova(fit, line_fit(quantile_loss(0.5))), "same")
  robust <- line_fit("robust")
  expect_equal(diag(sandwich::sandwich(robust)), diag(vcov(robust)), tolerance = 0.25)
})

test_that("the simple model is fitted by the fit's own loss", {
  skip_if_not_installed("quantreg")
  wild$y <- wild$y + 40 * (seq_len(150) %% 10 == 0) * wild$a
  baseline <- function(family) {
    quick_nsgp(y ~ a, wild, family = family, validation = NULL, control = quick_control(0))$baseline
  }
  left_out <- vapply(1:150, function(row) {
    predict(quantreg::rq(y ~ a, 0.3, wild[-row, ]), wild[row, ])
  }, 0)
  loss <- mean((wild$y - left_out) * (0.3 - (wild$y < left_out)))
  expect_equal(baseline(quantile_loss(0.3))$loss, loss, tolerance = 0.005)
  likeliest <- exp(2 * student(design[, 1:2], wild$y)$value / 150 - 1) / (2 * pi)
  expect_equal(baseline("robust")$loss, likeliest, tolerance = 0.05)
})
