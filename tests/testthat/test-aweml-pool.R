# The default model: its rules, their conditions and their calibration.

test_that("each rule's figures are those of at least five rows", {
  skip_on_cran()
  for (classes in c(0, 3)) {
    data <- aweml_odd_data(1, classes, n = 200)
    fit <- aweml(y ~ ., data)
    rules <- rule_table(fit, top = Inf)
    expect_gte(min(rules$n), 5)
    expect_false(anyDuplicated(rules$rule) > 0)
    rules <- rules[evenly(seq_len(nrow(rules)), 40), ]
    rows <- lapply(rules$rule, rule_rows, fit = fit)
    expect_equal(rules$n, vapply(rows, nrow, 0))
    means <- vapply(seq_along(rows), function(r) {
      y <- rows[[r]]$y
      mean(if (classes == 0) y else y == rules$class[r])
    }, 0)
    expect_equal(rules$value, means)
  }
})

test_that("no two rules cover nearly the same rows", {
  skip_on_cran()
  fit <- aweml(mpg ~ ., mtcars)
  rules <- setdiff(rule_table(fit, top = Inf)$rule, "(baseline)")
  cover <- vapply(rules, function(rule) {
    rownames(mtcars) %in% rownames(rule_rows(fit, rule, mtcars))
  }, logical(32))
  both <- crossprod(cover)
  overlap <- both / (outer(diag(both), diag(both), `+`) - both)
  expect_lt(max(overlap[upper.tri(overlap)]), 0.95)
})

test_that("the order of columns and rows, and the threads, change nothing", {
  skip_on_cran()
  for (method in c("bayes", "rulebook")) {
    for (classes in c(0, 3)) {
      data <- aweml_odd_data(2, classes, n = 150)
      fit <- aweml(y ~ ., data, method, threads = 1)
      expect_identical(aweml(y ~ ., data, method, threads = 2), fit)
      turned <- aweml(y ~ ., rev(data)[150:1, ], method)
      expect_equal(aweml_values(turned, data), aweml_values(fit, data))
      expect_setequal(
        rule_table(turned, top = Inf)$rule, rule_table(fit, top = Inf)$rule
      )
    }
  }
})

test_that("missingness that informs becomes a condition", {
  withr::local_seed(1)
  data <- data.frame(x = replace(rnorm(200), 1:60, NA), z = rnorm(200))
  data$y <- is.na(data$x)
  fit <- aweml(y ~ ., data)
  expect_equal(explain(fit, data[1, ])$rule[1], "is.na(x)")
  expect_equal(as.logical(predict(fit, data)), data$y)
  data$x <- addNA(cut(data$x, 2))
  expect_equal(as.logical(predict(aweml(y ~ ., data), data)), data$y)
})

test_that("conditions are ranges of levels, sets, counts and round cuts", {
  withr::local_seed(1)
  first_rule <- function(x, y, ...) {
    fit <- aweml(data.frame(x), y, ...)
    explain(fit, data.frame(x = x[y][1]))$rule[1]
  }
  sizes <- c("XS", "S", "M", "L", "XL")
  size <- ordered(sample(sizes, 300, TRUE), sizes)
  expect_equal(first_rule(size, size >= "L"), "x >= L")
  letter <- sample(letters[1:8], 300, TRUE)
  expect_equal(first_rule(letter, letter %in% c("b", "e", "g")), "x in {b, e, g}")
  cars <- sample(0:4, 300, TRUE)
  expect_equal(first_rule(cars, cars == 2), "x == 2")
  age <- runif(300, 18, 90)
  expect_equal(first_rule(age, age > 65, "rulebook"), "x > 65")
})

test_that("hundreds of levels are grouped by their effect", {
  skip_on_cran()
  withr::local_seed(1)
  codes <- sprintf("P%03d", 1:300)
  effect <- stats::setNames(rep(c(0, 3), 150), codes)
  data <- data.frame(code = sample(codes, 3000, TRUE))
  fit <- aweml(data, effect[data$code] + rnorm(3000))
  expect_lt(mean((predict(fit, data) - effect[data$code])^2), 0.15)
  expect_output(print(explain(fit, data[1, , drop = FALSE])), "and \\d+ more}")
})

test_that("a small table's smooth interaction is followed", {
  withr::local_seed(1)
  x <- as.data.frame(matrix(runif(1200 * 3, -1, 1), ncol = 3))
  y <- sin(2 * (x$V1 + x$V2 + x$V3))
  fit <- aweml(x[1:200, ], y[1:200])
  expect_lt(mean((predict(fit, x[-(1:200), ]) - y[-(1:200)])^2) / var(y), 0.16)
})

test_that("a rare event is predicted at its rate", {
  skip_on_cran()
  withr::local_seed(1)
  x <- as.data.frame(matrix(rnorm(15000 * 5), ncol = 5))
  risk <- plogis(-4.6 + x$V1 + 0.7 * x$V2)
  y <- runif(15000) < risk
  fit <- aweml(x[1:10000, ], y[1:10000])
  predicted <- predict(fit, x[-(1:10000), ], "prob")[, "TRUE"]
  # The new rows are not quite as risky as the training rows.
  rate <- mean(y[1:10000]) * mean(risk[-(1:10000)]) / mean(risk[1:10000])
  expect_lt(abs(mean(predicted) / rate - 1), 0.1)
  expect_gt(cor(predicted, risk[-(1:10000)]), 0.8)
})

test_that("a level or a flag on a dozen of many rows gets a rule, if it matters", {
  withr::local_seed(2)
  rows <- 40000
  data <- data.frame(x = round(rnorm(rows), 1), kind = sample(c("a", "b"), rows, TRUE), flag = 0)
  data$kind[1:24] <- c("rare", "idle")
  data$flag[25:36] <- 1
  data$y <- data$x + 10 * (data$kind == "rare") - 8 * data$flag + rnorm(rows, sd = 0.5)
  fit <- aweml(y ~ ., data)
  new <- data.frame(x = 0, kind = c("a", "rare", "idle", "a"), flag = c(0, 0, 0, 1))
  means <- with(data, c(0, mean(y[kind == "rare"]), 0, mean(y[flag == 1])))
  expect_lt(max(abs(predict(fit, new) - means)), 0.2)
  why <- explain(fit, new, top = 1)
  heaviest <- why$rule[!duplicated(why$row)]
  expect_equal(heaviest[c(2, 4)], c("kind = rare", "flag == 1"))
  expect_false(heaviest[3] == "kind = idle")
  expect_gt(min(tidy(fit, new, by = "feature")$importance[1:3]), 0.01)
})

test_that("a wild outcome is named", {
  withr::local_seed(1)
  data <- data.frame(x = runif(500), y = replace(rnorm(500), 123, 9999))
  expect_warning(aweml(y ~ x, data), "row 123", class = "legible_warning_outlier")
  expect_no_warning(aweml(exp(y) ~ x, data[-123, ]))
})

test_that("a setting that the method ignores gives a warning", {
  skip_on_cran()
  ignored <- function(method, name, ...) {
    expect_warning(
      aweml(Species ~ ., iris, method, aweml_control(...)), name,
      class = "legible_warning_ignored_setting"
    )
  }
  ignored("bayes", "trust_rows", trust_rows = 3)
  ignored("literal", "gamma", gamma = 1)
  ignored("heuristic", "kappa", kappa = 1)
  ignored("rulebook", "graphs", graphs = 1)
})

test_that("rules that stand in for others say how much they hold", {
  data <- aweml_mixed_data(1, 0)
  fit <- aweml(y ~ ., data, control = aweml_control(max_rules = 3))
  why <- explain(fit, data[1, ])
  whole <- explain(aweml(y ~ ., data), data[1, ], top = Inf)
  expect_equal(why$own_weight, whole$weight[match(why$rule, whole$rule)])
  expect_output(print(why), format_percentage(sum(why$own_weight)), fixed = TRUE)
})

test_that("rule_rows() takes any cut", {
  fit <- aweml(Species ~ ., iris)
  expect_equal(
    rule_rows(fit, "Sepal.Width > 3.01 & 1.234 < Petal.Length <= 5", iris),
    subset(iris, Sepal.Width > 3.01 & Petal.Length > 1.234 & Petal.Length <= 5)
  )
})

test_that("a class without a name is still shown", {
  fit <- aweml(iris[1:4], ifelse(iris$Species == "setosa", "", "other"))
  expect_output(print(explain(fit, iris[1, ], class = "")), "P(\"\") = ", fixed = TRUE)
})
