test_that("the usual redundancies go", {
  cases <- c(
    "x - x" = "0", "1 * x" = "x", "x + x + x" = "3 * x", "2 * 3 * x" = "6 * x", "x / x" = "1",
    "x + 0" = "x", "x^1" = "x", "0 * sin(x)" = "0", "-(-x)" = "x", "a * b - b * a" = "0",
    "x * y / x" = "y", "log(exp(x))" = "x", "exp(2 * log(x))" = "x^2", "sqrt(x)^2" = "x",
    "exp(x) * exp(y)" = "exp(x + y)", "cos(-x)" = "cos(x)", "(x + 1) + (y + 2)" = "x + y + 3",
    "-(a - b)" = "b - a", "x^2 * y^2" = "(x * y)^2", "sin(0) + cos(0)" = "1",
    "sin(x + 1.5707963267948966)" = "cos(x)", "cos(x + 1.5707963267948966)" = "-sin(x)",
    "sin(3.141592653589793 - x)" = "sin(x)", "cos(2 * x - 4.71238898038469)" = "-sin(2 * x)"
  )
  expect_equal(simplify_formula(names(cases)), unname(cases))
})

test_that("what is already plain, or cannot be folded, stays", {
  texts <- c("x / 3", "2 * x + 3", "log(2 * x)", "x + 1 / 0", "protected_div(x, x)", "`a b` * `if`")
  expect_equal(simplify_formula(texts), texts)
})

test_that("unknown functions are kept, with their arguments simplified", {
  expect_equal(simplify_formula("tan(x * 1) + tan(x)"), "2 * tan(x)")
  expect_equal(simplify_formula("log(x + 0, base = 1 + 1)"), "log(x, base = 2)")
  expect_equal(
    simplify_formula("1 * (cyl == \"6\") * ((a + b) %% 2)"), "(cyl == \"6\") * ((a + b) %% 2)"
  )
})

test_that("random formulas keep their values and do not grow", {
  skip_on_cran()
  withr::local_seed(1)
  exprs <- replicate(600, random_call(4), simplify = FALSE)
  simpler <- simplify_formula(exprs)
  x <- xyz_matrix(10, 0.3, 2)
  pairs <- do.call(rbind, Map(function(expr, text) {
    before <- eval_on(expr, x)
    steady <- which(abs(eval_on(expr, x * (1 + 1e-10)) - before) < 1e-6 & abs(before) < 1e6)
    cbind(eval_on(text, x), before)[steady, , drop = FALSE]
  }, exprs, simpler))
  expect_gt(nrow(pairs), 3000)
  expect_close(pairs[, 1], pairs[, 2], 1e-7, floor = 1, label = "simplified")
  growth <- formula_features(simpler)$size - formula_features(exprs)$size
  expect_true(all(growth <= 0))
  expect_gt(mean(growth < 0), 0.3)
})

test_that("a constant that underflows does not take its term with it", {
  expect_match(simplify_formula("x + 1e-200 * (1e-200 * y)"), "y")
})

test_that("towers of powers do not explode", {
  tower <- Reduce(function(expr, i) call("^", expr, 64), 1:30, quote(x + y))
  expect_equal(formula_features(simplify_formula(tower))$size, 63)
})

test_that("undefined and extreme numbers never send the rules round in circles", {
  wild <- c("log(-1)", "(1e300 * 1e300)", "(1e-300 * 1e-300)", "(0 / 0)")
  forms <- c("sqrt(%s * exp(x))", "(%s * x^1.5)^0.5", "exp(%s * log(x))", "sin(%s * (x + 1))")
  texts <- c(outer(forms, wild, sprintf))
  value_of <- function(text) suppressWarnings(eval(str2lang(text), list(x = 2)))
  expect_equal(lapply(simplify_formula(texts), value_of), lapply(texts, value_of))
})

test_that("a threshold takes in the constants beside it", {
  expect_equal(simplify_formula("b * (a + 2 > 6)"), "b * (a > 4)")
  expect_equal(simplify_formula("b * (3 > 1 - 2 * a)"), "b * (a > -1)")
  expect_equal(simplify_formula("b * (1 - 2 * a > 3)"), "b * (-1 > a)")
})
