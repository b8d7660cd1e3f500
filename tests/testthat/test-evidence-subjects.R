# Each of 60 subjects has six measures of its own and a level that none of them explains.
unnamed_subjects <- function(spread = 2) {
  own <- data.frame(matrix(round(stats::rnorm(360), 2), 60), level = stats::rnorm(60, sd = spread))
  data <- data.frame(own[rep(1:60, each = 6), ], t = 1:6, id = rep(1:60, each = 6))
  data$y <- 2 * data$X1 + data$t + data$level + stats::rnorm(360)
  data[sample.int(360), ]
}
subjects_model <- y ~ X1 + X2 + X3 + X4 + X5 + X6 + t

test_that("rows that tie in their measures and miss alike are subjects, in any order", {
  withr::local_seed(1)
  data <- unnamed_subjects()
  found <- tied_subjects(data[c(1:6, 8)], data$level + stats::rnorm(360))
  expect_identical(found, match(data$id, unique(data$id)))
  expect_null(tied_subjects(data[c(1:6, 8)], stats::rnorm(360)))
})

test_that("a crossed design, or a code that two columns share, makes no subjects", {
  withr::local_seed(1)
  grid <- expand.grid(a = 1:8, b = 1:8, copy = 1:4)
  expect_null(tied_subjects(grid[1:2], sin(grid$a * grid$b) + stats::rnorm(256, sd = 0.1)))
  is_zero <- seq_len(500) <= 80
  amounts <- replicate(2, round(stats::rexp(500), 2) * !is_zero, simplify = FALSE)
  expect_null(tied_subjects(amounts, stats::rnorm(500, is_zero, ifelse(is_zero, 0.1, 1))))
})

test_that("unnamed subjects buy no false terms, and get the errors of named ones", {
  skip_on_cran()
  withr::local_seed(1)
  extra <- vapply(1:8, function(run) {
    data <- unnamed_subjects()
    fit <- nsgp(subjects_model, data, family = "gaussian", threads = 1)
    # Two subjects may tie by chance.
    expect_output(print(fit), "(59|60) sets")
    if (run == 1) {
      line <- function(...) nsgp(y ~ X1 + X2 + t, data, template = ~ a + b * X1 + c * t, ...)
      expect_equal(vcov(line())["b", "b"], vcov(line(cluster = "id"))["b", "b"], tolerance = 0.05)
    }
    length(setdiff(all.vars(str2lang(chosen_member(fit)$core)), c("X1", "t")))
  }, 0)
  # As independent rows, each run would get some.
  expect_lte(sum(extra > 0), 4)
})

test_that("a row that alone decides a constant is named by its place in the data", {
  withr::local_seed(1)
  data <- data.frame(x = stats::rnorm(100), y = stats::rnorm(100))
  data$y[3] <- NA
  line <- function(data) suppressMessages(nsgp(y ~ x, data, template = ~ a + b * x))
  expect_no_match(capture_output(print(line(data))), "alone")
  data$x[40] <- 100
  expect_gt(stats::hatvalues(lm(y ~ x, data))[["40"]], 0.9)
  expect_output(print(line(data)), "Row 40 lies")
})

test_that("sites that only one measure tells apart are found, unless they differ little", {
  withr::local_seed(1)
  site <- rep(1:40, 50)
  x <- list(height = stats::runif(40)[site], visit = rep(1:2, each = 1000), z = stats::runif(2000))
  level <- stats::rnorm(40)[site]
  expect_identical(tied_subjects(x, level + stats::rnorm(2000)), site)
  expect_null(tied_subjects(x, level / 5 + stats::rnorm(2000)))
})
