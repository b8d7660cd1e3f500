# The function as it would be pasted into a script that loads no package.
pasted <- function(book, ...) {
  eval(str2lang(paste(deparse(as.function(book, ...)), collapse = "\n")), baseenv())
}

test_that("the function equals predict(), with odd text, gaps and new levels", {
  skip_on_cran()
  for (classes in c(0, 2, 4)) {
    book <- aweml(y ~ ., aweml_odd_data(1, classes), "rulebook", aweml_control(max_ratios = 1))
    new <- aweml_odd_data(2, classes)
    new[1:20, 1] <- "unseen"
    new$select[21:30] <- 0L
    for (type in if (classes == 0) "numeric" else c("class", "prob")) {
      expected <- suppressWarnings(predict(book, new, type))
      expect_equal(pasted(book, type)(new), expected, tolerance = 1e-12)
    }
  }
})

test_that("computed terms, dates and large integers are carried along", {
  skip_on_cran()
  withr::local_seed(1)
  data <- data.frame(
    a = sample(1e5, 300), b = sample(1e5, 300), c = rnorm(300), gear = sample(3:5, 300, TRUE),
    day = as.Date("2020-01-01") + sample(900, 300)
  )
  data$y <- (1 * data$a * data$b > 3e9) + (data$c > 0.5) + (data$gear == 4) +
    (data$day > "2021-03-01")
  book <- aweml(y ~ I(a * b) + pnorm(c) + factor(gear) + day, data, "rulebook")
  expect_setequal(names(formals(pasted(book))), c("a", "b", "c", "gear", "day", "..."))
  expect_equal(pasted(book)(data), predict(book, data), tolerance = 1e-12)
})

test_that("columns can be given one by one, and are recycled", {
  book <- resize_rulebook(aweml(mpg ~ wt + hp, mtcars, "rulebook"), 3)
  new <- data.frame(wt = 3, hp = c(60, 110, 250))
  expect_equal(as.function(book)(wt = 3, hp = new$hp), predict(book, new))
  expect_equal(as.function(book)(mtcars[0, ]), numeric())
  expect_error(as.function(book, "prob"), "`type`")
})

test_that("columns may be named like R's own words", {
  data <- stats::setNames(mtcars[c("wt", "hp", "qsec", "mpg")], c("function", "if", "<-", "y"))
  book <- aweml(y ~ ., data, "rulebook")
  expect_true("function" %in% names(formals(pasted(book))))
  expect_equal(pasted(book)(data), predict(book, data))
})
