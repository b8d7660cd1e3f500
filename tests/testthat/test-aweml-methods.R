flowers <- aweml(Species ~ ., iris, control = aweml_graph())
cars <- aweml(mpg ~ wt + hp + factor(cyl), mtcars, control = aweml_graph())

test_that("fitted values, residuals and augment() agree with predict()", {
  expect_identical(fitted(cars), predict(cars, mtcars))
  expect_equal(residuals(cars), mtcars$mpg - fitted(cars))
  prob <- predict(flowers, iris, "prob")
  expect_equal(residuals(flowers), 1 - prob[cbind(1:150, iris$Species)])
  expect_equal(augment(cars, mtcars), cbind(
    mtcars,
    .fitted = fitted(cars), .sd = predict(cars, mtcars, "sd"), .resid = residuals(cars)
  ))
  expect_named(augment(cars, newdata = mtcars[-1]), c(names(mtcars)[-1], ".fitted", ".sd"))
  expect_equal(augment(flowers)$.prob_setosa, prob[, "setosa"])
  expect_identical(augment(flowers)$.fitted, fitted(flowers))
})

test_that("glance() and tidy() give plain data frames", {
  both <- rbind(glance(flowers), glance(cars))
  expect_equal(both$nobs, c(150, 32))
  expect_equal(both$classes, c(3, NA))
  expect_identical(class(tidy(cars)), "data.frame")
  expect_equal(tidy(cars)$weight, rule_table(cars)$weight)
  expect_equal(sum(tidy(flowers, by = "feature")$weight), 1)
})

test_that("the worked case prints as the slides' tables", {
  local_reproducible_output(width = 80)
  case <- aweml_worked_case()
  fit <- aweml(class ~ x1 + x2, case, control = aweml_control(graphs = 1))
  expect_equal(capture.output(explain(fit, case[1, ]))[1:4], c(
    "Row 1: P(1) = 0.946",
    " weight cumul. value 0 1  rule",
    "  79.7%  79.7% 1.000 0 4  x1 <= 0.5 & x2 <= 0.5",
    "   7.9%  87.5% 0.583 5 7  (baseline)"
  ))
  expect_output(print(explain(fit, case[1, ], by = "feature")), "[+]0.182 0.765  x1 = 0")
  expect_output(print(explain(fit, case)), "9 more rows")
  expect_output(print(summary(fit)), "12 rows and 2 features.*Features by.*Rules by")
  expect_output(print(aweml_control(depth = 2)), "depth +2")
})

test_that("a table with columns removed prints as a data frame", {
  expect_output(print(explain(cars, mtcars[1, ])[c("rule", "weight")]), "rule +weight")
  expect_output(print(rule_table(cars)[c("rule", "n")]), "rule +n")
})

test_that("plots show the figures of their tables", {
  skip_on_cran()
  why <- explain(flowers, iris[c(1, 71), ], top = 4)
  expect_equal(ggplot2::layer_data(autoplot(why))$x, why$weight[!is.na(why$n)])
  rules <- rule_table(cars, top = 5)
  expect_equal(ggplot2::layer_data(autoplot(rules))$x, rules$weight[1:5])
  importance <- tidy(cars, by = "feature")$importance
  expect_equal(ggplot2::layer_data(autoplot(cars))$x, importance[1:3])
  expect_equal(ggplot2::layer_data(autoplot(cars, "observed"), 2)$y, mtcars$mpg)
  expect_equal(ggplot2::layer_data(autoplot(cars, "residuals"), 2)$y, residuals(cars))
  expect_equal(sum(ggplot2::layer_data(autoplot(flowers, "observed"), 2)$label), 150)

  withr::local_pdf(NULL)
  expect_s3_class(plot(flowers, type = "rules"), "ggplot")
  expect_s3_class(plot(explain(cars, mtcars[1, ], by = "feature")), "ggplot")
})
