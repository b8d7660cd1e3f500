test_that("the order of levels and classes, and the units, change nothing", {
  skip_on_cran()
  reverse <- function(x) factor(x, rev(levels(as.factor(x))))
  for (method in c("bayes", "rulebook")) {
    for (classes in c(0, 2, 3)) {
      data <- aweml_odd_data(3, classes, n = 200)
      other <- data
      other[c(1, 6)] <- lapply(data[c(1, 6)], reverse)
      other$gappy <- 1000 * data$gappy
      other$sums <- 2.54 * data$sums
      if (classes > 0) other$y <- reverse(data$y)
      expected <- aweml_values(aweml(y ~ ., data, method), data)
      found <- aweml_values(aweml(y ~ ., other, method), other)
      expect_equal(if (classes > 0) found[, classes:1] else found, expected, tolerance = 1e-6)
    }
  }
})

test_that("a frequent code keeps a bin of its own", {
  withr::local_seed(1)
  x <- c(runif(2940, 0, 200), rep(99, 60))
  cuts <- cuts_in_gaps(find_gaps(
    aweml_rows(data.frame(x), rnorm(3000)), list(nbins = 16, binning = "isolating"),
    aweml_run(1, "Cutting"), NULL
  )[[1]])
  expect_lt(length(cuts), 16)
  expect_equal(unique(x[findInterval(x, cuts) == findInterval(99, cuts)]), 99)
})
