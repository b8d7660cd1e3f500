skip_if_not_installed("parsnip", "1.1.0")
withr::local_options(legible.threads = 1)
# Loading recipes asks for the time zone, which warns on machines that do not know theirs.
withr::local_envvar(TZ = "UTC")

skip_without_tidymodels <- function() {
  lapply(c("dials", "recipes", "rsample", "tune", "workflows"), testthat::skip_if_not_installed)
}

seeded <- function(code) withr::with_seed(1, code)

test_that("symbolic_reg() fits what nsgp() fits", {
  cars <- verbs_cars()
  spec <- symbolic_reg(max_size = 9, generations = 3, population = 30, objective = "size")
  spec <- parsnip::set_engine(spec, "legible", validation = 0, operators = c("+", "*"))
  model <- seeded(parsnip::fit(spec, mpg ~ log(wt) + cyl, cars))
  control <- nsgp_control(30, 3, max_size = 9, operators = c("+", "*"))
  direct <- seeded(nsgp(mpg ~ log(wt) + cyl, cars, "size", 0, control))
  expect_identical(model$fit$control, control)
  expect_identical(tidy(model), tidy(direct))
  expect_identical(predict(model, cars)$.pred, predict(direct))
  expect_identical(predict(model, cars, "raw", list(which = 1)), predict(direct, which = 1))
})

test_that("main arguments apply on top of a control, and bad ones are refused", {
  spec <- parsnip::set_engine(symbolic_reg(generations = 2), "legible", control = nsgp_paper(20))
  expect_identical(parsnip::fit(spec, mpg ~ wt, mtcars)$fit$control, nsgp_paper(20, 2))
  expect_error(parsnip::fit(update(spec, max_size = 1), mpg ~ wt, mtcars), "`max_size` must be")
  expect_error(symbolic_reg("censored regression"), "`mode` must be")
})

test_that("symbolic_reg() takes a family, and gives intervals", {
  spec <- symbolic_reg(generations = 3, population = 30)
  spec <- parsnip::set_engine(spec, "legible", family = Gamma("log"))
  model <- seeded(parsnip::fit(spec, mpg ~ wt, mtcars))
  expect_identical(model$fit$family, new_family("Gamma", "log"))
  for (type in c("confidence", "prediction")) {
    given <- predict(model, mtcars, paste0(substr(type, 1, 4), "_int"), level = 0.8)
    direct <- predict(model$fit, mtcars, interval = type, level = 0.8)
    expect_equal(cbind(lwr = given$.pred_lower, upr = given$.pred_upper), direct[, -1])
  }
})

test_that("symbolic_reg() classifies", {
  cars <- transform(mtcars, am = factor(am, labels = c("auto", "manual")))
  spec <- symbolic_reg("classification", max_size = 3, generations = 3, population = 30)
  model <- seeded(parsnip::fit(spec, am ~ wt, cars))
  expect_identical(predict(model, cars)$.pred_class, predict(model$fit, type = "class"))
  expect_equal(predict(model, cars, "prob")$.pred_manual, predict(model$fit))
  band <- predict(model$fit, cars[1, ], interval = "confidence")
  given <- predict(model, cars[1, ], "conf_int")
  expect_equal(c(given$.pred_lower_manual, 1 - given$.pred_lower_auto), band[2:3])
})

test_that("averaged_rules() classifies and regresses as aweml() does, missing values included", {
  spec <- averaged_rules(tree_depth = 2, min_n = 3, num_breaks = 5, max_rules = 7, prior_rows = 4)
  control <- aweml_control(depth = 2, min_rows = 3, nbins = 5, max_rules = 7, kappa = 4)
  model <- parsnip::fit(parsnip::set_mode(spec, "classification"), Species ~ ., iris)
  direct <- aweml(Species ~ ., iris, control = control)
  expect_identical(predict(model, iris)$.pred_class, predict(direct))
  probabilities <- predict(model, iris[71, ], type = "prob")
  expect_named(probabilities, paste0(".pred_", levels(iris$Species)))
  expect_equal(unname(unlist(probabilities)), unname(predict(direct, type = "prob")[71, ]))

  air <- airquality[!is.na(airquality$Ozone), ]
  model <- parsnip::fit_xy(parsnip::set_mode(spec, "regression"), air[-1], air$Ozone)
  expect_equal(predict(model, air)$.pred, predict(aweml(Ozone ~ ., air, control = control)))
})

test_that("case weights reach both fitters", {
  skip_if_not_installed("hardhat")
  counts <- rep(0:3, 8)
  formulas <- symbolic_reg(generations = 2, population = 20)
  for (weights in list(hardhat::frequency_weights(counts), hardhat::importance_weights(counts))) {
    is_count <- hardhat::is_frequency_weights(weights)
    given <- if (is_count) weights else counts
    direct <- seeded(nsgp(mpg ~ wt, mtcars, control = nsgp_control(20, 2), weights = given))
    models <- list(
      seeded(parsnip::fit(formulas, mpg ~ wt, mtcars, case_weights = weights)),
      seeded(parsnip::fit_xy(formulas, mtcars["wt"], mtcars$mpg, case_weights = weights))
    )
    for (model in models) {
      expect_identical(front(model$fit), front(direct))
      expect_identical(isTRUE(model$fit$split$frequency), is_count)
    }
    model <- parsnip::fit(averaged_rules("regression"), mpg ~ wt, mtcars, case_weights = weights)
    expect_equal(
      predict(model, mtcars)$.pred, predict(aweml(mpg ~ wt, mtcars, weights = given), mtcars)
    )
  }
})

test_that("predictions are tibbles, with a column for each level, used or not", {
  two <- iris[51:150, ]
  formulas <- symbolic_reg("classification", generations = 2, population = 20)
  for (spec in list(averaged_rules("classification"), formulas)) {
    for (model in list(
      seeded(parsnip::fit(spec, Species ~ ., two)),
      seeded(parsnip::fit_xy(spec, two[1:4], two[[5]]))
    )) {
      prob <- predict(model, two, "prob")
      expect_named(prob, paste0(".pred_", levels(two$Species)))
      expect_lt(max(prob$.pred_setosa), 0.01)
      expect_equal(rowSums(prob), rep(1, 100))
      expect_equal(levels(predict(model, two)$.pred_class), levels(two$Species))
    }
  }
  bands <- predict(model, two, "conf_int")
  expect_s3_class(bands, "tbl_df")
  expect_length(bands, 6)
  expect_true(all(bands$.pred_lower_virginica <= prob$.pred_virginica))
  for (spec in list(averaged_rules("regression"), parsnip::set_mode(formulas, "regression"))) {
    model <- seeded(parsnip::fit(spec, mpg ~ wt, mtcars))
    expect_s3_class(predict(model, mtcars, "pred_int"), "tbl_df")
  }
})

test_that("a predictor called weights stays a predictor", {
  skip_if_not_installed("hardhat")
  data <- data.frame(mpg = mtcars$mpg, weights = mtcars$wt)
  counts <- rep(0:3, 8)
  given <- hardhat::frequency_weights(counts)
  rules <- parsnip::fit(averaged_rules("regression"), mpg ~ ., data, case_weights = given)
  expect_equal(predict(rules, data)$.pred, predict(aweml(mpg ~ ., data, weights = given), data))
  spec <- symbolic_reg(generations = 2, population = 20)
  formulas <- seeded(parsnip::fit(spec, mpg ~ ., data, case_weights = given))
  direct <- seeded(nsgp(mpg ~ ., data, control = nsgp_control(20, 2), weights = given))
  expect_identical(front(formulas$fit), front(direct))
})

test_that("validation rows are raw rows, with the outcome under its own name", {
  skip_without_tidymodels()
  law <- law_data(2 + 3 * log(a), n = 40)[c("a", "y")]
  spec <- symbolic_reg(generations = 2, population = 30)
  spec <- parsnip::set_engine(spec, "legible", validation = law[31:40, ])
  recipe <- recipes::step_log(recipes::recipe(y ~ a, law), a)
  flow <- seeded(parsnip::fit(workflows::workflow(recipe, spec), law[1:30, ]))
  expect_lt(chosen_member(workflows::extract_fit_engine(flow))$validation_mse, 1e-12)

  bare <- seeded(parsnip::fit_xy(spec, law[1:30, "a", drop = FALSE], law$y[1:30]))$fit
  missed <- predict(bare, law[31:40, ]) - law$y[31:40]
  expect_equal(chosen_member(bare)$validation_mse, mean(missed^2), tolerance = 1e-5)
  unclear <- parsnip::set_engine(spec, "legible", validation = cbind(law, other = 1))
  expect_error(parsnip::fit_xy(unclear, law["a"], law$y), "one more column")
})

test_that("a workflow explains and learns raw rows through its recipe", {
  skip_without_tidymodels()
  cars <- mtcars[c("mpg", "wt", "hp")]
  logged <- transform(cars, hp = log(hp))
  recipe <- recipes::step_log(recipes::recipe(mpg ~ ., cars), hp)
  spec <- averaged_rules("regression")
  flow <- seeded(parsnip::fit(workflows::workflow(recipe, spec), cars[1:24, ]))
  direct <- seeded(aweml(mpg ~ ., logged[1:24, ]))
  expect_equal(explain(flow, cars[25:26, ])$rule, explain(direct, logged[25:26, ])$rule)

  expected <- predict(learn(direct, logged[25:32, ]), logged)
  expect_equal(predict(learn(flow, cars[25:32, ]), cars)$.pred, expected)
  bare <- seeded(parsnip::fit_xy(spec, logged[1:24, -1], logged$mpg[1:24]))
  expect_equal(predict(learn(bare, logged[25:32, ]), logged)$.pred, expected)
  expect_equal(explain(bare, logged[25:26, ])$rule, explain(direct, logged[25:26, ])$rule)
  expect_error(learn(bare, cbind(logged, other = 1)), "one more column")
})

test_that("Ctrl-C stops resampling, and no score is reported", {
  skip_without_tidymodels()
  result <- after_ctrl_c(
    {
      spec <- legible::symbolic_reg(generations = 1e7)
      spec <- parsnip::set_engine(spec, "legible", patience = Inf, settle = FALSE, max_time = 15)
      flow <- workflows::workflow(mpg ~ ., spec)
      folds <- rsample::vfold_cv(datasets::mtcars, 2)
      loadNamespace("tune")
    },
    nrow(tune::collect_metrics(tune::fit_resamples(flow, folds)))
  )
  expect_equal(result, "stopped")
})

test_that("specifications update, print and name their package", {
  spec <- update(symbolic_reg(max_size = 9), list(generations = 4), population = 20)
  expect_equal(lapply(spec$args[1:3], rlang::eval_tidy), list(9, 4, 20), ignore_attr = TRUE)
  fresh <- update(averaged_rules(min_n = 3), tree_depth = 2, fresh = TRUE)
  expect_null(rlang::eval_tidy(fresh$args$min_n))
  expect_output(print(parsnip::translate(spec)), "legible::nsgp_control")
  expect_true("legible" %in% generics::required_pkgs(spec))
})

test_that("a workflow with a recipe resamples and tunes formulas", {
  skip_on_cran()
  skip_without_tidymodels()
  withr::local_seed(1)
  law <- data.frame(x = runif(60, 1, 3), kind = gl(2, 30), count = rep(1:2, 30))
  law$y <- 2 + 3 * log(law$x)
  law$count <- hardhat::frequency_weights(law$count)
  recipe <- recipes::step_log(recipes::recipe(y ~ ., law), x)
  spec <- symbolic_reg(max_size = tune::tune(), generations = 2, population = 30)
  flow <- workflows::add_case_weights(workflows::workflow(recipe, spec), count)
  folds <- rsample::vfold_cv(law, 2)

  tuned <- tune::tune_grid(flow, folds, grid = 2)
  best <- tune::select_best(tuned, metric = "rmse")
  final <- tune::finalize_workflow(flow, best)
  metrics <- tune::collect_metrics(tune::fit_resamples(final, folds))
  expect_lt(metrics$mean[metrics$.metric == "rmse"], 1e-6)
  fit <- workflows::extract_fit_engine(parsnip::fit(final, law))
  expect_equal(fit$control$max_size, best$max_size)
  expect_equal(coef(fit), c(`(Intercept)` = 2, x = 3))
})

test_that("a workflow with a recipe resamples and tunes rules", {
  skip_on_cran()
  skip_without_tidymodels()
  withr::local_seed(1)
  recipe <- recipes::step_normalize(recipes::recipe(Species ~ ., iris), Sepal.Width)
  spec <- averaged_rules("classification", tree_depth = tune::tune(), prior_rows = tune::tune())
  flow <- workflows::workflow(recipe, spec)
  folds <- rsample::vfold_cv(iris, 2, strata = Species)
  best <- tune::select_best(tune::tune_grid(flow, folds, grid = 2), metric = "roc_auc")
  metrics <- tune::collect_metrics(tune::fit_resamples(tune::finalize_workflow(flow, best), folds))
  expect_gt(metrics$mean[metrics$.metric == "accuracy"], 0.85)
})

test_that("every main argument has a range that its fitter accepts", {
  skip_without_tidymodels()
  for (model in names(parsnip_models)) {
    arguments <- parsnip_models[[model]]$arguments
    spec <- do.call(model, c("regression", lapply(arguments, function(one) quote(tune::tune()))))
    ranges <- tune::extract_parameter_set_dials(spec)
    expect_identical(ranges$id, names(arguments))
    ends <- dials::grid_regular(ranges, levels = 2)
    for (row in c(1, nrow(ends))) {
      fitter <- parsnip::translate(update(spec, ends[row, ]))$method$fit
      control <- rlang::eval_tidy(fitter$args$control)
      expect_s3_class(control, paste0(fitter$args$fitter, "_control"))
    }
  }
  expect_equal(range(ends$tree_depth), c(2, 8))
})

test_that("the models are registered whichever package loads first, and parsnip is left unloaded", {
  skip_if_not_installed("callr")
  skip_on_cran()
  load_in_order <- function(packages) {
    loadNamespace(packages[1])
    both_loaded <- isNamespaceLoaded(packages[2])
    loadNamespace(packages[2])
    engines <- parsnip::show_engines("symbolic_reg")
    list(both_loaded, sort(paste(engines$engine, engines$mode)))
  }
  engines <- c("legible classification", "legible regression")
  for (packages in list(c("legible", "parsnip"), c("parsnip", "legible"))) {
    expect_identical(callr::r(load_in_order, list(packages)), list(FALSE, engines))
  }
})
