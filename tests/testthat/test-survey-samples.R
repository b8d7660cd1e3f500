reference_table <- function(name) read.csv(skip_without_outside_data(file.path("reference", name)))

published_answers <- function() {
  skip_without_outside_data(c("results_335.csv", "sim1000-copy"))
  survey_answers()
}

few_answers <- function() {
  data.frame(
    respondent = c("p", "p", "q", "q", "r", "r"), fluency = c(1, 1, 3, 3, 3, 3),
    id = c(1, 2, 1, 3, 1, 2), formula = c("a + b", "sin(a)", "a + b", "a * 2", "a + b", "sin(a)"),
    correct = c(TRUE, TRUE, FALSE, TRUE, TRUE, FALSE), confidence = c(4, 2, 4, 3, 1, 3)
  )
}

test_that("the published survey has 334 respondents and 2672 answers", {
  answers <- published_answers()
  expect_equal(nrow(answers), 2672)
  expect_equal(as.vector(table(answers$respondent)), rep(8, 334))
  expect_equal(sum(answers$kind == "property"), 2672 / 2)
  expect_false(anyNA(answers))
  counts <- c(26, 52, 256, 22, 16, 55, 241, 59, 173, 102, 20, 155, 159)
  expect_equal(attr(survey_samples(answers), "expertise")$respondents, counts)
  expect_equal(attr(survey_samples(), "expertise")$respondents, counts)
})

test_that("the authors' counts give their 73 samples and weights", {
  answers <- published_answers()
  features <- reference_table("survey_features.csv")
  reference <- reference_table("survey_samples.csv")
  by_text <- survey_samples(answers, features)
  by_id <- survey_samples(answers, features[rev(seq_len(1000)), names(features) != "expr"])
  for (samples in list(by_text, by_id, survey_samples(features = "paper"))) {
    expect_equal(nrow(samples), 73)
    expect_lt(max(abs(samples[names(reference)] - reference)), 1e-6)
  }
})

test_that("tree counts give 75 samples, which are the stored ones", {
  samples <- survey_samples(published_answers())
  expect_equal(nrow(samples), 75)
  expect_equal(survey_samples(), samples, ignore_attr = "scores")
})

test_that("a label is the mean of right times confidence, not the product of the means", {
  samples <- survey_samples(few_answers(), min_answers = 1)
  expect_equal(samples$size, c(2, 3))
  expect_equal(samples$answers, c(2, 4))
  expect_equal(samples$correct, c(1 / 2, 3 / 4))
  expect_equal(samples$confidence, c(2.5, 3))
  expect_equal(samples$phi, c((1 / 3 + 0) / 2, (1 + 0 + 2 / 3 + 0) / 4))
  expect_equal(survey_samples(few_answers(), min_answers = 4)$size, 3)
})

test_that("expertise selects respondents", {
  samples <- survey_samples(few_answers(), expertise = list(fluency = 2:3), min_answers = 1)
  expect_equal(samples$phi, c(0, (0 + 2 / 3 + 0) / 3))
  expect_equal(attr(samples, "expertise")$respondents, c(0, 0, 2))
  expect_error(survey_samples(few_answers(), expertise = list(fluency = 2)), "No respondent")
  expect_error(survey_samples(few_answers(), expertise = list(fluency = 4)), "from 1 to 3")
  expect_error(survey_samples(few_answers(), expertise = list(age = 1)), "frequency")
  expect_error(survey_samples(few_answers(), expertise = list(experience = 1)), "lacks column")
})

test_that("both kinds of weight match a hand calculation", {
  phi <- c(0.26, 0.34, 0.36, 0.37, 0.38, 0.99)
  expect_equal(published_weights(phi), 1 - c(2, 3, 3, 3, 3, 1) / 6)
  expect_equal(inverse_weights(phi), c(1, 1, 2 / 3, 2 / 3, 2 / 3, 2))
  expect_equal(published_weights(c(0.66, 0.67, 0.1)), c(1, 1, 1))
})

test_that("every label has a positive weight of both kinds", {
  withr::local_seed(1)
  weights <- replicate(200, simplify = FALSE, {
    phi <- sample(0:100, sample(8, 1), replace = TRUE) / 100
    c(published_weights(phi), inverse_weights(phi))
  })
  expect_true(all(is.finite(unlist(weights)) & unlist(weights) > 0))
})

test_that("bad answers and features are named", {
  answers <- few_answers()
  features <- data.frame(id = 1:3, size = 1:3, n_ops = 0, n_nonarith = 0, n_nested = 0)
  expect_error(survey_samples(answers), "largest has 4")
  expect_error(survey_samples(answers[0, ]), "no rows")
  expect_error(survey_samples(answers[-4]), "formula")
  expect_error(survey_samples(transform(answers, confidence = 5)), "confidence")
  expect_error(survey_samples(transform(answers, correct = "a")), "correct")
  expect_error(survey_samples(transform(answers, correct = NA)), "correct")
  expect_error(survey_samples(answers, features[-3, ]), "no row whose id is 3")
  expect_error(survey_samples(answers, features[-1]), "share a column")
  expect_error(survey_samples(answers, transform(features, id = 1)), "conflicting")
  expect_error(survey_samples(answers, transform(features, size = -1)), "size")
  expect_error(survey_samples(answers, cbind(features, expr = letters[1:3])), "no row whose expr")
  expect_error(survey_samples(expertise = list(fluency = 3)), "cannot be regrouped")
  expect_error(survey_samples(features = "tree"), class = "legible_error_argument")
})
