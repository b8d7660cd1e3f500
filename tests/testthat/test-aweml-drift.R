# Streaming on pools and rulebooks: exactness, erasure and forgetting.

# Each listed rule's count and mean, found again from the rows.
expect_recount <- function(fit, data, weights = rep(1, nrow(data))) {
  rules <- utils::head(rule_table(fit, data, top = 15), 15)
  rules <- rules[!is.na(rules$n), ]
  data$weight <- weights
  rows <- lapply(rules$rule, rule_rows, fit = fit, data = data)
  expect_equal(rules$n, vapply(rows, function(part) sum(part$weight), 0))
  means <- vapply(rows, function(part) stats::weighted.mean(part$y, part$weight), 0)
  expect_equal(rules$value, means)
}

mentions <- function(fit, text) {
  length(grepRaw(text, serialize(fit, NULL), fixed = TRUE)) > 0
}

test_that("streaming equals a recount, in any batches, and can be undone", {
  skip_on_cran()
  data <- aweml_mixed_data(1, 0)
  for (method in c("bayes", "rulebook")) {
    fit <- aweml(y ~ ., data[1:80, ], method)
    grown <- learn(fit, data[81:120, ])
    expect_recount(grown, data)
    singly <- Reduce(learn, split(data[120:81, ], 1:40), fit)
    expect_equal(predict(singly, data), predict(grown, data), tolerance = 1e-10)
    undone <- unlearn(singly, data[81:120, ])
    expect_equal(predict(undone, data), predict(fit, data), tolerance = 1e-10)
    expect_recount(unlearn(fit, data[1:20, ]), data[21:80, ])
  }
})

test_that("new levels and classes reach a pool in any order", {
  data <- aweml_mixed_data(4, 2)
  fit <- aweml(y ~ ., data[1:80, ])
  hull <- transform(data[81:100, ], town = "Hull", colour = "pink", y = "z")
  bath <- transform(data[101:120, ], town = "Bath", colour = "grey", y = "x")
  both <- rbind(hull, bath)
  grown <- learn(learn(fit, hull), bath)
  expect_gt(mean(predict(grown, both) == both$y), 0.8)
  counts <- lapply(list(bath, hull), aweml_count, fit = fit)
  expect_equal(predict(learn(fit, counts), both, "prob"), predict(grown, both, "prob"))
  expect_equal(predict(unlearn(grown, both), data, "prob"), predict(fit, data, "prob"))
})

test_that("an unlearnt level's name leaves the fit", {
  skip_on_cran()
  data <- aweml_mixed_data(2, 0)
  data$town[1:8] <- "Example Ltd"
  data$y[1:8] <- 5
  for (as_type in c(identity, factor)) {
    data$town <- as_type(data$town)
    fits <- list(
      aweml(y ~ ., data), aweml(y ~ ., data, "rulebook"),
      aweml(y ~ ., data, keep_data = FALSE), aweml(y ~ ., data, "literal"),
      learn(aweml(y ~ ., droplevels(data[-(1:8), ])), data[1:8, ])
    )
    for (fit in fits) {
      expect_true(mentions(unlearn(fit, data[1:7, ]), "Example Ltd"))
      left <- unlearn(fit, data[1:8, ])
      expect_false(mentions(left, "Example Ltd"))
      expect_recount(left, data[-(1:8), ])
    }
  }
})

test_that("a level that empties and returns has its rules again", {
  data <- aweml_mixed_data(2, 0)
  ely <- data[data$town %in% "Ely", ]
  data$y[data$town %in% "Ely"] <- ely$y <- ely$y + 4
  for (method in c("bayes", "rulebook", "literal")) {
    fit <- aweml(y ~ ., data, method)
    counts <- aweml_count(fit, ely)
    emptied <- unlearn(fit, ely)
    expect_false(mentions(emptied, "Ely"))
    expect_equal(predict(learn(emptied, ely), data), predict(fit, data))
    expect_equal(predict(learn(emptied, counts), data), predict(fit, data))
  }
})

test_that("a huge weight is undone exactly, or refused", {
  fit <- aweml(Species ~ ., iris)
  heavy <- function(fit) {
    unlearn(quiet_learn(fit, iris[71, ], weights = 1e14), iris[71, ], weights = 1e14)
  }
  expect_equal(predict(heavy(fit), iris, "prob"), predict(fit, iris, "prob"))
  bare <- aweml(Species ~ ., iris, keep_data = FALSE)
  expect_error(heavy(bare), class = "legible_error_lost_precision")
})

test_that("forgetting equals a recount with faded weights", {
  data <- aweml_mixed_data(3, 0)
  for (method in c("bayes", "rulebook", "literal")) {
    fit <- aweml(y ~ ., data[1:80, ], method)
    fit <- quiet_learn(fit, data[81:100, ], forget = 0.2)
    fit <- quiet_learn(fit, data[101:120, ], forget = 0.5)
    weights <- rep(c(0.4, 0.5, 1), c(80, 20, 20))
    expect_recount(fit, data, weights)
    expect_equal(fit$weights, weights)
  }
  expect_error(learn(fit, data, forget = 1), "`forget`")
})

test_that("a message says when a refit is due", {
  skip_on_cran()
  due <- "legible_message_refit_due"
  data <- aweml_mixed_data(5, 0, n = 400)
  fit <- aweml(y ~ ., data[1:150, ])
  expect_no_message(grown <- learn(fit, data[151:250, ]))
  expect_message(grown <- learn(grown, data[251:400, ]), class = due)
  expect_true(glance(grown)$refit_due)
  expect_false(glance(refit(grown))$refit_due)
  expect_message(unlearn(fit, data[1:100, ]), class = due)
  drifted <- transform(data[151:250, ], y = -y)
  expect_message(learn(fit, drifted), "error on the new rows", class = due)
})
