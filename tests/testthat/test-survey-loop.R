learn_planted_phi <- function(truth, respondents, ...) {
  answers <- survey_simulate(thousand_questions(), respondents, truth)
  fit_phi(answers, min_answers = respondents / 20, ...)
}

test_that("simulated answers have the planted phi as their mean score", {
  withr::local_seed(1)
  questions <- saved_questions()
  answers <- survey_simulate(questions, 2000, phi_terms(40, 0, 0, 0, 0))
  expect_equal(mean(answers$correct * (answers$confidence - 1) / 3), 0.4, tolerance = 0.03)
  asked <- match(paste(answers$id, answers$kind), paste(questions$id, questions$kind))
  expect_equal(answers$correct, answers$answer == questions$solution[asked])
})

test_that("simulated respondents give their planted phi back", {
  skip_on_cran()
  withr::local_seed(1)
  truth <- phi_terms(95, -0.5, -1, -8, -6)
  error <- coef(learn_planted_phi(truth, 20000)) - truth
  expect_true(all(abs(error) < phi_terms(1.5, 0.3, 0.5, 0.7, 0.7)))
})

test_that("a level of expertise gets its own model", {
  skip_on_cran()
  withr::local_seed(1)
  level <- function(fluency, slope) {
    answers <- survey_simulate(thousand_questions()[1:200, ], 1000, phi_terms(90, 0, 0, slope, 0))
    answers$respondent <- paste(fluency, answers$respondent)
    answers$fluency <- fluency
    answers
  }
  answers <- rbind(level(1, -20), level(3, -2))
  cost <- function(fluency) {
    model <- fit_phi(answers, "sgd", expertise = list(fluency = fluency))
    -diff(predict(model, c("x * 2", "x^2")))
  }
  expect_gt(cost(1), 12)
  expect_lt(cost(3), 5)
})

test_that("the search avoids what the respondents found hard", {
  skip_on_cran()
  withr::local_seed(1)
  dread_functions <- learn_planted_phi(phi_terms(95, -0.1, -0.1, -15, -5), 4000)
  dread_length <- learn_planted_phi(phi_terms(95, -2, -2, 0, 0), 4000)
  data <- data.frame(a = runif(100, 0.2, 2), b = runif(100, 0.2, 2))
  data$y <- sin(data$a) + log(data$b)
  # The easiest formula, by each model, that explains 99% of the variance.
  easiest <- function(model) {
    control <- nsgp_control(population = 200, generations = 40)
    members <- front(nsgp(y ~ ., data, objective = model, validation = 0, control = control))
    expect_equal(members$phi, predict(model, members$core))
    members[members$train_mse < 0.01 * var(data$y), ][1, ]
  }
  without_functions <- easiest(dread_functions)
  without_length <- easiest(dread_length)
  expect_equal(without_functions$n_nonarith, 0)
  expect_gt(without_length$n_nonarith, 0)
  expect_lt(without_length$size, without_functions$size)
})

test_that("the search refuses a fitted model that would reward growth", {
  skip_on_cran()
  withr::local_seed(1)
  model <- learn_planted_phi(phi_terms(30, 2, 0, 0, 0), 1000, solver = "sgd")
  expect_error(nsgp(mpg ~ wt, mtcars, objective = model), "reward growth")
})
