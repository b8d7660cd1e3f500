random_side <- function(depth) {
  if (depth == 0 || stats::runif(1) < 0.2) {
    leaves <- c(letters[1:8], ".", "log(a)", "(a + b + c + d + e + f + g)", "0", "1")
    return(sample(leaves, 1))
  }
  shapes <- c("%s + %s", "%s + %s", "%s - %s", "(%s) * (%s)", "(%s):(%s)", "(%s)^2 - (%s)")
  sprintf(sample(shapes, 1), random_side(depth - 1), random_side(depth - 1))
}

test_that("random formulas use the variables and the intercept that terms() finds", {
  skip_on_cran()
  withr::local_seed(1)
  data <- as.data.frame(matrix(1:36, 4, dimnames = list(NULL, c("y", letters[1:8]))))
  for (side in replicate(150, random_side(2))) {
    formula <- stats::as.formula(paste("y ~", side))
    expected <- stats::terms(formula, data = data)
    input <- read_input(formula, data, model_parts = TRUE)
    used <- as.character(unlist(strsplit(attr(expected, "term.labels"), ":")))
    expect_identical(sort(names(input$x)), sort(unique(used)), label = side)
    expect_identical(input$blueprint$intercept, attr(expected, "intercept") == 1, label = side)
  }
})

test_that("a variable that is removed and then used again stays", {
  listed <- function(formula) names(read_input(formula, mtcars[1:4])$x)
  expect_equal(listed(mpg ~ . - cyl + cyl), c("cyl", "disp", "hp"))
  expect_equal(listed(mpg ~ cyl * hp - cyl), c("cyl", "hp"))
  expect_equal(listed(mpg ~ -1 + hp), "hp")
  expect_length(read_input(mpg ~ ., mtcars[1])$x, 0)
})

test_that("thousands of variables can be named, removed and crossed", {
  skip_on_cran()
  data <- as.data.frame(matrix(1, 2, 3001))
  others <- names(data)[-1]
  expect_named(read_input(stats::reformulate(others, "V1"), data)$x, others)
  expect_named(read_input(V1 ~ .^3, data)$x, others)
  removing <- stats::as.formula(paste("V1 ~ . -", paste(others[-7], collapse = " - ")))
  expect_named(read_input(removing, data)$x, others[7])
  crossing <- stats::as.formula(paste("V1 ~", paste(others[1:40], collapse = " * ")))
  expect_error(read_input(crossing, data), class = "legible_error_too_large")
})

test_that("the caller's values are copied into the fit", {
  breaks <- c(0, 10 / 3, Inf)
  extra <- rev(mtcars$hp)
  input <- read_input(mpg ~ cut(wt, breaks) + extra, mtcars)
  expected <- list(`cut(wt, breaks)` = cut(mtcars$wt, breaks), extra = extra)
  breaks <- extra <- 0
  expect_equal(as.list(input$x), expected)
  expect_equal(as.list(read_predictors(input$blueprint$predictors, input$data)), expected)
})
