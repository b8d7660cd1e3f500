by_row <- function(values, why) as.vector(rowsum(values, why$row))

expect_exact <- function(fit, data, divided = FALSE, top = NULL, ...) {
  predicted <- as.matrix(aweml_values(fit, data))
  for (by in c("rule", "feature")) {
    why <- explain(fit, data, by = by, top = if (by == "rule") top, ...)
    expect_identical("divisor" %in% names(why), divided)
    column <- if (ncol(predicted) == 1) 1 else as.integer(why$class[!duplicated(why$row)])
    sums <- by_row(why$weight * why$value / (why[["divisor"]] %||% 1), why)
    expect_true(all(why$weight >= 0))
    expect_lt(max(abs(by_row(why$weight, why) - 1)), 1e-10)
    expected <- predicted[cbind(seq_len(nrow(data)), column)]
    expect_lt(max(abs(sums - expected)), 1e-10)
    if (by == "feature") expect_equal(by_row(why$contribution, why), expected)
  }
}

test_that("every explanation adds up to its prediction", {
  skip_on_cran()
  for (classes in c(0, 2, 4)) {
    data <- aweml_mixed_data(classes, classes)
    expect_exact(aweml(y ~ ., data[1:90, ]), data[81:120, ])
    expect_exact(aweml(y ~ ., data[1:90, ], "rulebook"), data[81:120, ])
    short <- aweml(y ~ ., data[1:90, ], control = aweml_control(max_rules = 3))
    expect_exact(short, data[81:120, ])
    for (method in c("bayes", "literal", if (classes > 0) "heuristic")) {
      for (limit in c(3, Inf)) {
        fit <- aweml(y ~ ., data[1:90, ], method, aweml_graph(max_rules = limit))
        expect_exact(fit, data[81:120, ], divided = classes > 2 && method != "bayes", top = 2)
      }
    }
  }
})

test_that("a named class is explained, with a divisor only for separate weights", {
  for (kind in c("blend", "joint", "per_class")) {
    fit <- aweml(Species ~ ., iris, control = aweml_graph(multiclass = kind))
    expect_exact(fit, iris[c(1, 71, 120), ], divided = kind == "per_class", class = "virginica")
  }
  expect_true(all(explain(fit, iris[1, ], class = "virginica")$class == "virginica"))
  expect_error(explain(fit, iris, class = "rose"), "`class`")
})

test_that("max_rules bounds the whole explanation and barely moves the prediction", {
  data <- aweml_mixed_data(1, 3)
  full <- predict(aweml(y ~ ., data[1:90, ]), data[91:120, ], "prob")
  for (limit in c(1, 10)) {
    fit <- aweml(y ~ ., data[1:90, ], control = aweml_control(max_rules = limit))
    why <- explain(fit, data[91:120, ])
    expect_lte(max(table(why$row)), limit)
    expect_false(anyNA(why$n))
  }
  expect_lt(mean(abs(predict(fit, data[91:120, ], "prob") - full)), 0.02)
})

test_that("each rule's figures are those of the rows behind it", {
  data <- aweml_mixed_data(2, 0)
  fit <- aweml(y ~ ., data, control = aweml_graph())
  why <- explain(fit, data[1, ], top = Inf)
  rows <- lapply(why$rule, rule_rows, fit = fit, data = data)
  expect_equal(why$n, vapply(rows, nrow, 0))
  expect_equal(why$value, vapply(rows, function(part) mean(part$y), 0))
  expect_equal(why$sd, vapply(rows, function(part) sqrt(mean((part$y - mean(part$y))^2)), 0))
  expect_true(all(vapply(rows, function(part) "1" %in% rownames(part), NA)))
  expect_false(anyDuplicated(why$rule) > 0)
})

test_that("a rule's text, read as R, picks its rows", {
  fit <- aweml(Species ~ ., iris, control = aweml_graph())
  why <- explain(fit, iris[71, ], top = Inf)
  why <- why[why$rule != "(baseline)", ]
  code <- gsub("([-0-9.]+) < ([[:alpha:].]+) <=", "\\1 < \\2 & \\2 <=", why$rule)
  counts <- t(vapply(code, function(one) c(table(iris$Species[eval(str2lang(one), iris)])), 1:3))
  expect_equal(counts, as.matrix(why[paste0("n_", levels(iris$Species))]), ignore_attr = TRUE)
})

test_that("a rule that adds nothing to a shorter one is merged into it", {
  data <- aweml_mixed_data(3, 2)
  why <- explain(aweml(y ~ ., data, control = aweml_graph()), data[1:5, ], top = Inf)
  for (part in split(why, list(why$row, why$value), drop = TRUE)) {
    sets <- strsplit(part$rule, " & ", fixed = TRUE)
    nested <- outer(sets, sets, Vectorize(function(a, b) all(a %in% b)))
    expect_equal(sum(nested), length(sets))
  }
})

test_that("features share each rule's weight equally", {
  case <- aweml_worked_case()
  fit <- aweml(response ~ x1 + x2, case, control = aweml_control(graphs = 1))
  why <- explain(fit, case[1, ], by = "feature")
  expect_equal(why$feature, c("x2", "x1", "(baseline)"))
  by_hand <- c(0.081555, 0.040474, 0.038295) + c(0.5, 0.5, 0) * 0.839676
  expect_equal(why$weight, by_hand, tolerance = 1e-5)
  expect_equal(why$alone, c(32 / 6, 5, 3.5))
  expect_equal(why$n, c(6, 6, 12) - c(1, 1, 0) * 0.839676 / by_hand, tolerance = 1e-5)
})

test_that("the rule table totals the explanations", {
  for (method in c("bayes", "heuristic")) {
    data <- aweml_mixed_data(4, 3, n = 60)
    fit <- aweml(y ~ ., data, method, aweml_graph(depth = 2))
    why <- explain(fit, top = Inf)
    rules <- rule_table(fit, top = Inf)
    expect_equal(rules$weight, as.vector(rowsum(why$weight, why$rule)[rules$rule, ]) / 60)
    expect_equal(rules$rows, rules$n)
    expect_equal(rules$mean_weight, rules$weight * 60 / rules$n)
    short <- rule_table(fit, top = 5, sort = "mean_weight")
    expect_equal(short$mean_weight[1:5], sort(rules$mean_weight, TRUE)[1:5])
    expect_equal(c(nrow(short), sum(short$weight)), c(6, 1))
    features <- explain(fit, by = "feature")
    weights <- tidy(fit, by = "feature")
    weights <- weights[weights$weight > 0, ]
    expect_equal(
      weights$weight, as.vector(rowsum(features$weight, features$feature)[weights$feature, ]) / 60
    )
  }
})

test_that("odd names and levels survive in a rule and come back from it", {
  levels <- c("a", "a & b", "", "say \"hi\"", "caf\u00e9", "{x}", "NA", "new\nline")
  data <- data.frame(rep(levels, 6), rep(1:2, each = 24))
  names(data) <- c("x & y = z", "b")
  data$y <- match(data[[1]], levels) * data$b
  fit <- aweml(y ~ ., data, control = aweml_graph())
  rules <- rule_table(fit, top = Inf)
  expect_equal(vapply(lapply(rules$rule, rule_rows, fit = fit), nrow, 0), rules$n)
  expect_output(print(rules), "`x & y = z` = {x}", fixed = TRUE)
  expect_error(rule_rows(fit, "c <= 99"), "condition on this fit's features")
})

test_that("explain() works when dplyr masks it", {
  skip_if_not_installed("dplyr")
  fit <- aweml(Species ~ ., iris, control = aweml_graph())
  outside <- list2env(list(fit = fit), parent = globalenv())
  expect_identical(evalq(dplyr::explain(fit, iris[1, ]), outside), explain(fit, iris[1, ]))
})
