test_that("a model saved in format 1 still works", {
  model <- saved_phi_model()
  stored <- phi_terms(77.3759, -0.241583, -0.599477, -2.76437, -3.22458)
  expect_equal(coef(model), stored, tolerance = 1e-4)
  expect_equal(predict(model, "sin(x + 1)"), sum(coef(model) * c(1, 4, 2, 1, 1)))
  expect_equal(dim(confint(model, resamples = 20)), c(5, 2))
})

test_that("predictions agree for text, calls, features and phi_score()", {
  model <- saved_phi_model()
  formulas <- c("a", "a * exp(b^2)")
  expected <- as.vector(rbind(c(1, 1, 0, 0, 0), c(1, 6, 3, 2, 2)) %*% coef(model))
  expect_equal(predict(model, formulas), expected)
  expect_equal(predict(model, quote(a * exp(b^2))), expected[2])
  expect_equal(predict(model, formula_features(formulas)[4:1]), expected)
  expect_equal(unname(phi_score(formulas, model)), expected)
  expect_equal(predict(model, model$samples[0, ]), numeric())
  expect_equal(fitted(model) + residuals(model), 100 * model$samples$phi)
  expect_error(predict(model, data.frame(size = 1)), "n_ops")
  expect_error(predict(model, new_data = "a"), class = "rlib_error_dots_nonempty")
})

test_that("tidy(), glance() and augment() agree with one another", {
  model <- saved_phi_model()
  terms <- tidy(model)
  expect_equal(stats::setNames(terms$estimate, terms$term), coef(model))
  expect_true(all(terms$fold_min <= terms$estimate & terms$estimate <= terms$fold_max))
  rows <- augment(model)
  error <- round(rows$phi) - rows$.held_out
  null_model <- lm(round(phi) ~ 1, rows, weights = weight)
  measures <- glance(model)
  expect_equal(measures$r_squared_held_out, 1 - sum(rows$weight * error^2) / deviance(null_model))
  expect_equal(measures$mae_held_out, sum(rows$weight * abs(error)) / sum(rows$weight))
  expect_equal(measures$nobs, nobs(model))
})

test_that("print() and summary() show the equation and both kinds of R2", {
  model <- saved_phi_model()
  expect_output(print(model), sprintf("phi = %.1f - %.2f size", coef(model)[1], -coef(model)[2]))
  expect_output(print(summary(model)), "usual definition.*paper's definition.*150 respondents")
  model$coefficients[["size"]] <- 1
  expect_output(print(model), "rises with size")
})

test_that("intervals resample whole respondents", {
  skip_on_cran()
  withr::local_seed(1)
  answers <- survey_simulate(thousand_questions()[1:80, ], 300)
  width <- function(answers) {
    limits <- confint(fit_phi(answers, "sgd", min_answers = 1), "(Intercept)", resamples = 100)
    limits[, 2] - limits[, 1]
  }
  # Nine copies of each answer add nothing if they are one person's, but do if they are nine's.
  copies <- answers[rep(seq_len(nrow(answers)), 9), ]
  strangers <- transform(copies, respondent = paste(respondent, rep(1:9, each = nrow(answers))))
  expect_lt(abs(log(width(copies) / width(answers))), log(1.5))
  expect_lt(width(strangers), width(answers) / 1.8)
})

test_that("intervals follow their arguments, and need the answers behind the labels", {
  model <- saved_phi_model()
  limits <- withr::with_seed(1, confint(model, 2:3, level = 0.8, resamples = 20))
  expect_equal(dimnames(limits), list(c("size", "n_ops"), c("10 %", "90 %")))
  terms <- withr::with_seed(1, tidy(model, conf.int = TRUE, conf.level = 0.8, resamples = 20))
  expect_equal(terms$conf.high[2:3], unname(limits[, 2]))
  expect_error(confint(model, "depth"), "parm")
  expect_error(confint(model, level = 95), "level")
  expect_error(confint(fit_phi(survey_samples()[1:8, ], "sgd")), "raw answers")
  edited <- survey_samples(withr::with_seed(1, survey_simulate(saved_questions())))
  edited$phi <- rev(edited$phi)
  expect_error(confint(fit_phi(edited, "sgd")), "raw answers")
})

test_that("each plot draws the model's own numbers", {
  skip_on_cran()
  model <- saved_phi_model()
  layer <- function(type, index) ggplot2::layer_data(autoplot(model, type), index)
  medians <- vapply(model$folds[survey_features], median, 1)
  expect_equal(sort(layer("coefficients", 2)$xmiddle), sort(unname(medians)))
  expect_equal(sum(layer("labels", 1)$count), nobs(model))
  expect_equal(layer("labels", 2)$y, model$samples$weight)
  expect_equal(sum(layer("expertise", 2)$label), 4 * 150)
  expect_equal(layer("held_out", 2)$x, augment(model)$.held_out)
  withr::local_pdf(NULL)
  expect_s3_class(expect_invisible(plot(model, type = "labels")), "ggplot")
  model$expertise <- NULL
  expect_error(plot(model, "expertise"), "no counts of expertise")
})

test_that("a damaged or newer model gives a clear error", {
  skip_on_cran()
  model <- saved_phi_model()
  for (field in names(model)) {
    for (value in list("x", NA, list(), -1, sum, data.frame(a = 1))) {
      damaged <- replace(model, field, list(value))
      expect_error(coef(damaged), class = "legible_error_damaged")
    }
  }
  model$folds <- model$folds[-1, ]
  for (use in list(print, summary, predict, tidy, glance, augment, autoplot, confint, nobs)) {
    expect_error(use(model), class = "legible_error_damaged")
  }
  model$format_version <- 2L
  expect_error(phi_score("x", model), class = "legible_error_newer_format")
})

test_that("a model is plain data", {
  model <- fit_phi(withr::with_seed(1, survey_simulate(saved_questions())), "sgd")
  refuse <- function(environment) stop("The model holds an environment.")
  expect_identical(unserialize(serialize(model, NULL, refhook = refuse)), model)
})
