test_that("features match counts made by hand", {
  cases <- list(
    "x" = c(1, 0, 0, 0), "x + y" = c(3, 1, 0, 0), "sin(x) + cos(y)" = c(5, 3, 2, 1),
    "sin(x + cos(y))" = c(5, 3, 2, 2), "x^2" = c(3, 1, 1, 1), "x ** 2" = c(3, 1, 1, 1),
    "((x)) * -2" = c(3, 1, 0, 0), "-x" = c(2, 1, 0, 0), "-2^x" = c(4, 2, 1, 1),
    "(cyl == \"6\") * wt" = c(3, 1, 0, 0), "I(log(wt)) + 1" = c(3, 1, 0, 0),
    "protected_div(x, protected_log(y))" = c(4, 2, 1, 1),
    "pmax(a, b, stats::plogis(c))" = c(5, 2, 2, 2)
  )
  counted <- formula_features(names(cases))
  expect_named(counted, c("size", "n_ops", "n_nonarith", "n_nested"))
  expect_equal(as.matrix(counted), do.call(rbind, cases), ignore_attr = TRUE)
})

test_that("features of random formulas match a plain R count", {
  withr::local_seed(1)
  texts <- vapply(replicate(300, random_call(4), simplify = FALSE), deparse1, "")
  texts <- texts[!grepl("-[-(]*-", texts)]
  expected <- t(vapply(lapply(texts, str2lang), plain_features, double(4)))
  expect_equal(as.matrix(formula_features(texts)), expected, ignore_attr = TRUE)
})

test_that("text, calls and model formulas count alike", {
  expected <- formula_features("a * sin(b)")
  call <- quote(a * sin(b))
  for (x in list(call, as.expression(call), list(call), y ~ a * sin(b))) {
    expect_equal(formula_features(x), expected)
  }
  expect_equal(nrow(formula_features(character())), 0)
})

test_that("what is not arithmetic is refused", {
  for (x in list("x +", "", "a; b", "x <- 1", "'text' + 1", "f(x, )", NA, mean, mtcars)) {
    expect_error(formula_features(x), "`x`", class = "legible_error")
  }
})

test_that("long formulas count up to the limits, and are refused beyond them", {
  long_sum <- function(n) paste(rep("x", n), collapse = "+")
  expect_equal(formula_features(long_sum(1000))$size, 1999)
  expect_error(formula_features(long_sum(1500)), class = "legible_error_limit")
  wide <- Reduce(function(expr, i) call("+", expr, expr), 1:40, quote(x))
  expect_error(formula_features(wide), class = "legible_error_limit")
})

test_that("phi is the published model, unrounded", {
  expected <- 79.074077 - 0.195041 * 5 - 0.502375 * 3 - 3.351907 * 2 - 4.472121 * 2
  expect_equal(phi_score("sin(x + cos(y))"), expected, tolerance = 1e-12)
})

test_that("phi agrees with the penalties of the authors' runs", {
  skip_without_outside_data("reference/published_runs.csv")
  runs <- utils::read.csv(file.path(Sys.getenv("LEGIBLE_DATA_DIR"), "reference/published_runs.csv"))
  runs <- runs[runs$objective == "phi", ][seq(1, 5000, by = 10), ]
  expect_equal(79.074077 - phi_score(runs$formula), runs$phi, tolerance = 1e-6)
})

test_that("phi takes hand-set coefficients in any order", {
  expect_equal(phi_score("sqrt(x) + y", c(n_nonarith = -10, intercept = 100, size = -1)), 86)
  expect_error(phi_score("x", c(depth = -1)), "`model`")
  expect_error(phi_score("x", c(size = NA)), "`model`")
})
