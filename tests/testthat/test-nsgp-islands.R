island_data <- function() law_data(a * b / (1 + c) + sin(c), n = 150, noise = 0.05)

island_fit <- function(islands = 3, generations = 20, ..., data = island_data()) {
  control <- quick_control(generations, islands = islands)
  quick_nsgp(y ~ ., data, family = gaussian(), control = control, ...)
}

# An environment whose `calls` has the `settings`, `given` and `result` of each call of the engine.
local_engine_watcher <- function(env = parent.frame()) {
  seen <- new.env()
  record <- function(...) seen$calls <- c(seen$calls, list(list(...)))
  tracer <- bquote(.(record)(settings = settings, given = given, result = returnValue()))
  suppressMessages(trace("cpp_nsgp", exit = tracer, where = asNamespace("legible"), print = FALSE))
  withr::defer(suppressMessages(untrace("cpp_nsgp", where = asNamespace("legible"))), env)
  seen
}

test_that("islands differ, pass on their best, and the fit has the best of them all", {
  seen <- local_engine_watcher()
  fit <- island_fit()
  expect_true_text(fit, island_data(), island_data()$y)
  # Two rounds of three islands, and the merging of their fronts.
  expect_equal(vapply(seen$calls, function(call) call$settings$generations, 0), c(rep(10, 6), 0))
  texts <- function(tokens) print_tokens(tokens, c("a", "b", "c"))
  best <- lapply(seen$calls[1:3], function(call) texts(best_survivors(call$result)))
  expect_length(unique(best), 3)
  for (k in 1:3) {
    expect_true(all(best[[k %% 3 + 1]] %in% texts(seen$calls[[3 + k]]$given$survivors)))
  }
  errors <- lapply(seen$calls[1:6], function(call) call$result$candidates$training$mse)
  expect_lte(min(front(fit)$train_mse), 1.01 * min(unlist(errors)))

  evaluations <- vapply(seen$calls, function(call) max(call$result$history$evaluations), 0)
  expect_equal(max(fit$history$evaluations), sum(evaluations))
  expect_equal(fit$history$generation, 0:20)
})

test_that("a formula reaches every island in a few rounds", {
  for (n in c(2, 3, 8, 13)) {
    informed <- seq_len(n) == 1
    for (round in seq_len(ceiling(log2(n)))) {
      informed <- informed | informed[neighbour_of(1:n, n, round)]
    }
    expect_true(all(informed))
  }
})

test_that("islands stop for the reasons that one population does", {
  skip_on_cran()
  exact <- island_fit(2, 5000, data = law_data(a * b))
  expect_equal(exact$ending, "exact fit")
  expect_lt(max(exact$history$generation), 400)
  ending <- function(...) {
    control <- nsgp_control(20, ..., max_size = 9, islands = 2)
    quick_nsgp(y ~ a, law_data(a, n = 30, noise = 1), control = control)$ending
  }
  expect_equal(ending(1e5, patience = 500, settle = FALSE), "stall")
  expect_equal(ending(2000, patience = Inf), "settled choice")
  expect_equal(ending(Inf, max_time = 0.5, patience = Inf, settle = FALSE), "time limit")
  expect_equal(island_fit(data = law_data(1))$ending, "nothing to search")
})

test_that("starts, validation rows, families and evolve() work with islands", {
  expect_error(island_fit(start = "1 / (a - 3)"), "`start` cannot include")
  fit <- island_fit(2, 2, start = "a * b / (1 + c) + sin(c)", validation = 0.2)
  expect_lt(chosen_member(fit)$validation_mse, 0.005)
  further <- withr::with_seed(1, evolve(fit, 6, threads = 1))
  expect_equal(further$history$generation, 0:8)
  expect_lte(min(front(further)$train_mse), min(front(fit)$train_mse))
  data <- law_data(exp(2 * a) * (1 + stats::rnorm(200, sd = 0.05)))
  fit <- quick_nsgp(y ~ a, data, control = quick_control(islands = 2))
  expect_equal(fit$family$name, "relative")
  expect_snapshot(nsgp_control(islands = 0), error = TRUE)
})

test_that("a seed fixes the result for any plan and any number of threads", {
  skip_on_cran()
  expected <- island_fit()
  expect_identical(island_fit(threads = 2), expected)
  local_future_plan(future::multisession, workers = 2)
  seen <- local_engine_watcher()
  expect_identical(island_fit(), expected)
  expect_length(seen$calls, 1)
  skip_if_not(future::supportsMulticore())
  local_future_plan(future::multicore, workers = 2)
  expect_identical(island_fit(), expected)
})

test_that("each worker gets the data once, and forgets it afterwards", {
  expected <- island_fit(5)
  cluster <- local_loopback_cluster()
  trace_on_workers(cluster, "obey_order", if (!is.null(order)) {
    cat(length(order$shared) > 0, "", file = file.path(tempdir(), "orders"), append = TRUE)
  })
  expect_identical(island_fit(5), expected)
  orders <- parallel::clusterEvalQ(cluster, scan(file.path(tempdir(), "orders"), NA))
  expect_equal(vapply(orders, sum, 0), c(1, 1))
  expect_equal(sum(lengths(orders)), 10)
  kept <- parallel::clusterEvalQ(cluster, names(asNamespace("legible")$worker_store))
  expect_equal(lengths(kept), c(0, 0))
})

test_that("a worker that has lost the data is sent it again", {
  expected <- island_fit()
  cluster <- local_loopback_cluster()
  trace_on_workers(cluster, "run_island", worker_store$key <- NULL)
  expect_identical(expect_silent(island_fit()), expected)
})

test_that("a worker that is killed in the second round costs nothing but time", {
  expected <- island_fit()
  for (victim in 1:2) {
    local({
      cluster <- local_loopback_cluster()
      trace_on_workers(cluster[victim], "run_island", if (length(task$given$survivors$length) > 0) {
        tools::pskill(Sys.getpid(), tools::SIGKILL)
      })
      expect_warning(fit <- island_fit(), class = "legible_warning_lost_worker")
      expect_identical(fit, expected)
    })
  }
})

test_that("Ctrl-C keeps the front, and frees the workers", {
  skip_if_not_installed("future")
  # A round of this search takes minutes.
  search <- quote({
    control <- legible::nsgp_control(1e4, 1e4, patience = Inf, settle = FALSE, islands = 3)
    fit <- legible::nsgp(stations ~ ., datasets::quakes, family = gaussian(), control = control)
    list(fit = fit, free = future::nbrOfFreeWorkers())
  })
  for (workers in 1:2) {
    after <- eval(bquote(after_ctrl_c(
      {
        future::plan("multisession", workers = .(workers))
        future::value(lapply(1:2, function(k) future::future(1, packages = "legible")))
      },
      .(search)
    )))
    expect_equal(after$free, workers)
    expect_equal(after$fit$ending, "interrupt")
    expect_gt(max(after$fit$history$evaluations), 1e4)
    expect_gt(glance(after$fit)$r.squared, 0.7)
  }
})
