test_that("a new group gets the typical constants and a warning, and a missing one NA", {
  both <- saturation_by_group()
  constants <- unname(coef(both$reference))
  new <- data.frame(x = 2, g = c("s002", "other", NA))
  expected <- c(constants[2], stats::median(constants[1:6]), NA) * 2 / (constants[7] + 2)
  expect_snapshot(predicted <- predict(both$fit, new))
  expect_equal(predicted, expected)
  expect_warning(expect_equal(augment(both$fit, newdata = new)$.fitted, expected), "typical")
  expect_equal(as.function(both$fit)(new[1:2, ]), expected[1:2])
  expect_error(predict(both$fit, new["x"]), "lacks")

  for (package in c("DBI", "dbplyr", "RSQLite")) skip_if_not_installed(package)
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  DBI::dbWriteTable(con, "new", new)
  query <- paste("SELECT", to_sql(both$fit, con), "FROM new")
  expect_equal(DBI::dbGetQuery(con, query)[[1]], expected)
})

test_that("calibration gives the posterior of a normal prior from the known groups", {
  data <- grouped_data(noise = 1)
  fit <- saturation_by_group(data)$fit
  tops <- coef(fit)[1:6]
  prior <- sum((tops - stats::median(tops))^2) / 5
  rows <- data.frame(g = c("p", "q", "q", "q"), x = c(1, 1, 2, 6), y = c(9, 2, 3, 4))
  shape <- function(x) x / (coef(fit)[["k"]] + x)
  sums <- rowsum(cbind(shape(rows$x) * rows$y, shape(rows$x)^2), rows$g) / sigma(fit)^2
  posterior <- (sums[, 1] + stats::median(tops) / prior) / (sums[, 2] + 1 / prior)
  new <- data.frame(g = c("p", "q", "s001"), x = 5)
  predicted <- expect_silent(predict(fit, new, calibrate = rows))
  expect_equal(predicted, unname(c(posterior, tops[1])) * shape(5), tolerance = 1e-6)
  bands <- predict(fit, new, interval = "confidence", calibrate = rows)
  expect_equal(bands[3, ], predict(fit, new[3, ], interval = "confidence")[1, ])
  reach <- stats::qt(0.975, df.residual(fit)) * shape(5) / sqrt(sums[, 2] + 1 / prior)
  expect_between((bands[1:2, "upr"] - predicted[1:2]) / reach, 1, 1.2)
})

test_that("enough rows decide a new group's constants, under every family", {
  skip_on_cran()
  data <- grouped_data(noise = 0.02)
  data$k <- 1 + as.integer(data$g) / 5
  data$y <- data$y * (1.5 + data$x) / (data$k + data$x)
  values <- lapply(data[c("top", "k")], tapply, data$g, mean)
  rows <- transform(data.frame(g = "new", x = rep(1:8, 40)), y = 13 * x / (0.8 + x))
  for (family in list(gaussian(), "relative", "robust", quantile_loss(0.5), poisson("identity"))) {
    fit <- fit_with_constants("top * x / (k + x)", values, data, family = family)
    expect_equal(predict(fit, rows, calibrate = rows), rows$y, tolerance = 0.01)
  }
})

test_that("what needs groups, or new ones, says so", {
  fit <- saturation_by_group()$fit
  plain <- fit_with_front(verbs_formulas)
  expect_snapshot(error = TRUE, {
    predict(plain, calibrate = mtcars)
    plot(plain, type = "groups")
    predict(fit, calibrate = data.frame(g = "s001", x = 1, y = 4))
    predict(fit, calibrate = data.frame(g = "new", x = 1))
    predict(fit, calibrate = data.frame(g = "new", x = 1, y = NA))
  })
})

test_that("names and groups stay in the summary and in LaTeX", {
  fit <- saturation_by_group(grouped_data(14))$fit
  text <- summary(fit)$text
  text <- text[c(grep("^Across", text), grep("^The const", text):grep("more", text))]
  expect_snapshot(writeLines(text))
  latex <- function(...) as.vector(formula_latex(...))
  expect_identical(latex(fit), "y = \\frac{\\mathit{top}_{g} \\cdot x}{k + x}")
  line <- fit_with_constants("b0 + b1 * x", list(b0 = 1:6, b1 = -2.34567), grouped_data())
  expect_identical(latex(line), "y = b_{0,g} - 2.346 \\cdot x")
  expect_identical(latex(line, names = TRUE), "y = b_{0,g} + b_{1} \\cdot x")
})

test_that("a template's constants keep their names and bounds", {
  fit <- fit_with_constants("top * x / (k + x) + k", list(top = 8, k = 1), grouped_data())
  fit$template <- list(
    text = "top * x / (k + x) + k", holes = list(), tokens = list(),
    constants = data.frame(name = c("top", "k"), lower = c(-Inf, 1), upper = Inf)
  )
  expect_identical(coef(fit), c(top = 8, k = 1))
  expect_identical(c(formula_latex(fit, names = FALSE)), "y = \\frac{8 \\cdot x}{1 + x} + 1")
  expect_output(print(summary(fit)), "k is at its bound")
  expect_gte(coef(do.call(stats::nls, nls_formula(fit)))[["k"]], 1)
})

test_that("the plot by group draws each group's own curve, or else its predictions", {
  skip_on_cran()
  data <- grouped_data(30)
  fit <- saturation_by_group(data)$fit
  plot <- autoplot(fit, type = "groups")
  expect_equal(nlevels(plot$data$group), 24)
  own <- plot$layers[[2]]$data
  expect_equal(own$mean, predict(fit, data.frame(g = own$group, x = own$value)))
  expect_equal(levels(autoplot(fit, "groups", data = data[data$g == "s007", ])$data$group), "s007")
  data$z <- cos(data$x)
  wider <- fit_with_constants("b0 + b1 * x * z", list(b0 = 1:30, b1 = 1), data, y ~ x + z + g)
  plot <- autoplot(wider, type = "groups")
  expect_true(all(plot$data$value %in% fitted(wider)))
  expect_silent(ggplot2::ggplot_build(plot))
})

test_that("shapes differ when other constants differ by group", {
  data <- grouped_data()
  models <- Map(function(text, values) {
    fit <- fit_with_constants(text, values, data)
    member_model(fit, select_member(fit, NULL))
  }, c("a * x / (k + x)", "x / (k * a + a * x)", "a * x / (k + x)"), list(
    list(a = 7:12, k = 1.5), list(a = 1 / 7:12, k = 1.4), list(a = 10, k = 1:6 / 2)
  ))
  expect_equal(match_shapes(models, list(1, 1, 1), list(x = 1:20 / 3)), c(1, 1, 3))
})
