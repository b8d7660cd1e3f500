test_that("multisession gives the sequential result, in memory and in a folder", {
  skip_on_cran()
  expected <- small_experiment()
  local_future_plan(future::multisession, workers = 2)
  started_here <- local_run_watcher()
  folder <- withr::local_tempdir()
  expect_identical(small_experiment(folder = folder), expected)
  expect_identical(read_experiment(folder), expected)
  expect_equal(started_here(), 0)
})

test_that("a socket cluster gives the sequential result, with any size of batch", {
  expected <- small_experiment()
  local_loopback_cluster()
  for (size in list(NULL, 1, 5)) expect_identical(small_experiment(batch_size = size), expected)
})

test_that("a worker that dies loses no finished run, and resuming completes the experiment", {
  expected <- small_experiment()
  folder <- withr::local_tempdir()
  partial <- local({
    cluster <- local_loopback_cluster()
    parallel::clusterEvalQ(cluster[2], {
      trace("run_once", quote(quit(save = "no")), where = asNamespace("legible"))
    })
    warnings <- capture_warnings(partial <- small_experiment(folder = folder, batch_size = 1))
    expect_match(warnings, "failed", all = FALSE)
    partial
  })
  expect_true(partial$runs$finished[1])
  expect_equal(sum(!partial$runs$finished), 1)
  expect_identical(read_experiment(folder)$fronts, partial$fronts)
  expect_identical(small_experiment(folder = folder), expected)
})

test_that("Ctrl-C frees the workers", {
  skip_if_not_installed("future", "1.49.0")
  answer <- after_ctrl_c(future::plan("multisession", workers = 2), {
    # Longer than after_ctrl_c() waits.
    endless <- legible::nsgp_control(300, 1e7, patience = Inf, settle = FALSE, max_time = 120)
    suppressWarnings(legible::run_experiment(datasets::mtcars, runs = 2, control = endless))
    future::value(future::future("answered"))
  })
  expect_equal(answer, "answered")
})

test_that("a process killed half-way resumes to the same result", {
  skip_on_cran()
  skip_if_not_installed("callr")
  folder <- withr::local_tempdir()
  killed_at_run_7 <- function(folder, control, kernels) {
    options(legible.kernels = kernels)
    count <- 0
    tick <- function() if ((count <<- count + 1) == 7) tools::pskill(Sys.getpid(), tools::SIGKILL)
    trace("run_once", as.call(list(tick)), where = asNamespace("legible"))
    legible::run_experiment("pagie1", runs = 6, control = control, seed = 1, folder = folder)
  }
  arguments <- list(folder, small_control(), getOption("legible.kernels"))
  expect_error(callr::r(killed_at_run_7, arguments))
  expect_equal(which(read_experiment(folder)$runs$finished), 1:6)

  expected <- small_experiment("pagie1", runs = 6)
  started <- local_run_watcher()
  expect_identical(small_experiment("pagie1", runs = 6, seed = NULL, folder = folder), expected)
  expect_equal(started(), 6)
})

test_that("a worker with another version of the package is refused", {
  stale <- list(caller = list(version = "0.0.0"))
  expect_error(run_batch(stale), "0.0.0", class = "legible_error_worker")
})
