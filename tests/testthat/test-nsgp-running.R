test_that("a seed fixes the whole fit for any number of threads", {
  skip_on_cran()
  data <- law_data(a * sin(b) + c + 5, n = 600, noise = 0.3)
  for (control in list(quick_control(150), quick_paper())) {
    one <- quick_nsgp(y ~ ., data, control = control, validation = 0.2)
    expect_identical(quick_nsgp(y ~ ., data, control = control, validation = 0.2, threads = 2), one)
    expect_false(
      identical(quick_nsgp(y ~ ., data, control = control, validation = 0.2, seed = 2), one)
    )
  }
})

test_that("fits work inside mclapply(), after threads were used", {
  skip_on_cran()
  skip_on_os("windows")
  fit <- function(seed) front(quick_nsgp(mpg ~ wt + hp, mtcars, seed = seed, threads = 2))
  expected <- lapply(1:2, fit)
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = 2), expected)
})

test_that("evolve() never worsens the front, and extends the history", {
  data <- law_data(a * sin(b) + log(c), noise = 0.1)
  for (control in list(quick_control(3), quick_paper(3))) {
    before <- quick_nsgp(y ~ ., data, objective = "size", control = control, validation = 0.2)
    after <- withr::with_seed(2, evolve(unserialize(serialize(before, NULL)), 20, threads = 1))
    best_within <- function(fit) {
      members <- front(fit)
      vapply(front(before)$size, function(size) min(members$train_mse[members$size <= size]), 0)
    }
    # The same formula, refitted, can differ in the last bit of its error.
    expect_lt(max(best_within(after) / best_within(before)), 1 + 1e-14)
    # A small population of the paper's can have collapsed already.
    if (control$method == "default") {
      expect_lt(best_member(after)$train_mse, best_member(before)$train_mse)
    }
    expect_equal(after$history$generation, 0:23)
    expect_false(is.unsorted(after$history$evaluations))
  }
})

test_that("evolve() takes the same rows back, and refuses others", {
  skip_on_cran()
  data <- law_data(a * b, noise = 0.5)
  held_out <- law_data(a * b, n = 20, noise = 0.5, seed = 2)
  fit <- function(keep) {
    quick_nsgp(y ~ ., data, weights = rep(0:3, 50), validation = held_out, keep_data = keep)
  }
  more <- function(...) front(withr::with_seed(1, evolve(..., generations = 3, threads = 1)))
  expect_identical(more(fit(FALSE), data = data, validation = held_out), more(fit(TRUE)))
  expect_error(evolve(fit(FALSE)), "`data`")
  expect_error(evolve(fit(FALSE), data = data), "`validation`")
  expect_error(
    evolve(fit(TRUE), data = transform(data, y = y + 1)), "rows that the fit was made from"
  )
})

test_that("max_time stops a search that would go on for days, and keeps its front", {
  skip_on_cran()
  data <- law_data(a * b, n = 20000, noise = 1)
  for (control in list(nsgp_control, nsgp_paper)) {
    fit <- quick_nsgp(y ~ ., data, control = control(generations = 1e7, max_time = 0.3))
    expect_equal(summary(fit)$ending, "time limit")
    expect_true_text(fit, data, data$y)
  }
  expect_equal(nrow(front(quick_nsgp(y ~ ., data, control = nsgp_control(max_time = 1e-9)))), 1)
})

test_that("Ctrl-C stops the search and keeps its front", {
  skip_on_cran()
  skip_on_os("windows")
  skip_if_not_installed("callr")
  ending <- callr::r(function() {
    control <- legible::nsgp_control(300, 1e7, patience = Inf, settle = FALSE, max_time = 60)
    system2("sh", c("-c", shQuote(paste("sleep 2; kill -INT", Sys.getpid()))), wait = FALSE)
    summary(legible::nsgp(mpg ~ ., datasets::mtcars, control = control))$ending
  })
  expect_equal(ending, "interrupt")
})

test_that("a progress bar is shown on request", {
  withr::local_options(legible.progress = TRUE, cli.progress_show_after = 0, cli.dynamic = FALSE)
  expect_match(paste(capture_messages(quick_nsgp(mpg ~ wt, mtcars)), collapse = ""), "Searching")
})
