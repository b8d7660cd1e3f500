# The chosen formula's mean error against the noise-free `law`, as a share of the law's spread.
expect_law <- function(fit, data, law, variables, tolerance) {
  member <- chosen_member(fit)
  expect_setequal(all.vars(str2lang(member$core)), variables)
  expect_lte(member$size, 9)
  expect_lt(mean(abs(predict(fit, data) - law)) / stats::sd(law), tolerance)
}

test_that("planted laws are found under each family", {
  skip_on_cran()
  withr::local_seed(3)
  data <- law_data(0, n = 1500)
  search <- function(...) quick_nsgp(..., data = data, control = quick_control(40))

  risk <- stats::plogis(0.6 * data$a * data$b - 5)
  data$ill <- stats::runif(1500) < risk
  expect_law(search(ill ~ a + b + c), data, risk, c("a", "b"), 0.06)

  data$years <- stats::runif(1500, 1, 20)
  rate <- data$years * exp(0.5 * data$a / data$b)
  data$cases <- stats::rpois(1500, rate)
  fit <- search(cases ~ a + b + c + offset(log(years)), family = poisson())
  expect_law(fit, data, rate, c("a", "b"), 0.02)

  curve <- 3 * data$a^2 / data$c
  data$y <- replace(curve + stats::rnorm(1500, sd = 0.3), 1:150, stats::runif(150, -500, 2000))
  expect_law(search(y ~ a + b + c, family = "robust"), data, curve, c("a", "c"), 0.01)

  data$y <- curve * stats::rgamma(1500, 100, 100)
  for (family in list("relative", Gamma("identity"))) {
    expect_law(search(y ~ a + b + c, family = family), data, curve, c("a", "c"), 0.02)
  }

  data$y <- data$a * data$b * stats::runif(1500)
  upper <- 0.9 * data$a * data$b
  expect_law(search(y ~ a + b + c, family = quantile_loss(0.9)), data, upper, c("a", "b"), 0.03)
})

test_that("perfect separation gives finite constants and a warning", {
  data <- data.frame(x = 1:40, y = 1:40 > 20)
  for (keep in c(TRUE, FALSE)) {
    expect_warning(fit <- quick_nsgp(y ~ x, data, keep_data = keep), "separates the classes")
    expect_true(all(is.finite(coef(fit, inner = TRUE))))
    expect_equal(predict(fit, data, type = "class"), factor(data$y))
    expect_output(print(summary(fit)), "separates the classes")
  }
  # One group has only successes.
  data <- data.frame(flag = 1:200 > 100, y = 1:200 > 100 | 1:200 %% 2 == 0)
  expect_warning(quick_nsgp(y ~ flag, data), class = "legible_warning_separation")
  data$y[200] <- FALSE
  expect_silent(quick_nsgp(y ~ flag, data))
})

test_that("outcomes and families that do not go together are refused", {
  data <- data.frame(x = 1:6, y = c(-1, 0, 2, 3, 5, 8))
  expect_snapshot(error = TRUE, {
    nsgp(Species ~ ., iris, family = binomial())
    nsgp(y ~ x, data, family = poisson())
    nsgp(abs(y) ~ x, data, family = Gamma())
    nsgp(y ~ x, data, family = binomial())
    nsgp(y > 2 ~ x, data, family = binomial("cauchit"))
    nsgp(y ~ x, data, family = inverse.gaussian())
  })
})

test_that("a tiny outcome gets the formula that it would get in larger units", {
  skip_on_cran()
  data <- law_data(3 * a / b, n = 100, noise = 0.1)
  for (validation in list(NULL, 0.2)) {
    plain <- quick_nsgp(y ~ ., data, validation = validation)
    tiny <- quick_nsgp(y * 1e-300 ~ ., data, validation = validation)
    expect_identical(chosen_member(tiny)$core, "a / b")
    expect_equal(coef(summary(tiny)) * 1e300, coef(summary(plain)), tolerance = 1e-4)
    expect_equal(glance(tiny)$r.squared, glance(plain)$r.squared, tolerance = 1e-6)
  }
})

test_that("the errors of a tiny outcome are shown as shares, and never as zero or exact", {
  data <- law_data(3 * a / b, n = 100, noise = 0.1)
  tiny <- quick_nsgp(y * 1e-300 ~ ., data, start = "1e-300 * a")
  share <- sqrt(mean((data$y - 1e300 * predict(tiny, data))^2) / mean((data$y - mean(data$y))^2))
  printed <- paste(capture.output(print(tiny)), collapse = " ")
  expect_match(printed, sprintf("on them is %.3g%% of", 100 * share), fixed = TRUE)
  expect_match(printed, "It is [0-9.]+ nats behind")
  expect_false(grepl(" 0[ ,]", printed))
  expect_error(autoplot(tiny), "too small to square")
})

test_that("an outcome of 0 and 1 gets a pointer to binomial(), unless a family is given", {
  fit <- function(...) quick_nsgp(..., data = mtcars, control = quick_control(0))
  expect_message(fit(formula = am ~ wt), "binomial", class = "legible_message_coded_classes")
  expect_silent(fit(formula = am ~ wt, family = gaussian()))
  expect_silent(fit(formula = am + 1 ~ wt))
})
