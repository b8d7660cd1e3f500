# Weights, copies and clusters.

noise <- withr::with_seed(1, data.frame(matrix(runif(3500), ncol = 5), y = runif(700) < 0.3))

test_that("neither weights nor copies turn noise into evidence", {
  skip_on_cran()
  drawn <- withr::with_seed(2, sample(500, replace = TRUE))
  for (method in c("bayes", "rulebook")) {
    fits <- list(
      aweml(y ~ ., noise[1:500, ], method, weights = rep(2, 500)),
      aweml(y ~ ., noise[drawn, ], method)
    )
    for (fit in fits) {
      expect_lt(mean(abs(predict(fit, noise[501:700, ], "prob")[, 2] - mean(fit$data$y))), 0.06)
    }
  }
})

test_that("copies are noticed in a table that has ties of its own", {
  withr::local_seed(2)
  data <- noise
  data[1:100, 1:5] <- 0.5
  kept <- which(data$y[1:500] | runif(500) < 0.2)
  fits <- list(
    aweml(y ~ ., data[sample(500, replace = TRUE), ]),
    aweml(y ~ ., data[kept, ], weights = ifelse(data$y[kept], 1, 5))
  )
  for (fit in fits) expect_lt(sd(predict(fit, data[501:700, ], "prob")[, 2]), 0.08)
  expect_equal(row_evidence(data[1:5], factor(data$y))$kind, "counts")
})

test_that("the scale of the weights changes nothing, also in streaming", {
  data <- transform(aweml_mixed_data(1, 0), w = 1 + seq_len(120) %% 7)
  for (method in c("bayes", "rulebook", "literal")) {
    fits <- lapply(c(1, 1e-3), function(scale) {
      fit <- aweml(y ~ . - w, data[1:90, ], method, weights = w * scale)
      learn(fit, data[91:120, ], weights = w * scale)
    })
    expect_equal(predict(fits[[1]], data), predict(fits[[2]], data), tolerance = 1e-6)
    expect_equal(rule_table(fits[[1]])$n, rule_table(fits[[2]])$n)
    rules <- rule_table(fits[[2]], top = 3)
    rows <- rule_rows(fits[[2]], rules[1, ], data)
    expect_equal(rules$value[1], weighted.mean(rows$y, rows$w))
  }
})

test_that("with clusters, the error is that for a new cluster", {
  skip_on_cran()
  withr::local_seed(1)
  id <- rep(1:40, each = 10)
  data <- data.frame(id, a = runif(40)[id], b = runif(40)[id], y = rnorm(40)[id] + rnorm(400) / 5)
  expect_lt(sigma(aweml(y ~ a + b, data)), 0.5 * sd(data$y))
  for (method in c("bayes", "rulebook", "literal")) {
    fit <- aweml(y ~ ., data, method, cluster = "id")
    expect_gt(sigma(fit), 0.85 * sd(data$y))
    expect_equal(glance(fit)$features, 2)
  }
  part <- aweml(y ~ ., data[1:300, ], cluster = "id")
  whole <- aweml(y ~ ., data[400:1, ], cluster = "id")
  expect_equal(predict(refit(learn(part, data[301:400, ])), data), predict(whole, data))
  expect_equal(predict(refit(part, data), data), predict(whole, data))
  expect_error(refit(aweml(y ~ a, data, cluster = id), data), "`cluster`")
})

test_that("an interval follows the new row's weight", {
  withr::local_seed(1)
  data <- data.frame(x = runif(3000), w = sample(c(1, 25), 3000, TRUE))
  data$y <- data$x + rnorm(3000) / sqrt(data$w)
  fit <- aweml(y ~ x, data[1:800, ], weights = w)
  new <- data[-(1:800), ]
  limits <- predict(fit, new, interval = "prediction", level = 0.8, weights = w)
  inside <- new$y > limits[, "lwr"] & new$y < limits[, "upr"]
  expect_lt(max(abs(tapply(inside, new$w, mean) - 0.8)), 0.06)
  expect_error(predict(fit, new, weights = w), "`weights`")
})
