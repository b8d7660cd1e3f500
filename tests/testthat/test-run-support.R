test_that("a time limit is an error in both fitters, on any number of threads", {
  skip_on_cran()
  limited <- function(code) {
    on.exit(setTimeLimit())
    setTimeLimit(elapsed = 1)
    tryCatch(class(code), error = function(cause) "error", interrupt = function(signal) "interrupt")
  }
  endless <- nsgp_control(generations = 1e7, patience = Inf, settle = FALSE, max_time = 60)
  large <- law_data(a * b, n = 1e5, noise = 1)
  for (threads in 1:2) {
    expect_equal(limited(nsgp(mpg ~ ., mtcars, control = endless, threads = threads)), "error")
    expect_equal(limited(for (k in 1:1000) aweml(y ~ ., large, threads = threads)), "error")
  }
})
