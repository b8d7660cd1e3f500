# Hands an experiment's missing runs to workers, and stores what comes back.

batch_seconds <- 2

# A row for each run, with the objectives of a pair side by side.
experiment_plan <- function(settings) {
  grid <- expand.grid(
    objective = names(settings$objectives), run = seq_len(settings$runs),
    dataset = settings$datasets$dataset, stringsAsFactors = FALSE, KEEP.OUT.ATTRS = FALSE
  )
  grid[c("dataset", "objective", "run")]
}

# A seed for each row of the plan. Names, not positions, pick the streams, so that adding data sets,
# objectives or runs leaves the other runs as they were.
plan_seeds <- function(settings) {
  modulus <- .Machine$integer.max
  seeds_of <- function(dataset) {
    mix <- function(hash, byte) (hash * 257 + byte) %% modulus
    stream <- Reduce(mix, as.double(charToRaw(dataset)), as.double(settings$seed))
    with_private_seed(stream, sample.int(modulus, settings$runs, replace = TRUE))
  }
  rep(unlist(lapply(settings$datasets$dataset, seeds_of)), each = length(settings$objectives))
}

# The result of each row of the plan, or NULL for a run that an interrupt left undone.
complete_runs <- function(data, store, batch_size) {
  queue <- new_run_queue(data, store, batch_size)
  queue$report <- progress_reporter(paste(format_count(length(queue$results)), "runs"))
  workers <- future_workers()
  tryCatch(
    if (workers == 0) run_here(queue) else run_on_workers(queue, workers),
    interrupt = function(condition) NULL
  )
  queue$results
}

new_run_queue <- function(data, store, batch_size) {
  rlang::new_environment(list(
    data = data, store = store, plan = experiment_plan(store$settings),
    seeds = plan_seeds(store$settings), results = store$results,
    waiting = which(lengths(store$results) == 0), n_done = sum(lengths(store$results) > 0),
    control = with_newer_settings(store$settings$control), batch_size = batch_size,
    seconds_per_run = list(), lost_a_worker = FALSE, plan_is_broken = FALSE
  ))
}

# Removes up to `size` runs of one data set from the queue.
take_batch <- function(queue, size) {
  rows <- utils::head(queue$waiting, size)
  dataset <- queue$plan$dataset[rows[1]]
  rows <- rows[queue$plan$dataset[rows] == dataset]
  queue$waiting <- queue$waiting[-seq_along(rows)]
  settings <- queue$store$settings
  list(
    rows = rows, data = queue$data[[dataset]], seeds = queue$seeds[rows],
    objectives = settings$objectives[queue$plan$objective[rows]], control = queue$control,
    caller = caller_settings()
  )
}

record_batch <- function(queue, rows, done) {
  queue$results[rows] <- done$results
  for (row in rows) {
    if (is.null(queue$results[[row]]$error)) queue$store$save(row, queue$results[[row]])
  }
  queue$seconds_per_run[[queue$plan$dataset[rows[1]]]] <- done$seconds / length(rows)
  queue$n_done <- queue$n_done + length(rows)
  if (!is.null(queue$report)) queue$report(queue$n_done / length(queue$results))
}

run_here <- function(queue) {
  while (length(queue$waiting) > 0) {
    batch <- take_batch(queue, 1)
    record_batch(queue, batch$rows, run_batch(batch))
  }
}

run_on_workers <- function(queue, workers) {
  running <- list()
  on.exit(cancel_batches(running))
  can_start <- function() length(queue$waiting) > 0 && !queue$plan_is_broken
  while (can_start() || length(running) > 0) {
    if (can_start() && length(running) < workers) {
      running <- c(running, list(start_batch(take_batch(queue, next_batch_size(queue, workers)))))
      next
    }
    ended <- vapply(running, batch_has_ended, NA)
    for (job in running[ended]) collect_batch(queue, job)
    running <- running[!ended]
    if (!any(ended)) Sys.sleep(0.01)
  }
  if (length(queue$waiting) > 0) {
    caution(c(
      "A worker was lost and not replaced, so the remaining runs happen in this process.",
      i = "From version 1.40, {.pkg future} replaces the workers that it started."
    ), "lost_worker")
    run_here(queue)
  }
}

# Starting a future costs as much as a short run, so short runs travel together. The first run of
# a data set goes alone, to time it, and batches shrink at the end so that no worker is left idle.
next_batch_size <- function(queue, workers) {
  seconds <- queue$seconds_per_run[[queue$plan$dataset[queue$waiting[1]]]] %||% Inf
  queue$batch_size %||% max(1, floor(min(batch_seconds / seconds, length(queue$waiting) / workers)))
}

# In place of its future, a job that could not start holds the error.
start_batch <- function(batch) {
  started <- tryCatch(
    future::future(
      quote(run_batch(batch)),
      substitute = FALSE, envir = new.env(parent = baseenv()), seed = NULL,
      globals = list(run_batch = run_batch, batch = batch), packages = "legible"
    ),
    error = identity
  )
  list(rows = batch$rows, future = started)
}

collect_batch <- function(queue, job) {
  done <- job$future
  if (!inherits(done, "error")) done <- tryCatch(future::value(done), error = identity)
  never_started <- inherits(job$future, "error") || inherits(done, "FutureLaunchError")
  if (!inherits(done, "error")) {
    record_batch(queue, job$rows, done)
  } else if (never_started && queue$lost_a_worker) {
    queue$plan_is_broken <- TRUE
    queue$waiting <- c(job$rows, queue$waiting)
  } else if (length(job$rows) == 1) {
    record_batch(queue, job$rows, list(results = list(failed_run(done)), seconds = Inf))
  } else {
    # A worker was lost. From now on runs go alone, so that one cannot take others with it.
    queue$batch_size <- 1
    queue$waiting <- c(job$rows, queue$waiting)
  }
  if (inherits(done, "FutureError") && !never_started) queue$lost_a_worker <- TRUE
}
