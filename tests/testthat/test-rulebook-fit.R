test_that("a rulebook keeps to its limits, and its figures are the rows'", {
  skip_on_cran()
  data <- aweml_odd_data(1, 0)
  book <- aweml(y ~ ., data, "rulebook", aweml_control(max_rules = 12))
  page <- as.data.frame(book)
  expect_lte(nrow(page), 13)
  expect_equal(page$rule[1], "(baseline)")
  expect_lte(max(lengths(strsplit(page$rule, " & ", fixed = TRUE))), 3)
  expect_true(all(page$weight > 0 & page$n >= 5))
  expect_false(is.unsorted(-page$value[-1]))
  rows <- lapply(page$rule, rule_rows, fit = book)
  expect_equal(page$n, vapply(rows, nrow, 0))
  expect_equal(page$value, vapply(rows, function(part) mean(part$y), 0))
})

test_that("few rules are used where few are true", {
  skip_on_cran()
  withr::local_seed(1)
  x <- as.data.frame(matrix(runif(5000), 1000))
  expect_lte(glance(aweml(x, rnorm(1000), "rulebook"))$rules, 2)
  truth <- 3 * (x$V1 > 0.5 & x$V2 <= 0.3)
  book <- aweml(x, truth + rnorm(1000), "rulebook")
  expect_lte(glance(book)$rules, 6)
  expect_lt(mean((predict(book, x) - truth)^2), 0.06)
})

test_that("a rulebook finds conditions that tell nothing alone", {
  withr::local_seed(1)
  x <- data.frame(matrix(runif(4000) > 0.5, ncol = 5))
  y <- xor(x$X1, x$X2)
  expect_equal(as.logical(predict(aweml(x, y, "rulebook"), x)), y)
})

test_that("frequency weights count as rows", {
  data <- aweml_mixed_data(2, 3)
  times <- rep(0:3, 30)
  weighted <- aweml(y ~ ., data, "rulebook", weights = as_frequencies(times))
  repeated <- aweml(y ~ ., data[rep(1:120, times), ], "rulebook")
  expect_equal(as.data.frame(weighted), as.data.frame(repeated))
})

test_that("every size is there, with its own training error", {
  skip_on_cran()
  data <- aweml_mixed_data(1, 0, n = 300)
  book <- aweml(y ~ ., data, "rulebook")
  sizes <- front(book)
  expect_equal(sizes$rules[sizes$chosen], glance(book)$rules)
  for (rules in c(0, 1, 5)) {
    other <- resize_rulebook(book, rules)
    expect_equal(glance(other)$rules, rules)
    expect_equal(mean(residuals(other)^2), sizes$train_mse[rules + 1], tolerance = 1e-3)
  }
  expect_equal(resize_rulebook(other, glance(book)$rules), book)
  expect_false(is.unsorted(-front(book, "validation")$validation_mse))
  drawn <- ggplot2::layer_data(autoplot(book), 2)
  expect_equal(drawn$y, c(sizes$validation_mse, sizes$train_mse))
  expect_error(resize_rulebook(book, 41), "`rules`")
})

test_that("streaming counts the rules of the other sizes too", {
  data <- aweml_mixed_data(1, 2)
  book <- aweml(y ~ ., data[1:80, ], "rulebook")
  expect_equal(
    as.data.frame(resize_rulebook(learn(book, data[81:120, ]), 2)),
    as.data.frame(learn(resize_rulebook(book, 2), data[81:120, ]))
  )
})

test_that("one row, one class and no feature give the baseline", {
  books <- list(
    aweml(mpg ~ ., mtcars[1, ], "rulebook"), aweml(mpg ~ 1, mtcars, "rulebook"),
    aweml(Species ~ ., droplevels(iris[1:50, ]), "rulebook"),
    aweml(mtcars, rep(2, 32), "rulebook")
  )
  for (book in books) {
    expect_equal(as.data.frame(book)$rule, "(baseline)")
    expect_output(print(book), "(baseline)", fixed = TRUE)
    expect_equal(as.function(book)(book$data), predict(book))
  }
})

test_that("other models say that a rulebook is needed", {
  fit <- aweml(mpg ~ ., mtcars)
  verbs <- list(as.function, as.data.frame, front, function(fit) plot(fit, "sizes"))
  for (verb in verbs) expect_error(verb(fit), "method = \"rulebook\"")
  control <- aweml_control(max_rules = 1000)
  expect_error(aweml(mpg ~ ., mtcars, "rulebook", control), "`max_rules`")
})
