# Contributions, importance, interactions and intervals, against known truths.

additive_effects <- function(x) {
  data.frame(
    line = 2 * x$line, wave = sin(6 * x$wave), step = 1 * (x$step > 0.6),
    bowl = 6 * (x$bowl - 0.5)^2
  )
}

additive <- withr::with_seed(1, {
  names <- c("line", "wave", "step", "bowl", "noise")
  x <- as.data.frame(matrix(runif(7500), 1500, dimnames = list(NULL, names)))
  x$postcode <- sample(sprintf("P%02d", 1:60), 1500, TRUE)
  cbind(x, y = rowSums(additive_effects(x)) + rnorm(1500, sd = 0.5))
})
additive_fit <- aweml(y ~ ., additive[1:1200, ])

test_that("contributions follow each feature's true effect", {
  new <- additive[1201:1500, ]
  why <- explain(additive_fit, new, by = "feature")
  effects <- additive_effects(new)
  for (name in names(effects)) {
    own <- why[why$feature == name, ]
    expect_gt(cor(own$contribution, effects[own$row, name]), 0.9)
  }
})

test_that("flags get the signs and sizes of their effects", {
  withr::local_seed(1)
  x <- data.frame(matrix(runif(9000) < 0.5, ncol = 3))
  effects <- c(0.68, 0.22, -0.15)
  fit <- aweml(x, drop(as.matrix(x) %*% (2 * effects)) + rnorm(3000, sd = 0.3))
  why <- explain(fit, data.frame(X1 = TRUE, X2 = TRUE, X3 = TRUE), by = "feature")
  found <- why$contribution[match(names(x), why$feature)]
  expect_lt(max(abs(found - 2 * effects * (1 - colMeans(x)))), 0.05)
})

test_that("a condition is credited with the change in its rule's mean", {
  skip_on_cran()
  book <- aweml(y ~ ., additive[1:300, ], "rulebook")
  rules <- explain(book, additive[1, ], top = Inf)
  expected <- c(`(baseline)` = mean(additive$y[1:300]), 0 * additive[1, 1:5], postcode = 0)
  for (r in which(rules$rule != "(baseline)")) {
    parts <- strsplit(rules$rule[r], " & ")[[1]]
    steps <- c("(baseline)", Reduce(function(a, b) paste(a, "&", b), parts, accumulate = TRUE))
    means <- vapply(steps, function(step) mean(rule_rows(book, step)$y), 0)
    names <- regmatches(parts, regexpr("[a-z]{4,}", parts))
    expected[names] <- unlist(expected[names]) + rules$weight[r] * diff(means)
  }
  why <- explain(book, additive[1, ], by = "feature")
  expect_equal(why$contribution, unname(unlist(expected[why$feature])))
})

test_that("useless features have next to no importance", {
  graphs <- aweml(y ~ ., additive[1:600, ], control = aweml_graph())
  for (fit in list(additive_fit, graphs)) {
    features <- tidy(fit, by = "feature")
    expect_equal(sum(features$importance), 1)
    useless <- features$feature %in% c("noise", "postcode")
    expect_lt(sum(features$importance[useless]), 0.02)
    expect_equal(features$feature[1], "wave")
  }
})

test_that("columns that repeat one another share their importance", {
  withr::local_seed(1)
  signal <- rnorm(120)
  x <- data.frame(real = signal + matrix(rnorm(1200), 120), noise = matrix(rnorm(2400), 120))
  features <- tidy(aweml(x, signal + rnorm(120) > 0), by = "feature")
  expect_gt(sum(features$importance[startsWith(features$feature, "real")]), 0.85)
})

test_that("a planted interaction is by far the strongest", {
  skip_on_cran()
  data <- transform(additive[1:800, ], y = y + 8 * (line - 0.5) * (noise - 0.5))
  pairs <- tidy(aweml(y ~ . - postcode, data), by = "interaction")
  expect_setequal(unlist(pairs[1, 1:2]), c("line", "noise"))
  expect_gt(pairs$strength[1], 2 * pairs$strength[2])
})

test_that("intervals cover what they say, for a skewed outcome", {
  skip_on_cran()
  withr::local_seed(1)
  x <- as.data.frame(matrix(runif(5000 * 3), ncol = 3))
  y <- exp(2 * x$V1 + x$V2 + rnorm(5000, sd = 0.6))
  new <- 2001:5000
  for (method in c("bayes", "rulebook")) {
    fit <- aweml(x[-new, ], y[-new], method)
    for (level in c(0.5, 0.8, 0.95)) {
      limits <- predict(fit, x[new, ], interval = "prediction", level = level)
      inside <- y[new] >= limits[, "lwr"] & y[new] <= limits[, "upr"]
      expect_lt(abs(mean(inside) - level), 0.04)
    }
    expect_equal(limits[, "fit"], predict(fit, x[new, ]))
    expect_gte(min(limits), 0)
    expect_true(all(limits[, 3] - limits[, 1] > limits[, 1] - limits[, 2]))
  }
})

test_that("an interval that makes no sense is refused", {
  flowers <- aweml(Species ~ ., iris)
  expect_error(predict(flowers, iris, interval = "prediction"), "`interval`")
  expect_error(predict(additive_fit, additive, level = 0.9), "`level`")
  expect_error(
    predict(additive_fit, additive, interval = "prediction", level = 95), "`level`"
  )
  bare <- aweml(mpg ~ ., mtcars, control = aweml_graph(), keep_data = FALSE)
  expect_error(predict(bare, mtcars, interval = "prediction"), "keep_data")
})

test_that("the waterfall and the effects draw the contributions", {
  why <- explain(additive_fit, additive[1, ], by = "feature")
  moved <- why$contribution[why$feature != "(baseline)"]
  bars <- ggplot2::layer_data(autoplot(why))
  expect_equal(abs(bars$xmax - bars$xmin), sort(abs(moved), TRUE))
  points <- ggplot2::layer_data(autoplot(additive_fit, "effects", additive[1:50, ], top = 1), 2)
  why <- explain(additive_fit, additive[1:50, ], by = "feature")
  expect_equal(points$y, why$contribution[why$feature == "wave"])
})
