skip_on_cran()
pairs <- glm_pairs()
enzyme <- enzyme_pair()
grouped <- grouped_pair()
# The search tunes the exponent, which coef() leaves out by default.
power <- quick_nsgp(y ~ a, law_data(2 * a^1.37, n = 60, noise = 0.02), family = gaussian())

test_that("car::deltaMethod() gives what it gives for nls()", {
  skip_if_not_installed("car")
  expect_same(car::deltaMethod(enzyme$fit, "top / k"), car::deltaMethod(enzyme$peer, "top / k"))
  expect_same(
    car::deltaMethod(grouped$fit, "top[treated] / top['untreated']", level = 0.9),
    car::deltaMethod(grouped$peer, "top1 / top2", level = 0.9)
  )
  constants <- tidy(power, constants = TRUE)
  for (k in seq_len(nrow(constants))) {
    found <- car::deltaMethod(power, paste("2 *", constants$name[k]))
    expect_same(found[1:2], 2 * constants[k, c("estimate", "std.error")])
  }
})

test_that("sandwich and lmtest give what they give for nls() and glm()", {
  skip_if_not_installed("sandwich")
  skip_if_not_installed("lmtest")
  for (pair in list(enzyme, grouped)) {
    expect_same(sandwich::sandwich(pair$fit), sandwich::sandwich(pair$peer), 1e-4)
    expect_same(lmtest::coeftest(pair$fit)[, ], lmtest::coeftest(pair$peer)[, ])
    expect_same(lmtest::coefci(pair$fit), lmtest::coefci(pair$peer))
  }
  expect_same(lmtest::lrtest(enzyme$fit, grouped$fit), lmtest::lrtest(enzyme$peer, grouped$peer))
  id <- rep(1:12, 5)
  for (pair in pairs) {
    expect_same(sandwich::vcovHC(pair$fit), sandwich::vcovHC(pair$peer))
    expect_same(
      lmtest::coeftest(pair$fit, sandwich::vcovCL, cluster = id)[, 1:3],
      lmtest::coeftest(pair$peer, sandwich::vcovCL, cluster = id)[, 1:3]
    )
  }
  expect_same(lmtest::coeftest(pairs$poisson$fit)[, ], lmtest::coeftest(pairs$poisson$peer)[, ])
  expect_gt(length(coef(power, inner = TRUE)), length(coef(power)))
  expect_equal(lmtest::coeftest(power, sandwich::vcovHC)[, 1], coef(power, inner = TRUE))
})

test_that("emmeans gives what it gives for glm(), and the delta method for a curve", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("car")
  for (pair in pairs[c("binomial", "poisson")]) {
    results <- lapply(pair, function(model) {
      means <- emmeans::emmeans(model, ~a, at = list(a = c(2, 4)), type = "response")
      unlist(lapply(list(means, graphics::pairs(means)), function(x) summary(x)[2:4]))
    })
    expect_equal(results$fit, results$peer, tolerance = 1e-5)
  }
  trends <- lapply(pairs$binomial, function(model) summary(emmeans::emtrends(model, ~1, "b"))[2:3])
  expect_same(trends$fit, trends$peer)
  means <- emmeans::emmeans(grouped$fit, ~state, at = list(conc = 0.5))
  expected <- car::deltaMethod(grouped$peer, "(top1 - top2) * 0.5 / (k + 0.5)")
  expect_same(summary(graphics::pairs(means))[2:4], c(expected$Estimate, expected$SE, 20))
})

test_that("marginaleffects gives what it gives for nls() and glm()", {
  skip_if_not_installed("marginaleffects")
  # Its recent versions use `%||%`, which base R has only from 4.4.
  if (getRversion() < "4.4") withr::local_package("rlang")
  both <- function(pair, verb, ...) {
    lapply(pair, function(model) as.data.frame(verb(model, ...))[c("estimate", "std.error")])
  }
  results <- list(
    both(enzyme, marginaleffects::avg_slopes, variables = "conc", newdata = Puromycin),
    both(pairs$binomial, marginaleffects::avg_slopes),
    both(pairs$poisson, marginaleffects::predictions, type = "link"),
    both(pairs$Gamma, marginaleffects::avg_comparisons, variables = list(a = 1:2), vcov = "HC3")
  )
  for (result in results) expect_same(result$fit, result$peer, 1e-3)
  found <- marginaleffects::avg_comparisons(grouped$fit, variables = "state")
  share <- mean(with(Puromycin, conc / (coef(grouped$peer)[["k"]] + conc)))
  expect_same(found$estimate, diff(coef(grouped$peer)[1:2]) * share)
})

test_that("modelsummary tabulates the constants as it does for nls()", {
  skip_if_not_installed("modelsummary")
  skip_if_not_installed("broom")
  table <- modelsummary::modelsummary(enzyme, "data.frame", stars = TRUE)
  shared <- table$part == "estimates" | table$term %in% c("Num.Obs.", "AIC", "BIC")
  expect_equal(sum(shared), 7)
  expect_equal(table$fit[shared], table$peer[shared])
})

test_that("emmeans takes a weighted fit whose formula keeps rows with a gap", {
  skip_if_not_installed("emmeans")
  withr::local_seed(1)
  rows <- data.frame(x = runif(120), g = gl(2, 1, 120, c("a", "b")), w = runif(120, 0.5, 2))
  rows$y <- 3 * rows$x + (rows$g == "b") + rnorm(120, 0, 0.8)
  rows$x[1:30] <- NA
  fit <- nsgp(y ~ x + g, rows, weights = w, control = nsgp_control(generations = 5))
  expect_equal(nobs(fit), 120)
  means <- summary(emmeans::emmeans(fit, ~g, at = list(x = 0.5)))
  expect_equal(means$emmean, predict(fit, data.frame(x = 0.5, g = c("a", "b"))))
  expect_equal(emmeans::ref_grid(fit)@grid$.wgt., as.vector(rowsum(rows$w[-1:-30], rows$g[-1:-30])))
})
