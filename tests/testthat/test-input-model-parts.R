test_that("offsets add up as in model.offset(), and rows without one are dropped", {
  formula <- Temp ~ Wind + offset(log(Ozone)) + offset(Day)
  expect_message(input <- read_input(formula, airquality, model_parts = TRUE), "37 rows")
  expected <- stats::model.offset(stats::model.frame(formula, airquality))
  expect_equal(input$offset, expected)
  expect_named(input$x, "Wind")
  expect_equal(read_offset(input$blueprint, input$data), expected)
  expect_error(read_offset(input$blueprint, airquality["Day"]), "Ozone")
  expect_error(read_input(Petal.Width ~ offset(Species), iris, model_parts = TRUE), "numeric")

  plain <- read_input(mpg ~ wt, mtcars, model_parts = TRUE)
  expect_null(c(plain$offset, plain$trials, read_offset(plain$blueprint, mtcars)))
  expect_identical(plain$blueprint$offsets, list())
})

test_that("successes and failures give shares and trials, however they are passed", {
  skip_on_cran()
  data <- data.frame(x = 1:4, won = c(1L, 0L, 3L, 2L), lost = c(3L, 0L, 1L, 0L))
  paired <- data["x"]
  paired$both <- cbind(data$won, data$lost)
  forms <- list(
    list(cbind(won, lost) ~ ., data), list(both ~ x, paired), list(data["x"], paired$both),
    list(data["x"], data[-1])
  )
  for (form in forms) {
    expect_message(input <- read_input(form[[1]], form[[2]], model_parts = TRUE), "no trials")
    expect_equal(input[c("y", "trials", "rows")], list(
      y = c(0.25, 0.75, 1), trials = c(4, 4, 2), rows = c(1, 3, 4)
    ))
    expect_equal(read_outcome(input$blueprint$outcome, input$data), input$y)
    expect_equal(read_trials(input$blueprint$outcome, input$data), input$trials)
  }
  expect_error(read_input(cbind(won, lost - 1) ~ x, data, model_parts = TRUE), "negative")
  expect_error(read_input(cbind(won, lost, x) ~ x, data, model_parts = TRUE), "two columns")
  expect_error(aweml(cbind(won, lost) ~ x, data), "matrix")
})
