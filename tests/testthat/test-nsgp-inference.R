expect_like_glm <- function(fit, reference, new, label) {
  same <- function(ours, theirs, what) {
    expect_equal(ours, theirs, tolerance = 1e-6, label = paste(label, what))
  }
  terms <- names(coef(reference))
  same(coef(fit, inner = TRUE)[terms], coef(reference), "constants")
  same(vcov(fit)[terms, terms] / vcov(reference), vcov(reference) / vcov(reference), "vcov")
  same(c(logLik(fit), AIC(fit), BIC(fit)), c(logLik(reference), AIC(reference), BIC(reference)), "")
  same(deviance(fit), deviance(reference), "deviance")
  # Recent versions of R define sigma() of a glm in this way.
  same(sigma(fit), sqrt(summary(reference)$dispersion), "sigma")
  same(df.residual(fit), df.residual(reference), "df")
  link <- predict(reference, new, se.fit = TRUE)
  df <- if (reference$family$family %in% c("binomial", "poisson")) Inf else df.residual(reference)
  ends <- unname(link$fit + outer(link$se.fit, c(0, -1, 1) * stats::qt(0.95, df)))
  same(unname(predict(fit, new, type = "link", interval = "confidence", level = 0.9)), ends, "link")
  band <- predict(fit, new, interval = "confidence", level = 0.9)
  ends <- t(apply(reference$family$linkinv(ends), 1, sort))
  same(unname(band[, c("lwr", "fit", "upr")]), ends, "band")
}

test_that("a linear formula equals glm() under each family and link, with weights and offsets", {
  skip_on_cran()
  data <- family_data()
  for (name in c("gaussian", "binomial", "poisson", "Gamma")) {
    outcome <- if (name == "binomial") "cbind(wins, losses)" else name
    # Weights that count rows are tested with tables of counts.
    data$w <- rep_len(if (name %in% c("binomial", "poisson")) 1 else c(1, 2, 4), nrow(data))
    model <- stats::as.formula(paste(outcome, "~ a + b + offset(shift)"))
    for (link in family_links(name)) {
      family <- do.call(name, list(link))
      fit <- fit_of_shape("a + b", model, data, weights = w, family = family)
      reference <- stats::glm(model, family, data, w, control = list(epsilon = 1e-15, maxit = 200))
      expect_like_glm(fit, reference, data[1:5, ], paste(name, link))
    }
  }
})

test_that("classes, shares, relative error and no intercept equal glm() too", {
  skip_on_cran()
  data <- transform(family_data(), won = factor(ifelse(binomial > 0.5, "yes", "no")))
  fit <- fit_of_shape("a + b", won ~ a + b, data, family = "auto")
  expect_like_glm(fit, exact_glm(won ~ a + b, binomial(), data), data[1:5, ], "classes")
  fit <- fit_of_shape("a + b", binomial ~ a + b, data, weights = trials, family = binomial())
  reference <- stats::glm(binomial ~ a + b, "binomial", data, trials, epsilon = 1e-15)
  expect_like_glm(fit, reference, data[1:5, ], "shares")
  fit <- fit_of_shape("a + b", gaussian ~ 0 + a + b, data)
  expect_like_glm(fit, exact_glm(gaussian ~ 0 + a + b, data = data), data[1:5, ], "no intercept")

  reference <- exact_glm(Gamma ~ a + b, Gamma("identity"), data)
  fit <- fit_of_shape("a + b", Gamma ~ a + b, data, family = "relative")
  expect_like_glm(fit, reference, data[1:5, ], "relative")
  negated <- fit_of_shape("a + b", -Gamma ~ a + b, data, family = "relative")
  expect_equal(c(logLik(negated), vcov(negated)), c(logLik(fit), vcov(fit)), tolerance = 1e-6)
})

test_that("quantiles agree with quantreg", {
  skip_if_not_installed("quantreg")
  data <- law_data(3 + a + b + a * stats::rnorm(4001), n = 4001)
  for (p in c(0.25, 0.5, 0.9)) {
    fit <- fit_of_shape("a + b", y ~ a + b, data, family = quantile_loss(p))
    reference <- quantreg::rq(y ~ a + b, p, data)
    theirs <- coef(summary(reference, se = "nid"))
    ours <- coef(summary(fit))[rownames(theirs), ]
    expect_equal(ours[, 1], theirs[, 1], tolerance = 1e-4)
    expect_between(ours[, 2] / theirs[, 2], 0.8, 1.25)
    expect_equal(AIC(fit), AIC(reference)[[1]], tolerance = 1e-6)
  }
})

test_that("a nonlinear formula equals nls()", {
  data <- law_data(2 + 3 * exp(-0.8 * a), noise = 0.05)
  data$w <- rep(1:4, 50)
  fit <- fit_of_shape("exp(-0.5 * a)", y ~ a, data, weights = w, operators = c("*", "exp"))
  reference <- stats::nls(y ~ k + m * exp(r * a), data, list(k = 2, m = 3, r = -0.8), weights = w)
  expect_equal(coef(summary(fit)), coef(summary(reference))[, 1:2],
    tolerance = 1e-4, ignore_attr = TRUE
  )
  expect_equal(c(AIC(fit), sigma(fit)), c(AIC(reference), sigma(reference)), tolerance = 1e-6)
  expect_identical(rownames(confint(fit)), names(coef(fit, inner = TRUE)))
  expect_identical(colnames(vcov(fit)), names(coef(fit, inner = TRUE)))
  expect_identical(coef(fit), coef(fit, inner = TRUE)[1:2])
})

test_that("slopes match differences for every operator", {
  table <- operator_table()
  examples <- c(table$example[table$example != ""], "protected_div(a, b)", "protected_log(a)")
  columns <- list(x = c(0.3, 0.9, 1.4))
  for (example in examples) {
    expr <- cast_symbols(str2lang(example), list(a = quote(p * x), b = quote(q + x / 9)))
    values <- c(p = 0.7, q = 0.45)
    at <- function(shift) model_slopes(list(expr = expr), columns, 3, values + shift)
    differences <- cbind(
      p = at(c(1e-6, 0))$value - at(c(-1e-6, 0))$value,
      q = at(c(0, 1e-6))$value - at(c(0, -1e-6))$value
    )
    expect_equal(at(0)$slopes, differences / 2e-6, tolerance = 1e-7, label = example)
  }
  model <- list(expr = quote(x^p + sqrt(q * x)))
  expect_equal(c(model_slopes(model, list(x = 0), 1, c(p = 0.5, q = 2))$slopes), c(0, 0))
})

test_that("errors are those of lm() across blocks of rows, and at extreme scales", {
  data <- law_data(1 + a, n = 40000, noise = 1)
  reference <- stats::lm(y ~ a, data)
  fit <- fit_of_shape("a", y ~ a, data)
  expect_equal(confint(fit, level = 0.8), confint(reference, level = 0.8), tolerance = 1e-8)
  small <- fit_with_front("1e-200 + 1e-200 * a", y ~ a, transform(data[1:50, ], y = y * 1e-200))
  plain <- fit_with_front("1 + a", y ~ a, data[1:50, ])
  expect_equal(confint(small) * 1e200, confint(plain))
})

test_that("the robust family has Student's likelihood and information", {
  data <- law_data(1 + a + 0.3 * stats::rt(3000, 3), n = 3000)
  fit <- fit_of_shape("a", y ~ a, data, family = "robust")
  reference <- stats::optim(c(1, 1, -1), function(k) {
    -sum(stats::dt((data$y - k[1] - k[2] * data$a) / exp(k[3]), 3, log = TRUE) - k[3])
  }, method = "BFGS", control = list(reltol = 1e-15), hessian = TRUE)
  expect_equal(AIC(fit), 2 * reference$value + 6, tolerance = 1e-7)
  expect_equal(sigma(fit), exp(reference$par[3]), tolerance = 1e-4)
  expect_between(sqrt(diag(vcov(fit)) / diag(solve(reference$hessian))[1:2]), 0.95, 1.05)
  expect_equal(deviance(fit), 3000 * chosen_member(fit)$train_loss, tolerance = 1e-6)
})

test_that("only the training rows count, and `which` picks the formula", {
  fit <- fit_with_front(verbs_formulas, validation = 0.25)
  training <- mtcars[-unpack_rows(fit$split$held_out), ]
  expect_equal(df.residual(fit, which = 2), 22)
  expect_equal(deviance(fit, which = 2), with(training, sum((mpg - 37.3 + 5.3 * wt)^2)))
  expect_identical(confint(fit, "wt", which = 2), confint(fit, 2, which = 2))
  expect_identical(confint(fit, "b1", which = 2), confint(fit, which = 2)[2, , drop = FALSE])
})

test_that("constants that the rows cannot tell apart are held, also in paper and old fits", {
  skip_on_cran()
  fit <- fit_with_front("2 + 9 * exp(1.5 - 0.3 * wt) + 0.1 * (am + 4)")
  expect_identical(unname(is.na(diag(vcov(fit)))), c(FALSE, FALSE, FALSE, TRUE, FALSE, TRUE))
  expect_equal(df.residual(fit), 28)
  old <- lapply(readRDS(test_path("fixtures", "nsgp-format-1.rds")), `[[`, "fit")
  for (fit in c(old, list(quick_nsgp(mpg ~ wt + hp, mtcars, control = quick_paper())))) {
    data <- if (is.null(fit$data)) mtcars
    for (row in evenly_spaced(seq_len(nrow(front(fit))), 4)) {
      bands <- predict(fit, which = row, interval = "confidence", data = data)
      expect_true(all(is.finite(c(bands, logLik(fit, which = row, data = data)))))
    }
    expect_output(print(summary(fit, data = data)), "shape as given")
  }
})

test_that("a fit without its rows has the chosen formula's uncertainty, and stays small", {
  skip_on_cran()
  data <- law_data(a * b, n = 5000, noise = 1)
  fits <- lapply(c(TRUE, FALSE), function(keep) quick_nsgp(y ~ ., data, keep_data = keep))
  expect_equal(summary(fits[[2]]), summary(fits[[1]]))
  intervals <- lapply(fits, predict, data[1:9, ], interval = "prediction")
  expect_equal(intervals[[2]], intervals[[1]])
  noise <- fits[[2]]$uncertainty[names(fits[[2]]$uncertainty) != "alternatives"]
  expect_lt(length(serialize(noise, NULL)), 5000)
  expect_lt(length(serialize(fits[[2]]$uncertainty, NULL)), length(serialize(fits[[2]], NULL)) / 4)
  expect_error(vcov(fits[[2]], which = 1), "did not keep")
  expect_output(print(summary(fits[[2]], which = 1)), "Pass `data`")
  expect_equal(vcov(fits[[2]], which = 1, data = data), vcov(fits[[1]], which = 1))
  expect_error(vcov(fits[[2]], data = transform(data, y = -y)), "must be the rows")
  fits[[2]]$uncertainty$root <- "a"
  expect_error(vcov(fits[[2]]), class = "legible_error_damaged")
})

test_that("with no rows to spare there is no error estimate, and an exact fit has errors of zero", {
  for (family in list(gaussian(), "robust", "relative", quantile_loss(0.5))) {
    two <- fit_with_front("1 + 2 * x", y ~ x, data.frame(x = 1:2, y = c(3, 5)), family = family)
    expect_true(all(is.na(expect_silent(confint(two)))))
    expect_true(all(is.na(expect_silent(predict(two, interval = "prediction"))[, -1])))
    line <- data.frame(x = 1:40, y = 1 + 2 * 1:40)
    exact <- fit_with_front("1 + 2 * x", y ~ x, line, family = family)
    expect_equal(unname(confint(exact)), cbind(1:2, 1:2))
    expect_equal(predict(exact, interval = "prediction")[, "upr"], 1 + 2 * 1:40)
  }
})

test_that("the summary reads well under any number options", {
  own_lines <- function(fit) {
    text <- summary(fit)$text
    text[grep("^The constants", text):grep("^Its R-squared", text)]
  }
  curve <- fit_with_front("10.7 + 40.2 * exp(1.5 - 0.5 * wt) / 4.48 - 0.0012 * hp")
  counts <- fit_of_shape("speed", dist ~ speed, cars, family = poisson())
  expect_snapshot(writeLines(c(own_lines(curve), "", own_lines(counts))))
  plain <- list(summary(curve), confint(curve, level = 0.999), tidy(curve, constants = TRUE))
  withr::local_options(OutDec = ",", scipen = -9)
  odd <- list(summary(curve), confint(curve, level = 0.999), tidy(curve, constants = TRUE))
  expect_identical(odd, plain)
})

test_that("bad arguments are named", {
  fit <- fit_with_front(verbs_formulas)
  expect_snapshot(error = TRUE, {
    confint(fit, "weight")
    confint(fit, level = 95)
    vcov(fit, which = 1:2)
    coef(fit, inner = NA)
  })
  expect_error(sigma(fit, wich = 2), "must be empty")
})
