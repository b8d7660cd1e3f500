test_that("the function takes vectors, a data frame, a list or a named vector", {
  cars <- verbs_cars()
  fit <- fit_with_front(verbs_formulas)
  mileage <- as.function(fit)
  expect_named(formals(mileage), c("wt", "hp", "cyl", "am", "..."))
  expect_equal(mileage(wt = 2, hp = c(96, 120), cyl = "4", am = TRUE), c(26.65, 25.65))
  expect_identical(mileage(rev(cars)), predict(fit, cars))
  expect_identical(mileage(as.list(cars)), predict(fit, cars))
  expect_identical(do.call(mileage, cars), predict(fit, cars))
  expect_identical(as.function(fit, 2)(cars), 37.3 - 5.3 * cars$wt)
  expect_equal(as.function(fit_with_front("hp / wt"))(c(hp = 6, wt = 2)), 3)
})

test_that("a missing column is named, and an unseen level gives NA", {
  mileage <- as.function(fit_with_front(verbs_formulas))
  expect_error(mileage(verbs_cars()[c("hp", "cyl", "am")]), "wt")
  expect_error(mileage(wt = 2, cyl = "4", am = TRUE), "hp")
  expect_identical(mileage(2, 100, "5", TRUE), NA_real_)
})

test_that("a constant gives one value for each row", {
  constant <- as.function(fit_with_front(verbs_formulas), which = 1)
  expect_identical(constant(mtcars), rep(20, 32))
  expect_identical(constant(wt = 1:3, hp = 1), rep(20, 3))
  expect_identical(constant(mtcars[0, ]), numeric())
})

test_that("integer columns do not overflow", {
  product <- as.function(fit_with_front("wt * hp"))
  expect_identical(product(100000L, 100000L), 1e10)
})

test_that("odd names survive, also through the function's text", {
  odd <- odd_names_fit()
  net <- as.function(odd$fit)
  expect_identical(net(odd$data), predict(odd$fit))
  expect_identical(do.call(net, odd$data), predict(odd$fit))
  expect_identical(eval(parse(text = deparse(net)), baseenv())(odd$data), predict(odd$fit))
})

test_that("it runs in a session with nothing but base R", {
  skip_if_not_installed("callr")
  fits <- list(paper_style_fit(), fit_with_front("9 + 3 * plogis(wt)", mpg ~ plogis(wt)))
  functions <- lapply(fits, as.function)
  expect_identical(environment(functions[[1]]), baseenv())
  result <- callr::r(
    function(functions, data) list(lapply(functions, function(f) f(data)), loadedNamespaces()),
    list(functions, mtcars),
    env = c(R_DEFAULT_PACKAGES = "NULL")
  )
  expect_identical(result[[1]], lapply(fits, predict))
  expect_false("legible" %in% result[[2]])
})

test_that("every formula of real searches gives its predictions, and so do its coefficients", {
  skip_on_cran()
  withr::local_seed(1)
  cars <- verbs_cars()
  for (control in list(nsgp_control(60, 10), nsgp_paper(60, 10))) {
    fit <- nsgp(mpg ~ log(wt) + I(hp + 1) + cyl + am, cars, "size", 0, control, threads = 1)
    for (row in seq_len(nrow(front(fit)))) {
      expect_identical(as.function(fit, row)(cars), predict(fit, which = row))
      coefficients <- coef(fit, row)
      terms <- lapply(sub("(Intercept)", "1", names(coefficients), fixed = TRUE), function(code) {
        rep_len(eval(str2lang(code), cars), 32)
      })
      expect_equal(drop(do.call(cbind, terms) %*% coefficients), predict(fit, which = row))
    }
  }
})

test_that("coef() names the terms and signs their coefficients", {
  expect_identical(
    coef(fit_with_front(verbs_formulas)),
    c(`(Intercept)` = 27, wt = -3.3, `1/hp` = 480, `(cyl == "4")` = 1.5, am = -0.25)
  )
  expect_identical(coef(fit_with_front("-wt * (hp + 0.306)")), c(`wt * (hp + 0.306)` = -1))
  expect_error(coef(fit_with_front(verbs_formulas), 1:2), "one row number")
})

test_that("the function refuses what predict() refuses, and reads the rest as it does", {
  skip_on_cran()
  skip_without_column_packages()
  kinds <- c("double", "date", "labelled", "logical", "text")
  data <- typed_table(kinds)
  model <- y ~ a_double + a_date + a_labelled + a_logical + a_text
  text <- paste(
    "2 * a_double + 3 * as.numeric(a_date - as.Date('2021-01-01')) + 4 * a_logical +",
    "5 * (haven::as_factor(a_labelled) == 'often') + 6 * (a_text == 'a \"b\"')"
  )
  # A function reads only the columns that its rules use, so each must have a clear effect.
  rulebook <- aweml(model, typed_table(kinds, 2000), "rulebook")
  fits <- list(fit_with_front(text, model, data), rulebook)
  wrong <- list(
    a_double = "95", a_double = Inf, a_date = as.POSIXct("2021-05-01", "UTC"), a_logical = 1,
    a_text = 2, a_double = factor(1)
  )
  recoded <- data
  recoded$a_labelled <- haven::labelled(
    2 - as.double(data$a_labelled), c(never = 2, "parfois \u00e9" = 1, often = 0)
  )
  for (fit in fits) {
    for (k in seq_along(wrong)) {
      new <- replace(data, names(wrong)[k], wrong[k])
      expect_error(predict(fit, new), names(wrong)[k])
      expect_error(as.function(fit)(new), names(wrong)[k])
    }
    expect_equal(as.function(fit)(recoded), predict(fit, data))
  }
  computed <- fit_with_front("1 + 2 * (hp > 100)", mpg ~ I(hp > 100))
  expect_error(predict(computed, data.frame(hp = "95")), "hp")
  expect_error(as.function(computed)(hp = "95"), "hp")
})

test_that("one predictor is found by name in a named vector", {
  line <- as.function(fit_with_front("1 + 2 * speed", dist ~ speed, cars))
  expect_identical(line(c(dist = 2, speed = 4)), 9)
  expect_identical(line(c(first = 2, second = 4)), c(5, 9))
})
