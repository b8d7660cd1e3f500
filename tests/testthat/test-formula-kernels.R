as_single <- function(x) readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)

awkward_values <- function(single) {
  exponents <- if (single) stats::runif(600, -45, 38.5) else stats::runif(600, -323, 308)
  values <- c(
    0, 1, -1, 2, 3, NaN, Inf, -Inf, 5e-324, 1e-310, 1e-42, 88.7, 88.8, -103, 709.7, 709.8, -745,
    pi * (-8:8) / 2, 32767, 32769, 3.9e6, 4.1e6, 1e22, 1 + 10^-(1:7), stats::runif(600, -10, 10),
    stats::runif(300, -750, 750), stats::runif(300, -4e4, 4e4),
    sample(c(-1, 1), 600, TRUE) * 10^exponents
  )
  if (single) as_single(values) else values
}

expect_like_libm <- function(text, single, kernels) {
  values <- awkward_values(single)
  x <- cbind(x1 = values, x2 = sample(values))
  expected <- if (single) as_single(eval_on(text, x)) else eval_on(text, x)
  # Near their zeros, waves and the guarded logarithm are accurate absolutely.
  floor <- if (grepl("sin|cos|protected_log", text)) 1 else if (single) 2^-126 else 2^-1022
  actual <- cpp_evaluate(xyz_tokens(list(str2lang(text))), x, single, kernels)[, 1]
  expect_close(actual, expected, 4 * if (single) 2^-23 else 2^-52, floor, text)
}

for (kernels in available_kernels()) {
  test_that(paste("the", kernels, "kernels agree with libm"), {
    withr::local_seed(1)
    formulas <- c(
      "x1 + x2", "x1 - x2", "x1 * x2", "x1 / x2", "-x1", "x1^2", "abs(x1)", "sqrt(x1)", "exp(x1)",
      "log(x1)", "sin(x1)", "cos(x1)", "tanh(x1)", "protected_div(x1, x2)", "protected_log(x1)"
    )
    lapply(formulas, expect_like_libm, single = TRUE, kernels)
    lapply(formulas, expect_like_libm, single = FALSE, kernels)
  })

  test_that(paste("the", kernels, "power kernel agrees with libm"), {
    x <- as.matrix(expand.grid(
      x1 = c(-3.5, -1, 0, 0.25, 1, 7, 1e5, Inf, NaN), x2 = c(-3, -0.5, 0, 1, 2, 2.5, 3, NaN)
    ))
    for (single in c(TRUE, FALSE)) {
      actual <- cpp_evaluate(xyz_tokens(list(quote(x1^x2))), x, single, kernels)[, 1]
      expect_close(actual, x[, 1]^x[, 2], if (single) 1e-5 else 1e-13, label = "power")
    }
  })
}

# Rows on which a formula is defined, and does not amplify the last digits of its inputs.
stable_rows <- function(expr, x) {
  value <- eval_on(expr, x)
  nudged <- eval_on(expr, x * (1 + 1e-11 * stats::runif(length(x), 0.5, 1)))
  which(abs(nudged - value) < 1e-8 * abs(value) & abs(value) > 1e-6 & abs(value) < 1e30)
}

test_that("thousands of printed formulas evaluate in R as they do in C++", {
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

test_that("slopes agree with finite differences for every operation", {
  withr::local_seed(3)
  x <- xyz_matrix(20, 0.5, 2)
  wrappers <- c(
    "u + x2", "x2 - u", "u * x2", "u / x2", "x2 / u", "u^x2", "x2^u", "-u", "u^2", "sqrt(u)",
    "exp(u)", "log(u)", "sin(u)", "cos(u)", "abs(u - x2)", "tanh(u)"
  )
  for (wrapper in wrappers) {
    with_constant <- function(k) sprintf("x3 * (%s)", gsub("u", sprintf("(%.9f * x1)", k), wrapper))
    slope <- cpp_evaluate(xyz_tokens(list(str2lang(with_constant(1.3)))), x, FALSE, "avx512")[, 2]
    difference <- (eval_on(with_constant(1.300001), x) - eval_on(with_constant(1.299999), x)) / 2e-6
    expect_close(slope, difference, 1e-6, floor = 1e-2, label = wrapper)
  }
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
