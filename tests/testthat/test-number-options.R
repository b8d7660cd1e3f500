odd_options <- list(list(OutDec = ","), list(scipen = -9), list(scipen = 100))

expect_unaffected <- function(code) {
  code <- rlang::enquo(code)
  run <- function() withr::with_seed(1, rlang::eval_tidy(code))
  expected <- run()
  for (options in odd_options) {
    found <- withr::with_options(options, run())
    testthat::expect_identical(found, expected, label = names(options))
  }
}

test_that("options for showing numbers change no term and no message", {
  formula <- mpg ~ factor(round(wt / 2, 1)) + factor(gear * 1e5) + log(wt * 0.5)
  expect_unaffected(read_input(formula, mtcars)[c("x", "blueprint")])
  expect_unaffected(tryCatch(nsgp_control(max_time = -0.5), error = conditionMessage))
})

test_that("they change no summary of a survey or an experiment", {
  skip_on_cran()
  experiment <- small_experiment()
  model <- fit_phi(survey_samples()[1:8, ])
  for (shown in list(experiment, summary(experiment), model, summary(model))) {
    expect_unaffected(capture.output(print(shown)))
  }
  expect_unaffected(survey_samples(survey_simulate(saved_questions(), 40)))
})

test_that("they change no printed model and no export", {
  skip_on_cran()
  formulas <- quick_nsgp(Sepal.Length ~ ., iris)
  rules <- aweml(Sepal.Length ~ ., iris, method = "rulebook")
  shown <- list(formulas, summary(formulas), rules, summary(rules), aweml_control(depth = 3))
  for (object in shown) expect_unaffected(capture.output(print(object)))
  skip_if_not_installed("dbplyr")
  for (fit in list(formulas, rules)) {
    expect_unaffected(list(to_sql(fit), body(as.function(fit)), knitr::knit_print(fit)))
  }
})

test_that("they change no plot", {
  skip_on_cran()
  drawn <- function(object) {
    file <- withr::local_tempfile()
    withr::with_pdf(file, print(autoplot(object)), compress = FALSE)
    grep("T[jJ]$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  }
  experiment <- small_experiment(runs = 2)
  objects <- list(
    experiment, summary(experiment), fit_phi(survey_samples()[1:8, ]), aweml(Species ~ ., iris),
    quick_nsgp(mpg ~ wt, mtcars)
  )
  for (object in objects) {
    expect_gt(length(drawn(object)), 5)
    expect_unaffected(drawn(object))
  }
})
