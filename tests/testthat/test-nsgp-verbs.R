pairs <- glm_pairs()
enzyme <- enzyme_pair()

test_that("residuals and influence are those of glm()", {
  skip_on_cran()
  for (pair in pairs) {
    for (type in c("response", "pearson", "deviance", "working")) {
      expect_same(residuals(pair$fit, type = type), residuals(pair$peer, type))
    }
    expect_same(hatvalues(pair$fit), hatvalues(pair$peer))
    expect_same(cooks.distance(pair$fit), cooks.distance(pair$peer))
    expect_same(rstandard(pair$fit), rstandard(pair$peer))
    expect_same(model.matrix(pair$fit), model.matrix(pair$peer))
    expect_same(weights(pair$fit) %||% rep(1, 60), weights(pair$peer))
    expect_equal(family(pair$fit)[c("family", "link")], family(pair$peer)[c("family", "link")])
    expect_equal(model.frame(pair$fit), model.frame(pair$peer), ignore_attr = "terms")
  }
})

test_that("the leverages of a curve, also by group, are those of its tangent plane", {
  for (pair in list(enzyme, grouped_pair())) {
    slopes <- pair$peer$m$gradient()
    expect_same(hatvalues(pair$fit), hat(slopes, intercept = FALSE))
    expect_same(cooks.distance(pair$fit), cooks.distance(lm(residuals(pair$peer) ~ 0 + slopes)))
  }
})

test_that("several formulas have a column of residuals each", {
  fit <- quick_nsgp(poisson ~ a + b, family_data(60), family = poisson())
  for (type in c("pearson", "deviance", "working")) {
    expect_same(residuals(fit, 1:2, type = type)[, 2], residuals(fit, 2, type = type))
  }
})

test_that("profile intervals are those of nls() and glm()", {
  skip_on_cran()
  skip_if_not_installed("MASS")
  for (pair in c(list(enzyme), pairs[c("binomial", "poisson")])) {
    expected <- suppressMessages(confint(pair$peer, level = 0.9))
    expect_same(confint(pair$fit, level = 0.9, method = "profile"), expected, 1e-3)
  }
  line <- pairs$gaussian$fit
  expect_equal(confint(line, "q", method = "profile"), confint(line, "q"), tolerance = 1e-5)
})

test_that("a profile stops at a constant's limit, and is open where the data cannot close it", {
  data <- data.frame(x = 1:6, y = c(1.2, 1.7, 3.2, 3.5, 4.9, 5.2))
  open <- template_fit(y ~ x, data, template = ~ top * x / (k + x))
  expect_equal(confint(open, "k", method = "profile")[2], Inf)
  limited <- template_fit(y ~ x, data, template = ~ constant(a, lower = 0) + b * x)
  expect_equal(confint(limited, "a", method = "profile")[1], 0)
})

test_that("anova() compares fits as it does for nls() and glm()", {
  grouped <- grouped_pair()
  own <- anova(enzyme$fit, grouped$fit)
  expect_same(own, anova(enzyme$peer, grouped$peer), 1e-4)
  expect_equal(anova(enzyme$fit, grouped$peer)$F, own$F, tolerance = 1e-4)
  data <- family_data(60)
  small <- template_fit(cbind(wins, losses) ~ a, data, template = ~ p + q * a)
  peer <- glm(cbind(wins, losses) ~ a, binomial(), data)
  expect_same(anova(small, pairs$binomial$fit), anova(peer, pairs$binomial$peer, test = "Chisq"))
  expect_error(anova(small, enzyme$fit), "same outcome, rows and family")
})

test_that("anova() of one fit drops each term, with no p-value after a search", {
  expected <- drop1(pairs$poisson$peer, test = "Chisq")
  expect_same(anova(pairs$poisson$fit)[-1], expected[c(2, 1, 4, 5)])
  searched <- anova(quick_nsgp(y ~ ., law_data(2 * a + 3 * b, noise = 0.5)))
  expect_gt(min(searched$F[-1]), 100)
  expect_false("Pr(>F)" %in% names(searched))
})

test_that("simulated outcomes have the fit's mean and variance", {
  data <- transform(family_data(60), wide = poisson * c(0, 1, 3))
  wide <- list(
    fit = template_fit(wide ~ a, data, family = quasipoisson(), template = ~ p + q * a),
    peer = glm(wide ~ a, quasipoisson(), data)
  )
  for (pair in c(pairs, list(wide))) {
    draws <- sapply(simulate(pair$fit, 200, seed = 1), function(y) {
      if (is.matrix(y)) y[, 1] / rowSums(y) else y
    })
    mean <- fitted(pair$peer)
    variance <- summary(pair$peer)$dispersion * family(pair$peer)$variance(mean)
    scores <- (draws - mean) / sqrt(variance / weights(pair$peer))
    expect_lt(abs(mean(scores)), 0.03)
    expect_equal(sd(scores), 1, tolerance = 0.04)
  }
  expect_equal(draws, round(draws))
  classes <- template_fit(factor(am) ~ wt, mtcars, template = ~ p + q * wt)
  expect_equal(levels(simulate(classes)$sim_1), c("0", "1"))
})

test_that("a seed holds for one simulation alone", {
  withr::local_seed(1)
  before <- .Random.seed
  expect_identical(simulate(enzyme$fit, seed = 2), simulate(enzyme$fit, seed = 2))
  expect_identical(.Random.seed, before)
})

test_that("the arguments of other callers are accepted, and misspelt ones are not", {
  expect_equal(as.formula(enzyme$fit), rate ~ conc, ignore_formula_env = TRUE)
  own <- tidy(enzyme$fit, conf.int = TRUE, conf.level = 0.9)
  expect_same(own[2:5], summary(enzyme$peer)$coefficients)
  expect_same(own[6:7], confint(enzyme$fit, level = 0.9))
  expect_named(tidy(enzyme$fit, conf.int = FALSE), names(own)[1:5])
  for (verb in c(tidy, residuals, hatvalues, simulate, anova, weights, model.frame, family)) {
    expect_error(verb(enzyme$fit, tpye = 1), "tpye")
  }
})

test_that("a family without a deviance is named, and family() goes back into nsgp()", {
  fit <- template_fit(dist ~ speed, cars, family = "robust", template = ~ p + q * speed)
  expect_equal(coef(update(fit, family = family(fit))), coef(fit), tolerance = 1e-5)
  expect_error(residuals(fit, type = "deviance"), "robust")
  expect_true(all(round(simulate(fit)$sim_1 - fitted(fit), 6) %in% round(residuals(fit), 6)))
})

test_that("update() drops the old group, and keeps a template's starts", {
  skip_on_cran()
  data <- transform(law_data(a, 40, noise = 0.1), g = c("u", "v"), h = rep(c("s", "t"), each = 20))
  fit <- quick_nsgp(y ~ a, data, group = "g")
  expect_equal(all.vars(formula(update(fit, group = "h", data = data))), c("y", "a", "h"))
  expect_equal(deparse(formula(update(fit, . ~ . + b, group = NULL, data = data))), "y ~ a + b")
  fit <- template_fit(y ~ a, data, template = ~ p * sin(q * a), start = c(q = 0.2))
  expect_equal(update(fit)$template$constants$start, c(NA, 0.2))
})

test_that("tests and profiles allow for clusters as the errors do", {
  withr::local_seed(1)
  data <- data.frame(id = rep(1:20, each = 5), a = rep(rnorm(20), each = 5), b = rnorm(100))
  data$y <- data$b + rnorm(20)[data$id] + rnorm(100, sd = 0.3)
  fit <- template_fit(y ~ a + b, data, template = ~ p + q * a + r * b, cluster = "id")
  p <- tidy(fit, conf.int = FALSE)$p.value
  expect_equal(anova(fit)$`Pr(>F)`[-1], p[-1], tolerance = 1e-5)
  expect_equal(anova(update(fit, template = ~ p + r * b), fit)$`Pr(>F)`[2], p[2], tolerance = 1e-5)
  expect_equal(confint(fit, method = "profile"), confint(fit), tolerance = 1e-5)
})

test_that("predict() takes se.fit, na.action and a threshold", {
  new <- transform(family_data(5, 2), a = replace(a, 2, NA))
  for (pair in pairs) {
    for (type in c("link", "response")) {
      own <- predict(pair$fit, new, type = type, se.fit = TRUE)
      expected <- predict(pair$peer, new, type = type, se.fit = TRUE)
      expect_same(unlist(own[names(expected)]), unlist(expected))
    }
  }
  fit <- pairs$binomial$fit
  expect_equal(predict(fit, new, na.action = na.omit), predict(fit, new[-2, ]))
  expect_error(predict(fit, new, na.action = na.fail), "missing values")
  p <- predict(fit, new)
  expect_equal(predict(fit, new, type = "class", threshold = p[3]) == "success", p >= p[3])
  expect_error(predict(fit, new, threshold = 0.2), "class")
  expect_error(predict(fit, new, type = "class", se.fit = TRUE), "se.fit")
})

test_that("update() keeps the rows with gaps that nsgp() keeps", {
  data <- law_data(a, 60, noise = 0.1)
  data$b[1:20] <- NA
  fit <- quick_nsgp(y ~ ., data, validation = NULL)
  expect_equal(c(nobs(fit), nobs(update(fit))), c(60, 60))
})
