small_control <- function(...) nsgp_paper(population = 40, generations = 4, ...)

small_experiment <- function(datasets = list("keijzer6", cars = mtcars[c("wt", "hp", "mpg")]),
                             runs = 3, control = small_control(), seed = 1, ...) {
  run_experiment(datasets, runs = runs, control = control, seed = seed, ...)
}

stored_experiment <- function(name = "paper") {
  readRDS(system.file("extdata", paste0("experiment-", name, ".rds"), package = "legible"))
}

local_tracer <- function(name, package, on_entry, env = parent.frame()) {
  namespace <- asNamespace(package)
  suppressMessages(trace(name, as.call(list(on_entry)), print = FALSE, where = namespace))
  withr::defer(suppressMessages(untrace(name, where = namespace)), env)
}

# Calls `watch` with the number of each run that starts in this process. Returns a function that
# gives the count so far.
local_run_watcher <- function(watch = identity, env = parent.frame()) {
  count <- 0
  local_tracer("run_once", "legible", function() watch(count <<- count + 1), env)
  function() count
}

local_future_plan <- function(..., env = parent.frame()) {
  testthat::skip_if_not_installed("future")
  previous <- future::plan(...)
  withr::defer(future::plan(previous), env)
}

# A formula table in which each run has one formula, with the errors given for each objective.
one_formula_runs <- function(..., dataset = "d") {
  errors <- list(...)
  error <- unlist(errors, use.names = FALSE)
  data.frame(
    dataset = dataset, objective = rep(names(errors), lengths(errors)),
    run = sequence(lengths(errors)), train_mse = error, validation_mse = error, test_mse = error,
    complexity = 1, size = 1, phi = 70
  )
}
