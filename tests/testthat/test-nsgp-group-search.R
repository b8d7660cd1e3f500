decays <- function(groups = 6, rows = 20) {
  withr::local_seed(1)
  data <- data.frame(g = rep(letters[seq_len(groups)], each = rows), t = runif(groups * rows, 0, 5))
  data$y <- rep(seq(1, 3, length.out = groups), each = rows) * exp(-0.6 * data$t)
  data$y <- data$y + rnorm(groups * rows, 0, 0.01)
  data
}

by_group <- function(data, ..., formula = y ~ t) {
  quick_nsgp(formula, data, group = "g", ..., family = "gaussian", validation = NULL)
}

test_that("groups share a shape and a rate, and keep their own sizes, as in nls()", {
  data <- decays()
  fit <- by_group(data)
  reference <- nls(y ~ size[factor(g)] * exp(k * t), data, list(size = rep(2, 6), k = -0.5))
  expect_equal(unname(coef(fit, inner = TRUE)), unname(coef(reference)), tolerance = 1e-5)
  expect_equal(unname(vcov(fit)), unname(vcov(reference)), tolerance = 1e-3)
  from_text <- eval(str2lang(chosen_member(fit)$formula), data)
  expect_equal(from_text, as.vector(fitted(reference)), tolerance = 1e-5)
  expect_equal(chosen_member(fit)$train_mse, mean(residuals(reference)^2), tolerance = 1e-6)
})

test_that("groups that do not differ share everything", {
  data <- transform(law_data(2 + 3 * a, 120, 0.3), g = rep(1:8, 15))
  expect_equal(coef(by_group(data, formula = y ~ a)), coef(lm(y ~ a, data)), tolerance = 1e-6)
})

test_that("a template's constants may differ by group, beyond the groups that are searched", {
  withr::local_seed(1)
  rates <- runif(40, 0.3, 1)
  data <- data.frame(g = rep(1:40, each = 10), t = runif(400, 0, 5))
  data$y <- 2 * exp(-rates[data$g] * data$t) + rnorm(400, 0, 0.01)
  fit <- by_group(data, template = ~ top * exp(-k * t))
  reference <- nls(y ~ top * exp(-k[g] * t), data, list(top = 2, k = rates))
  expect_equal(unname(coef(fit)), unname(coef(reference)), tolerance = 1e-5)
})

test_that("groups of two rows still get their own intercepts", {
  withr::local_seed(1)
  data <- data.frame(g = rep(1:30, 2), t = runif(60, 0, 20))
  data$y <- rnorm(30, 0, 3)[data$g] + 2 * data$t + rnorm(60, 0, 0.05)
  reference <- lm(y ~ factor(g) + t, data)
  expect_equal(fitted(by_group(data)), unname(fitted(reference)), tolerance = 1e-6)
})

test_that("a grouped fit goes on, validates by group, and gives a new group typical constants", {
  skip_on_cran()
  data <- decays()
  fit <- quick_nsgp(y ~ t, data[-(1:10), ],
    group = "g", validation = data[1:10, ], control = quick_control(4)
  )
  held_out <- mean((predict(fit, data[1:10, ]) - data$y[1:10])^2)
  expect_equal(chosen_member(fit)$validation_mse, held_out)
  later <- withr::with_seed(1, evolve(unserialize(serialize(fit, NULL)), 4))
  expect_lte(best_member(later)$train_loss, best_member(fit)$train_loss)
  expect_warning(
    new <- predict(by_group(data), data.frame(g = "z", t = 1)),
    class = "legible_warning_new_group"
  )
  expect_equal(new, 2 * exp(-0.6), tolerance = 0.02)
})

test_that("a bad group is refused", {
  expect_snapshot(error = TRUE, {
    quick_nsgp(y ~ t, decays(), group = "subject")
    quick_nsgp(y ~ t, decays(), group = 1)
    by_group(decays(1))
    by_group(decays(), formula = y ~ 1)
  })
})
