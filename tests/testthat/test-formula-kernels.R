# Rows on which a formula is defined, and does not amplify the last digits of its inputs.
stable_rows <- function(expr, x) {
  value <- eval_on(expr, x)
  nudged <- eval_on(expr, x * (1 + 1e-11 * stats::runif(length(x), 0.5, 1)))
  which(abs(nudged - value) < 1e-8 * abs(value) & abs(value) > 1e-6 & abs(value) < 1e30)
}

test_that("thousands of printed formulas evaluate in R as they do in C++", {
  skip_on_cran()
  withr::local_seed(2)
  exprs <- replicate(2000, random_call(4), simplify = FALSE)
  texts <- print_tokens(xyz_tokens(exprs), c("x1", "x2", "x3"))
  x <- xyz_matrix(16)
  pairs <- do.call(rbind, Map(function(expr, text) {
    rows <- stable_rows(expr, x)
    cbind(
      cpp_evaluate(xyz_tokens(list(expr)), x, FALSE, "avx512")[rows, 1], eval_on(text, x)[rows],
      eval_on(expr, x)[rows]
    )
  }, exprs, texts))
  expect_gt(nrow(pairs), 15000)
  expect_close(pairs[, 1], pairs[, 2], 1e-9, label = "C++ against text")
  expect_close(pairs[, 2], pairs[, 3], 1e-12, label = "text against call")
})

test_that("printed formulas have the parentheses that they need, and no others", {
  texts <- c(
    "x1 + x2 * x3", "(x1 + x2) * x3", "x1 - (x2 - x3)", "x1 / (x2 * x3)", "-x1^2", "(-x1)^2",
    "(-2)^x1", "x1^x2^x3", "(x1^x2)^x3", "x1^-x2", "x1 * -2", "-(x1 + x2)", "sin(x1 + x2)^2"
  )
  padded <- gsub("(x[123])", "((\\1))", texts)
  expect_equal(print_tokens(xyz_tokens(lapply(padded, str2lang)), c("x1", "x2", "x3")), texts)
  expect_equal(round_formula("123.456 * x + log(0.00123456, 2)", 2), "120 * x + log(0.0012, 2)")
})

test_that("interval bounds hold every sampled value", {
  withr::local_seed(4)
  lows <- c(-2, 0.5, 1)
  highs <- c(1, 2, 6)
  x <- sweep(sweep(xyz_matrix(200, 0, 1), 2, highs - lows, `*`), 2, lows, `+`)
  inside <- unlist(lapply(replicate(500, random_call(3), simplify = FALSE), function(expr) {
    bounds <- sort(cpp_bounds(xyz_tokens(list(expr)), lows, highs))
    values <- stats::na.omit(eval_on(expr, x))
    slack <- 1e-9 * (1 + abs(values))
    if (length(bounds) > 0) all(values >= bounds[1] - slack & values <= bounds[2] + slack)
  }))
  expect_gt(length(inside), 250)
  expect_true(all(inside))
})

test_that("interval arithmetic finds poles, and knows a square", {
  is_bounded <- function(text) {
    length(cpp_bounds(xyz_tokens(list(str2lang(text))), c(-1, 0, 1), c(1, 2, 3))) > 0
  }
  safe <- c("1 / (1 + x1 * x1)", "1 / (1 + x1 * x3 * x1)", "sqrt(x2)", "log(x3)", "1 / cos(x1)")
  unsafe <- c("1 / x1", "log(x2)", "sqrt(x1)", "1 / cos(x3)", "exp(exp(exp(x3)))", "x1^0.5")
  expect_equal(Filter(is_bounded, c(safe, unsafe)), safe)
})

test_that("malformed tokens are an error, never a crash", {
  skip_on_cran()
  withr::local_seed(5)
  symbols <- c("constant", "variable", "variable", "+", "*", "^", "sin", "protected_div", "?", NA)
  outcomes <- replicate(1500, {
    n <- sample(5, 1)
    tokens <- list(
      symbol = sample(symbols, n, TRUE), value = sample(c(1, 1, 2, 0, -1, 1e300, NaN), n, TRUE),
      length = sample(c(n, n, n, 0, -1, 9, NA), 1)
    )
    tryCatch(length(print_tokens(cpp_simplify(tokens, 2), c("a", "b"))), error = function(e) 0)
  })
  expect_setequal(outcomes, c(0, 1))
})
