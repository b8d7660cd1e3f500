test_that("units are converted, in terms and outcomes too", {
  skip_if_not_installed("units")
  in_unit <- function(x, unit) units::set_units(x, unit, mode = "standard")
  data <- data.frame(x = in_unit(1:4, "m"), y = in_unit(1:4, "kg"))
  input <- read_input(y ~ x + log(x) + units::drop_units(x), data)
  expect_equal(c(input$blueprint$predictors[[1]]$unit, input$blueprint$outcome$unit), c("m", "kg"))
  other <- data.frame(x = in_unit(data$x, "cm"), y = in_unit(data$y, "g"))
  expect_equal(read_again(input, other), input$x)
  expect_equal(read_outcome(input$blueprint$outcome, other), 1:4)
  expect_equal(read_outcome(input$blueprint$outcome, other, y = other$y), 1:4)
  plain <- read_input(y ~ x, data)
  expect_equal(read_again(plain, data.frame(x = 2))$x, 2)
  expect_error(read_again(plain, data.frame(x = other$y)), "was in m in training, but is in g")
})

test_that("labelled values keep their labels, and declared missing values are missing", {
  skip_if_not_installed("haven")
  labels <- c(No = 2, Yes = 1, Refused = 999)
  data <- new_table(list(
    agrees = haven::labelled_spss(c(1, 2, 999, 1, 2), labels, na_values = 999),
    age = haven::labelled_spss(c(30, 40, 50, -1, 60), c(Unknown = -1), na_range = c(-Inf, 0)),
    y = 1:5
  ), 5)
  expect_message(input <- read_input(y ~ ., data), "Dropped 2 rows")
  by_haven <- haven::as_factor(haven::zap_missing(data$agrees))
  expect_equal(input$x$agrees, droplevels(by_haven[-(3:4)]))
  expect_equal(input$x$age, c(30, 40, 60))
  recoded <- haven::labelled(c(0, 1), c(Yes = 0, No = 1))
  for (agrees in list(1:2, c("Yes", "No"), recoded)) {
    read <- read_again(input, new_table(list(agrees = agrees, age = 1:2), 2))
    expect_equal(as.character(read$agrees), c("Yes", "No"))
  }
  expect_equal(suppressMessages(read_input(y ~ as.numeric(agrees), data))$x[[1]], c(1, 2, 1, 2))
  expect_equal(suppressMessages(read_input(agrees ~ y, data))$y, c(1, 2, 1, 2))
})

test_that("64-bit integers are read by value, wherever they stand", {
  skip_if_not_installed("bit64")
  big <- bit64::as.integer64(c("5000000000", "-3", NA, "7"))
  data <- data.frame(x = big, y = big, w = bit64::as.integer64(1:4))
  input <- suppressMessages(read_input(y ~ x + I(0.5 * x), data, weights = w))
  expected <- c(5e9, -3, 7)
  expect_equal(list(input$y, input$x[[1]], 2 * input$x[[2]]), rep(list(expected), 3))
  expect_equal(input$weights, c(1, 2, 4))
  doubles <- read_input(y ~ I(0.5 * x), data.frame(x = 1:2, y = 1:2))
  expect_equal(read_again(doubles, data)[[1]], c(2.5e9, -1.5, NA, 3.5))
})

test_that("a term sees a factor's levels as they were in training", {
  data <- typed_table(c("ordered", "factor"))
  input <- read_input(y ~ I(a_ordered > "low") + as.numeric(a_factor) + a_ordered, data)
  expect_equal(input$blueprint$predictors[[3]]$order, c("low", "mid", "high"))
  as_text <- as.data.frame(lapply(data, as.character))
  expect_equal(read_again(input, as_text), input$x)
  expect_equal(read_again(input, droplevels(data[1, ])), input$x[1, ])
})

test_that("reading again with a fit's terms keeps the forms that its plain rows have lost", {
  skip_without_column_packages()
  data <- typed_table(names(column_makers))
  input <- suppressMessages(read_input(y ~ ., data))
  again <- read_training_again(input$blueprint, input$data, rlang::quo(NULL), FALSE, TRUE)
  expect_identical(again[c("x", "y", "blueprint")], input[c("x", "y", "blueprint")])
})

test_that("changing a table in place does not reach what was read from it", {
  skip_if_not_installed("data.table")
  for (convert in list(data.table::as.data.table, data.table::copy)) {
    data <- convert(iris)
    input <- read_input(Sepal.Length ~ ., data)
    before <- serialize(input[c("data", "blueprint")], NULL)
    data.table::set(data, 1L, "Sepal.Width", 99)
    data.table::setorder(data, "Petal.Width")
    data.table::setnames(data, "Species", "Kind")
    expect_identical(serialize(input[c("data", "blueprint")], NULL), before)
  }
})

test_that("a sparse matrix reads as its dense form, and only in the columns used", {
  skip_on_cran()
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  small <- Matrix::rsparsematrix(30, 4, 0.5)
  expect_identical(read_input(small, 1:30)$x, read_input(as.matrix(small), 1:30)$x)
  huge <- Matrix::sparseMatrix(1:1e5, rep_len(1:2e4, 1e5), x = 1:1e5 + 0)
  expect_error(read_input(huge, 1:1e5), "500,000,000", class = "legible_error_too_large")
  input <- read_input(x1 ~ x7, huge)
  expect_equal(input$x$x7, huge[, 7])
  expect_equal(read_again(input, huge), input$x)
})

test_that("a term that depends on other rows is refused, whatever it is called", {
  skip_on_cran()
  data <- data.frame(x = 1:300, g = rep(c("a", "b", "c"), 100), gap = replace(1:300, 207, NA))
  data$y <- data$x
  dependent <- c(
    "cumsum(x)", "I(x - min(x))", "as.numeric(factor(g))", "c(NA, diff(x))", "rank(x)", "rev(x)",
    "pmin(x, quantile(x, 0.999))", "ifelse(is.na(gap), mean(gap, na.rm = TRUE), gap)", "cut(x, 3)",
    "ave(x, g)", "duplicated(g)", "I(x > median(x))", "I(x * c(1, 2))", "runif(length(x))",
    "cummax(-x)", "factor(g, labels = 1:3)"
  )
  for (term in dependent) {
    formula <- reformulate(term, "y")
    expect_error(suppressMessages(read_input(formula, data)), "other rows", label = term)
  }
  independent <- c(
    "factor(g)", "pmin(x, 20)", "cut(x, c(0, 9, Inf))", "ifelse(is.na(gap), 0, gap)",
    "scale(x, 10, 2)", "factor(g, c('a', 'b', 'c'), 1:3)", "interaction(g, x > 9)", "toupper(g)"
  )
  expect_length(read_input(reformulate(independent, "y"), data)$x, length(independent))
  expect_s3_class(aweml(factor(am, labels = c("no", "yes")) ~ wt, mtcars), "aweml")
})

test_that("refusals name the column and the remedy", {
  data <- typed_table(c("date", "double"))
  input <- read_input(y ~ ., data)
  expect_snapshot(error = TRUE, {
    read_input(a_date ~ y, data)
    read_input(y ~ cumsum(a_double), data)
    read_again(input, transform(data, a_date = format(a_date)))
  })
})

test_that("terms on units are computed as lm() computes them, and converted only once", {
  skip_if_not_installed("units")
  in_unit <- function(x, unit) units::set_units(x, unit, mode = "standard")
  data <- data.frame(
    angle = in_unit(c(10, 50, 200, 300), "degree"), a = in_unit(c(1, 2, 3, 0.5), "km"),
    b = in_unit(c(700, 2500, 10, 40), "m"), hot = in_unit(c(1, 20, 5, 9), "degC"),
    cold = in_unit(c(270, 300, 280, 100), "K"), y = 1:4
  )
  codes <- c(
    "sin(angle)", "I(a + b)", "I(b - a)", "I(a / b)", "I(a * b)", "log(a / b)", "I(a > b)",
    "I(hot - cold)", "pmax(a, b)", "units::set_units(a, 'm')", "I((a + b)^2)", "log(a)"
  )
  input <- read_input(reformulate(codes, "y"), data)
  expected <- lapply(codes, function(code) as.double(eval(str2lang(code), data)))
  numbers <- function(x) unname(lapply(x, function(one) as.double(one) - is.factor(one)))
  expect_equal(numbers(input$x), expected)
  other <- data
  other$b <- in_unit(data$b, "cm")
  expect_equal(numbers(read_again(input, other)), expected)
  again <- read_training_again(input$blueprint, other, rlang::quo(NULL), FALSE, TRUE)
  expect_equal(numbers(again$x), expected)
  expect_equal(input$blueprint$predictors[[12]]$code, "log(a)")
  expect_equal(read_input(y ~ I(a + 1), data)$x[[1]], c(2, 3, 4, 1.5))
  expect_error(read_input(y ~ I(a + hot), data), "cannot be computed")
})

test_that("censored times and other classed matrices are never taken for counts", {
  skip_on_cran()
  skip_if_not_installed("survival")
  data <- survival::veteran
  data$outcome <- survival::Surv(data$time, data$status)
  Surv <- survival::Surv # nolint: object_name_linter.
  formulas <- c(
    survival::Surv(time, status == 1) ~ karno, Surv(time, status) ~ karno, outcome ~ karno,
    survival::Surv(0 * time, time, status) ~ karno
  )
  for (formula in formulas) {
    expect_error(aweml(formula, data), class = "legible_error_censored")
    fit <- suppressWarnings(given_formula(formula, data, template = ~ b * karno))
    expect_equal(coef(fit)[["b"]], -0.0334, tolerance = 0.01)
  }
  expect_error(aweml(data["karno"], data$outcome), "censored times.*nsgp")
  for (fitter in list(nsgp, aweml)) {
    other <- structure(cbind(data$time, data$status), class = "Hist")
    expect_error(fitter(data["karno"], other), "class <Hist>")
  }
})

test_that("a term of another package sees a column's labels", {
  skip_if_not_installed("haven")
  data <- typed_table("labelled")
  fit <- quick_nsgp(y ~ haven::as_factor(a_labelled), data)
  expect_equal(predict(fit, data), ave(data$y, as.double(data$a_labelled)), tolerance = 0.05)
  expect_equal(as.function(fit)(data), predict(fit, data))
})
