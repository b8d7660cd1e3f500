# Laws that the search for products finds, and what only an exact fit is allowed.

law_star <- function(data, generations = 5, ...) {
  fit <- quick_nsgp(y ~ ., data, validation = NULL, control = nsgp_control(60, generations, ...))
  list(fit = fit, core = select_member(fit, NULL)$core, size = select_member(fit, NULL)$size)
}

worst_miss <- function(star, data) {
  max(abs(suppressMessages(suppressWarnings(predict(star$fit, data))) / data$y - 1))
}

test_that("a product of powers of sums is found at once, and holds on new rows", {
  laws <- rlang::exprs(
    c * sqrt(a^2 + 3 * b^2) / (a + 2), sqrt(1 + a * b / c) * exp(-a), (a + b) / (1 + a * b / c^2)
  )
  for (law in laws) {
    data <- rlang::inject(law_data(!!law, n = 300))
    expect_lt(worst_miss(law_star(data[1:150, ]), data[151:300, ]), 1e-10)
  }
})

test_that("only an exact fit may have a pole between the rows", {
  data <- law_data(c / (a - b)^2, n = 300)
  expect_lt(worst_miss(law_star(data[1:150, ]), data[151:300, ]), 1e-10)
  data$y <- data$y * withr::with_seed(1, exp(stats::rnorm(300, sd = 0.01)))
  at_pole <- suppressMessages(predict(law_star(data)$fit, data.frame(a = 3, b = 3, c = 3)))
  expect_true(is.finite(at_pole))
})

test_that("a law may be an inverse sine, unless the operators are given", {
  skip_on_cran()
  data <- law_data(asin(a * b / (26 * c)), n = 150)
  expect_match(law_star(data)$core, "^asin[(]")
  expect_no_match(law_star(data, operators = nsgp_control()$operators)$core, "asin")
})

test_that("a size limit that is given holds for a law too", {
  data <- law_data(c * sqrt(a^2 + 3 * b^2) / (a + 2), n = 150)
  expect_lte(max(front(law_star(data, max_size = 9)$fit)$size), 9)
})

test_that("a variable times an exponential prints", {
  expect_output(print(law_star(law_data(a * exp(-b / c), n = 60))$fit), "a * exp(", fixed = TRUE)
})
