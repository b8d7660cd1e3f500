# A line for each group and a shared slope of z, with the constants of glm().
lines_by_group <- function(data, family = gaussian()) {
  reference <- stats::glm(y ~ 0 + g + z + g:x, family, data, data$w, epsilon = 1e-14)
  values <- split(coef(reference), rep(c("b0", "b1", "b2"), c(nlevels(data$g), 1, nlevels(data$g))))
  model <- "b0 + b1 * z + b2 * x"
  fit <- fit_with_constants(model, values, data, y ~ x + z + g, family, weights = !!data$w)
  list(reference = reference, fit = fit)
}

lines_data <- function(...) {
  data <- grouped_data(...)
  data$y <- round(3 * data$y)
  cbind(data, z = cos(seq_len(nrow(data))), w = rep_len(1:3, nrow(data)))
}

test_that("errors, likelihood and bands by group are those of glm()", {
  data <- lines_data()
  for (family in list(gaussian(), poisson())) {
    # Weights that count rows are tested with tables of counts.
    if (family$family == "poisson") data$w <- 1
    both <- lines_by_group(data, family)
    expect_equal(coef(both$fit, inner = TRUE), coef(both$reference), ignore_attr = TRUE)
    expect_equal(vcov(both$fit), vcov(both$reference), ignore_attr = TRUE, tolerance = 1e-6)
    expect_equal(df.residual(both$fit), df.residual(both$reference))
    expect_equal(AIC(both$fit), AIC(both$reference))
    band <- predict(both$fit, data, type = "link", interval = "confidence")
    errors <- predict(both$reference, data, se.fit = TRUE)$se.fit
    expect_equal(stats::sd((band[, "upr"] - band[, "fit"]) / errors), 0, tolerance = 1e-6)
    expect_between((band[, "upr"] - band[, "fit"]) / errors, 1.95, 2.01)
  }
})

test_that("a nonlinear formula by group has the errors of nls(), and goes back to it", {
  both <- saturation_by_group()
  expect_equal(vcov(both$fit), vcov(both$reference), ignore_attr = TRUE, tolerance = 1e-4)
  table <- tidy(both$fit, constants = TRUE)
  expect_identical(table$term, c(sprintf("top[s%03d]", 1:6), "k"))
  expect_identical(table$group, c(sprintf("s%03d", 1:6), NA))
  expect_identical(confint(both$fit, "top"), confint(both$fit)[1:6, ])
  refit <- function(...) coef(do.call(stats::nls, nls_formula(both$fit, ...)))
  expect_equal(refit(), coef(both$reference), tolerance = 1e-5)
  others <- transform(subset(grouped_data(), g %in% c("s002", "s005")), g = sub("5", "9", g))
  expect_named(refit(data = others), c("top1", "top2", "k"))
})

test_that("constants that groups leave undetermined are held", {
  data <- subset(lines_data(), g != "s003" | !duplicated(g))
  data$z <- as.integer(data$g)^2
  values <- list(b0 = 1:6 + 0.5, b1 = 0.1, b2 = 6:1 + 0.5)
  fit <- fit_with_constants("b0 + b1 * z + b2 * x", values, data, y ~ x + z + g)
  expect_identical(names(which(is.na(diag(vcov(fit))))), c("b1", "b2[s003]"))
  expect_equal(df.residual(fit), df.residual(stats::lm(y ~ 0 + g + z + g:x, data)))
})

test_that("a thousand groups need only a narrow root, across blocks of rows", {
  skip_on_cran()
  data <- grouped_data(1000, 20)
  data$y <- data$top + 2 * data$x + withr::with_seed(2, stats::rnorm(20000))
  centred <- data$x - stats::ave(data$x, data$g)
  slope <- sum(centred * data$y) / sum(centred^2)
  values <- list(b0 = tapply(data$y - slope * data$x, data$g, mean), b1 = slope)
  fit <- fit_with_constants("b0 + b1 * x", values, data)
  expect_identical(dim(open_uncertainty(fit, NULL, NULL)$root), c(1001L, 2L))
  variances <- c(1 / 20 + tapply(data$x, data$g, mean)^2 / sum(centred^2), 1 / sum(centred^2))
  expect_equal(tidy(fit, constants = TRUE)$std.error, sigma(fit) * sqrt(unname(variances)))
})

test_that("a quantile by group has about the errors of quantreg", {
  skip_if_not_installed("quantreg")
  data <- transform(grouped_data(4, 301), y = top + x + withr::with_seed(2, stats::rnorm(1204)))
  reference <- coef(summary(quantreg::rq(y ~ 0 + g + x, 0.5, data), se = "nid"))
  values <- list(b0 = reference[1:4, 1], b1 = reference[5, 1])
  fit <- fit_with_constants("b0 + b1 * x", values, data, family = quantile_loss(0.5))
  expect_between(sqrt(diag(vcov(fit))) / reference[, 2], 0.75, 1.33)
})

test_that("the effects plot's band is that of the mean over groups", {
  data <- lines_data()
  both <- lines_by_group(transform(data, w = 1))
  curve <- autoplot(both$fit, type = "effects")$data
  expect_setequal(as.character(curve$variable), c("x", "z"))
  first <- curve[curve$variable == "x", ][1, ]
  average <- colMeans(stats::model.matrix(~ 0 + g + z + g:x, transform(data, x = first$value)))
  error <- sqrt(drop(average %*% vcov(both$reference) %*% average))
  expect_equal(first$high - first$mean, error * stats::qt(0.975, df.residual(both$reference)))
})

test_that("prediction intervals hold for known groups, new ones and calibrated ones", {
  skip_on_cran()
  data <- grouped_data(120, 30)
  turn <- stats::ave(data$x, data$g, FUN = seq_along)
  known <- as.integer(data$g) <= 60
  fit <- saturation_by_group(droplevels(data[known & turn <= 10, ]))$fit
  coverage <- function(rows, ...) {
    covered(predict(fit, data[rows, ], interval = "prediction", level = 0.9, ...), data$y[rows])
  }
  expect_between(coverage(known & turn > 10), 0.87, 0.94)
  expect_warning(share <- coverage(!known), class = "legible_warning_new_group")
  expect_between(share, 0.8, 0.97)
  expect_between(coverage(!known & turn > 2, calibrate = data[!known & turn <= 2, ]), 0.86, 0.95)
})

test_that("a real fit by group has the constants and errors of nls(), with or without its rows", {
  data <- grouped_data()[c("g", "x", "y")]
  reference <- saturation_by_group(data)$reference
  for (keep in c(TRUE, FALSE)) {
    fit <- quick_nsgp(y ~ x, data, template = ~ top * x / (k + x), group = "g", keep_data = keep)
    expect_equal(coef(summary(fit)), coef(summary(reference))[, 1:2],
      tolerance = 1e-4, ignore_attr = TRUE
    )
    rows <- transform(data.frame(g = "new", x = rep(1:8, 5)), y = 13 * x / (1.5 + x))
    expect_equal(predict(fit, rows, calibrate = rows), rows$y, tolerance = 0.005)
  }
  repeats <- withr::with_seed(1, stability(fit, times = 2, threads = 1, data = data))
  expect_equal(repeats$shapes[1:2], data.frame(shape = "top[g] * x / (k + x)", count = 2))
})
