# Both fitters share this code; each has its own tests of what it does with the result.

test_that("data frames, tibbles and matrices read alike under either convention", {
  expected <- read_input(mpg ~ wt + hp, mtcars)[c("x", "y")]
  forms <- list(
    read_input(data = mtcars, formula = mpg ~ wt + hp), read_input(mtcars, mpg ~ wt + hp),
    read_input(mpg ~ wt + hp, as.matrix(mtcars)), read_input(mtcars[c("wt", "hp")], mtcars["mpg"]),
    read_input(as.matrix(mtcars[c("wt", "hp")]), mtcars$mpg),
    with(mtcars, read_input(mpg ~ wt + hp))
  )
  for (form in forms) expect_equal(form[c("x", "y")], expected)
  expect_named(read_input(matrix(1:6, 3), 1:3)$x, c("x1", "x2"))
  skip_if_not_installed("tibble")
  expect_equal(read_input(mpg ~ wt + hp, tibble::as_tibble(mtcars))[c("x", "y")], expected)
})

test_that("a model formula lists predictors", {
  listed <- function(formula, ...) names(read_input(formula, mtcars[1:5], ...)$x)
  expect_equal(listed(mpg ~ . - hp), c("cyl", "disp", "drat"))
  expect_equal(listed(log(mpg) ~ (cyl + hp)^2 + cyl:drat - 1), c("cyl", "hp", "drat"))
  expect_equal(listed(mpg ~ log(hp) + I(cyl^2)), c("log(hp)", "I(cyl^2)"))
  expect_equal(listed(mpg ~ ., weights = cyl), c("disp", "hp", "drat"))
  expect_equal(listed(mpg ~ 1), character())
})

test_that("terms that would not survive saving or new data are refused", {
  mine <- function(x) x
  expect_error(read_input(mpg ~ mine(wt), mtcars), "mine")
  expect_error(read_input(mpg ~ scale(wt), mtcars), "other rows")
  expect_error(read_input(mpg ~ poly(wt, 2), mtcars), "matrix")
  expect_error(read_input(mpg ~ offset(wt), mtcars), "offset")
  expect_error(read_input(mpg ~ . - wieght, mtcars), "wieght")
  expect_error(read_input(~wt, mtcars), "outcome")
})

test_that("a bad column is named, with the remedy", {
  skip_on_cran()
  columns <- list(
    "Replace Inf" = c(Inf, 2:20), "as.Date" = format(as.Date("2020-01-01") + 1:20),
    "Unnest" = as.list(1:20), "ID" = paste0("subject", 1:20),
    "decimal commas" = rep(c("1,5", "2"), 10),
    "stored as text" = as.character(1:20), "unsupported" = complex(real = 1:20)
  )
  for (remedy in names(columns)) {
    data <- data.frame(y = 1:20, x = 20:1)
    data$`odd {one}` <- columns[[remedy]]
    error <- expect_error(read_input(y ~ ., data), class = "legible_error_column")
    expect_match(conditionMessage(error), "odd {one}", fixed = TRUE)
    expect_match(gsub("\\s+", " ", conditionMessage(error)), remedy, fixed = TRUE)
    expect_named(read_input(y ~ x, data)$x, "x")
  }
  twins <- stats::setNames(mtcars[1:3], c("y", "twin", "twin"))
  expect_error(read_input(y ~ ., twins), "duplicate.*twin")
  expect_error(read_input(twins[-1], mtcars$mpg[-1]), "`y`")
  expect_error(read_input(Species ~ ., iris), "Species.*numeric")
  expect_error(read_input(mpg ~ ., mtcars[0, ]), "no rows")
})

test_that("incomplete rows are dropped with a count", {
  expect_message(input <- read_input(Ozone ~ ., airquality), "Dropped 42 rows")
  expect_equal(input$rows, which(stats::complete.cases(airquality)))
  expect_error(read_input(y ~ ., data.frame(y = 1:3, empty = NA_real_)), "empty")
})

test_that("weights are checked", {
  for (weights in list(1:3, rep(-1, 32), rep(0, 32), c(NA, 2:32), letters[rep(1, 32)])) {
    expect_error(read_input(mpg ~ wt, mtcars, weights = weights), "`weights`")
  }
})

test_that("in the C locale, an accented name stays whole or is refused with the remedy", {
  skip_on_os(c("windows", "mac"))
  withr::local_locale(c(LC_CTYPE = "C"))
  # No other test may use this name, as a symbol keeps the encoding that it was first made in.
  bytes <- rawToChar(charToRaw("f\u00e4cher"))
  data <- law_data(a + (b > 3), n = 40)
  data$b <- ifelse(data$b > 3, bytes, "low")
  names(data)[1] <- bytes
  fit <- quick_nsgp(y ~ ., data)
  expect_equal(predict(fit, data), data$y)
  expect_equal(eval(str2lang(chosen_member(fit)$formula), data), data$y)
  expect_equal(levels(predict(aweml(b ~ ., data), data)), c(bytes, "low"))
  names(data)[1] <- "f\u00e4cher"
  expect_error(quick_nsgp(y ~ ., data), "UTF-8 locale")
  expect_error(aweml(data[1:3], data$y), "UTF-8 locale")
})

test_that("a term's `fill` stands in for gaps, but not for unseen levels", {
  terms <- read_input(y ~ ., data.frame(x = 1:2, g = c("a", "b"), y = 1:2))$blueprint$predictors
  terms[[1]]$fill <- 9
  terms[[2]][c("levels", "fill")] <- list(c("a", "b", "gap"), "gap")
  new <- data.frame(x = c(1, NA, 3), g = c("b", NA, "c"))
  expect_warning(read <- read_predictors(terms, new), "not seen")
  expect_equal(list(read$x, as.character(read$g)), list(c(1, 9, 3), c("b", "gap", NA)))
})
