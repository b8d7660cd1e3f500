skip_if_not_installed("parsnip")
skip_if_not_installed("recipes")
skip_if_not_installed("workflows")

cars_recipe <- recipes::recipe(mpg ~ wt + hp, mtcars) |>
  recipes::step_log(hp) |>
  recipes::step_normalize(wt)

fit_flow <- function(model, data = mtcars, preprocessor = cars_recipe) {
  parsnip::fit(workflows::workflow(preprocessor, model), data)
}

rulebook_model <- function(mode = "regression") {
  parsnip::set_engine(averaged_rules(mode, max_rules = 6), "legible", method = "rulebook")
}

test_that("a workflow is explained on raw rows", {
  baked <- recipes::bake(recipes::prep(cars_recipe), mtcars)
  for (model in list(averaged_rules("regression"), rulebook_model())) {
    flow <- fit_flow(model)
    engine <- workflows::extract_fit_engine(flow)
    why <- explain(flow, mtcars[-1], by = "feature")
    expect_equal(as.vector(rowsum(why$contribution, why$row)), predict(flow, mtcars)$.pred)
    expect_output(print(why), "Row 1: mpg = ")
    rules <- rule_table(flow, mtcars[1:9, ])
    expect_equal(rules, rule_table(engine, baked[1:9, ]))
    expect_equal(mean(rule_rows(flow, rules$rule[1], mtcars)$mpg), rules$value[1])
  }
  expect_equal(front(flow), front(engine))
  expect_lte(max(front(flow)$rules), 6)
  expect_error(to_sql(flow), "extract_fit_engine|DBI|dbplyr")
  expect_error(formula_latex(flow), "extract_fit_engine")
})

test_that("a workflow learns and unlearns raw rows", {
  flow <- fit_flow(rulebook_model(), mtcars[1:24, ])
  new <- transform(mtcars[25:32, ], times = 2)
  grown <- learn(flow, new, weights = times)
  why <- explain(grown, mtcars[1, ])
  expect_equal(why$value[why$rule == "(baseline)"], mean(mtcars$mpg[c(1:32, 25:32)]))
  expect_equal(predict(unlearn(grown, new, weights = times), mtcars), predict(flow, mtcars))
})

test_that("a formula's workflow and a parsnip fit take a new class", {
  two <- droplevels(iris[1:100, ])
  fits <- list(
    fit_flow(rulebook_model("classification"), two, Species ~ .),
    parsnip::fit(averaged_rules("classification"), Species ~ ., two)
  )
  for (fit in fits) {
    grown <- learn(fit, iris[101:150, ], y = iris$Species[101:150])
    expect_equal(levels(predict(grown, iris)$.pred_class), levels(iris$Species))
    why <- explain(grown, iris[150, ], class = "virginica")
    expect_equal(why$prediction[1], predict(grown, iris[150, ], "prob")$.pred_virginica)
  }
})

test_that("parsnip gives prediction intervals", {
  fit <- parsnip::fit(averaged_rules("regression"), mpg ~ ., mtcars)
  limits <- predict(fit$fit, mtcars, interval = "prediction", level = 0.8)
  found <- predict(fit, mtcars, "pred_int", level = 0.8)
  expect_equal(cbind(found$.pred_lower, found$.pred_upper), unname(limits[, -1]))
})

test_that("front() reads a workflow of formulas, and the wrong model is named", {
  withr::local_seed(1)
  flow <- fit_flow(symbolic_reg(generations = 10, population = 100))
  expect_equal(front(flow), front(workflows::extract_fit_engine(flow)))
  why <- explain(flow, mtcars)
  expect_equal(as.vector(rowsum(why$contribution, why$row)), predict(flow, mtcars)$.pred)
  expect_equal(reasons(flow, mtcars), reasons(workflows::extract_fit_engine(flow)))
  expect_error(learn(flow, mtcars), "averaged_rules")
  unfitted <- workflows::workflow(cars_recipe, rulebook_model())
  expect_error(explain(unfitted, mtcars), "not been fitted")
})

test_that("a skipped step's outcome is learnt and validated on the training scale", {
  withr::local_seed(1)
  plain <- recipes::recipe(mpg ~ wt + hp, mtcars)
  logged <- plain |>
    recipes::step_filter(hp < 200, skip = TRUE) |>
    recipes::step_log(mpg, skip = TRUE)
  flow <- fit_flow(rulebook_model(), mtcars[1:24, ], logged)
  why <- explain(learn(flow, mtcars[25:32, ]), mtcars[1, ])
  learnt <- mtcars$hp < 200 | seq_len(32) > 24
  expect_equal(why$value[why$rule == "(baseline)"], mean(log(mtcars$mpg[learnt])))
  spec <- symbolic_reg(generations = 2, population = 30)
  spec <- parsnip::set_engine(spec, "legible", validation = mtcars[25:32, ])
  expect_lt(max(front(fit_flow(spec, mtcars[1:24, ], logged))$validation_mse[1]), 1)
  both <- fit_flow(rulebook_model(), preprocessor = recipes::step_log(plain, mpg, hp, skip = TRUE))
  expect_error(learn(both, mtcars), "step_log.*skip = TRUE")
})
