# What both fitters promise about the data that they were given.

fitters <- list(
  nsgp = function(formula, data) suppressMessages(quick_nsgp(formula, data)),
  aweml = function(formula, data) withr::with_seed(1, aweml(formula, data, threads = 1))
)

# For a formula search, the most accurate member, which uses the most columns.
fullest_prediction <- function(fit, data) {
  if (inherits(fit, "nsgp")) predict(fit, data, which = nrow(front(fit))) else predict(fit, data)
}

test_that("a row's prediction is the same alone, reordered, after saving and in the C locale", {
  skip_on_cran()
  skip_without_column_packages()
  kinds <- names(column_makers)
  tables <- withr::with_seed(1, split(c(sample(kinds), sample(kinds)), rep(1:9, each = 3)[1:26]))
  for (seed in seq_along(tables)) {
    data <- typed_table(unique(tables[[seed]]), seed = seed)
    order <- withr::with_seed(seed, sample(nrow(data)))
    for (fitter in fitters) {
      fit <- fitter(y ~ ., data)
      expected <- fullest_prediction(fit, data)
      label <- paste(class(fit)[1], toString(names(data)))
      expect_gt(stats::cor(expected, data$y, use = "complete.obs"), 0.75, label = label)
      alone <- vapply(1:5, function(row) fullest_prediction(fit, data[row, ]), 0)
      expect_identical(alone, expected[1:5], label = label)
      expect_identical(fullest_prediction(fit, rev(data)[order, ]), expected[order], label = label)
      saved <- serialize(fit, NULL)
      expect_identical(fullest_prediction(unserialize(saved), data), expected, label = label)
      in_c <- withr::with_locale(c(LC_CTYPE = "C", LC_COLLATE = "C"), {
        # R itself warns on reading accents in this locale.
        reread <- suppressWarnings(unserialize(saved))
        fullest_prediction(reread, data)
      })
      expect_identical(in_c, expected, label = label)
    }
  }
})

test_that("every kind of column is used, and a formula's text and function work on the raw one", {
  skip_on_cran()
  skip_without_column_packages()
  for (kind in names(column_makers)) {
    data <- typed_table(kind)
    fit <- fitters$nsgp(y ~ ., data)
    expected <- predict(fit, data)
    expect_gt(stats::cor(expected, data$y, use = "complete.obs"), 0.8, label = kind)
    expect_equal(eval(str2lang(chosen_member(fit)$formula), data), expected, label = kind)
    expect_equal(as.function(fit)(data), expected, label = kind)
    expect_no_error(ggplot2::ggplot_build(autoplot(fit, type = "effects")))
  }
})

test_that("accents read as bytes in the C locale match those in UTF-8, either way round", {
  skip_on_cran()
  skip_on_os(c("windows", "mac"))
  data <- typed_table("text")
  bytes <- data
  Encoding(bytes$a_text) <- "unknown"
  for (fitter in fitters) {
    for (formula in c(y ~ a_text, y ~ I(a_text == "\u00e9t\u00e9"))) {
      fit <- fitter(formula, data)
      expected <- fullest_prediction(fit, data)
      expect_gt(length(unique(expected)), 1)
      withr::with_locale(c(LC_CTYPE = "C"), {
        expect_equal(fullest_prediction(fit, bytes), expected)
        expect_equal(fullest_prediction(fitter(formula, data), bytes), expected)
      })
    }
    withr::with_locale(c(LC_CTYPE = "C"), {
      fit <- fitter(y ~ a_text, bytes)
      expect_equal(fullest_prediction(fit, data), fullest_prediction(fit, bytes))
    })
  }
})

test_that("centimetres are converted wherever a fit in metres meets them", {
  skip_if_not_installed("units")
  data <- typed_table("units")
  other <- data
  other$a_units <- units::set_units(data$a_units, "cm/s", mode = "standard")
  formulas <- fitters$nsgp(y ~ ., data)
  expect_equal(predict(formulas, other), predict(formulas, data))
  expect_equal(as.function(formulas)(other), predict(formulas, data))
  rules <- fitters$aweml(y ~ ., data)
  expect_equal(learn(rules, other)$data, learn(rules, data)$data)
  for (fit in list(rules, refit(rules))) expect_equal(predict(fit, other), predict(fit, data))
})

test_that("rules show dates", {
  rules <- rule_table(fitters$aweml(y ~ ., typed_table("date")))$rule
  expect_match(grep("a_date", rules, value = TRUE), "a_date [<>]=? 202[12]-[0-9]{2}-[0-9]{2}")
})

test_that("options(na.action = na.fail) is obeyed", {
  for (action in list("na.fail", na.fail)) {
    withr::local_options(na.action = action)
    for (fitter in fitters) {
      expect_error(fitter(Temp ~ Ozone + Wind, airquality), "missing values in \"Ozone\"")
    }
  }
  expect_named(read_input(Temp ~ Wind, airquality)$x, "Wind")
})
