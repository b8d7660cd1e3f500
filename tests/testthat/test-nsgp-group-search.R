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

test_that("groups of two rows do not hide a shared law, under a choice of noise or on going on", {
  skip_on_cran()
  data <- transform(law_data(c * a / (b + c), 120, 0.01), g = rep(1:60, 2))
  fit <- quick_nsgp(y ~ ., data, group = "g", control = quick_control(80), validation = NULL)
  further <- withr::with_seed(1, evolve(fit, generations = 1, threads = 1))
  for (one in list(fit, further)) {
    expect_lt(mean((fitted(one) - with(data, c * a / (b + c)))^2), 2e-5)
  }
})

test_that("subjects who differ get their own intercepts from two rows each, and others do not", {
  skip_on_cran()
  data <- transform(law_data(10 + a, 80, 1), g = rep(1:40, 2))
  line <- function(model) unname(stats::fitted(lm(model, data)))
  expect_equal(predict(by_group(data, formula = y ~ a)), line(y ~ a), tolerance = 1e-6)
  data$y <- data$y + 1.5 * stats::qnorm(stats::ppoints(40))[data$g]
  expect_equal(predict(by_group(data, formula = y ~ a)), line(y ~ a + factor(g)), tolerance = 1e-6)
})

test_that("with groups too, the star has no level inside its arithmetic", {
  skip_on_cran()
  data <- transform(decays(), kind = g %in% c("a", "b", "c"))
  data$kind <- factor(data$kind, labels = c("p", "q"))
  data$y <- exp(-0.6 * data$t - (data$kind == "p")) + withr::with_seed(1, rnorm(120, 2, 0.01))
  fit <- by_group(data, formula = y ~ t + kind, control = quick_control(60))
  expect_no_match(select_member(fit, NULL)$label, "exp[(].*kind")
  setup <- replace(fit, "control", list(nsgp_control()))
  readings <- data.frame(reading = c("tangled", "plain"), description = c(-10, 0))
  expect_equal(eligible_formulas(readings, setup, NULL), c(FALSE, TRUE))
})

test_that("two classes in small groups that do not differ share their constants", {
  skip_on_cran()
  for (seed in 1:3) {
    data <- transform(law_data(a - 3, 80, 1.7, seed = seed), y = y > 0, g = rep(1:40, 2))
    fit <- quick_nsgp(y ~ a, data, group = "g", validation = NULL)
    expect_no_match(select_member(fit, NULL)$label, "[g]", fixed = TRUE)
  }
})
