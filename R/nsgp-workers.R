# Runs searches that share their data on the user's future plan, or in turn.
#
# A search is a call `work(shared, task, progress)`. It hands `progress` to the engine, and returns
# a list with the engine's `ending`. Its result must not depend on where it runs, so that one whose
# worker is lost can run again.

# How long workers get to hand in their work once they are told to stop.
seconds_to_hand_in <- 2

# In a worker's process, the `shared` data of the pool with this `key`.
worker_store <- new.env(parent = emptyenv())

# Workers keep `shared` until close_pool(). Those that can see this session's files go on only while
# the `lease` file exists, as they do not hear Ctrl-C.
open_pool <- function(shared) {
  pool <- rlang::new_environment(list(
    shared = shared, workers = future_workers(), lease = tempfile("pool"),
    running = list(), n_supplied = 0, n_lost = 0, stopped = NULL
  ))
  pool$persistent <- pool$workers > 0 && inherits(future::plan(), "cluster")
  if (pool$workers > 0) file.create(pool$lease)
  pool
}

close_pool <- function(pool) {
  stop_workers(pool)
  # A worker that could not be stopped would keep this process waiting.
  if (pool$persistent && length(pool$running) == 0) {
    count <- min(pool$n_supplied, pool$workers)
    orders <- lapply(seq_len(count), function(k) send_order(NULL))
    lapply(orders, receive_answer)
  }
  if (pool$n_lost > 0) {
    caution(c(
      "A worker was lost, so its work was done again.",
      i = "Set the {.fn future::plan} anew if it has not replaced that worker."
    ), "lost_worker")
  }
}

# The results of `n` tasks, with NULL for those left undone; `pool$stopped` then says why.
# `make_task(k)` is called as each starts. `report` takes the share done, or is NULL.
run_tasks <- function(pool, work, make_task, n, report, deadline = Inf) {
  queue <- rlang::new_environment(list(
    work = work, make_task = make_task, report = report, waiting = seq_len(n),
    results = vector("list", n), losses = integer(n), lacks_data = logical(n)
  ))
  tryCatch(
    while (is.null(pool$stopped) && any(lengths(queue$results) == 0)) {
      advance_queue(pool, queue)
      if (elapsed_seconds() > deadline) pool$stopped <- "time limit"
    },
    interrupt = function(condition) pool$stopped <- "interrupt"
  )
  if (!is.null(pool$stopped)) stop_workers(pool, queue)
  queue$results
}

advance_queue <- function(pool, queue) {
  k <- queue$waiting[1]
  # A task that no worker takes, or that has lost two, runs here.
  is_local <- pool$workers == 0 || isTRUE(queue$losses[k] >= 2)
  if (is.na(k) || (!is_local && length(pool$running) >= pool$workers)) {
    return(collect_answers(pool, queue))
  }
  queue$waiting <- queue$waiting[-1]
  if (is_local) run_task_here(pool, queue, k) else send_task(pool, queue, k)
}

run_task_here <- function(pool, queue, k) {
  progress <- if (!is.null(queue$report)) {
    function(share) report_tasks(queue, share)
  }
  result <- do_work(queue$work, pool$shared, queue$make_task(k), progress)
  record_result(pool, queue, k, result)
}

# A function goes by its name, since each worker has its own copy.
do_work <- function(work, shared, task, progress) get(work)(shared, task, progress)

record_result <- function(pool, queue, k, result) {
  queue$results[[k]] <- result
  if (result$ending == "interrupt") pool$stopped <- "interrupt"
  if (!is.null(queue$report)) report_tasks(queue)
}

report_tasks <- function(queue, current = 0) {
  done <- lengths(queue$results) > 0
  queue$report((sum(done) + current) / length(done))
}

# The first tasks start together, so each brings the data to another worker.
send_task <- function(pool, queue, k) {
  is_first <- pool$n_supplied < min(pool$workers, length(queue$results))
  brings_data <- is_first || queue$lacks_data[k] || !pool$persistent
  pool$n_supplied <- pool$n_supplied + brings_data
  sent <- send_order(list(
    work = queue$work, task = queue$make_task(k), lease = pool$lease,
    shared = if (brings_data) pool$shared, caller = caller_settings()
  ))
  pool$running <- c(pool$running, list(list(task = k, future = sent, began = elapsed_seconds())))
}

# A future, or the error that kept it from starting. A global would take a round trip of its own.
send_order <- function(order) {
  tryCatch(
    future::future(
      bquote(asNamespace("legible")$obey_order(.(order))),
      substitute = FALSE, envir = new.env(parent = baseenv()), seed = NULL, globals = FALSE
    ),
    FutureError = identity
  )
}

receive_answer <- function(sent) {
  if (inherits(sent, "error")) {
    return(sent)
  }
  tryCatch(future::value(sent), FutureError = identity)
}

collect_answers <- function(pool, queue) {
  position <- Position(batch_has_ended, pool$running)
  if (is.na(position)) {
    # Asking takes a core from the workers, so long tasks are asked after less often.
    age <- elapsed_seconds() - pool$running[[1]]$began
    return(Sys.sleep(min(0.002 + age / 25, 0.1)))
  }
  job <- pool$running[[position]]
  pool$running[[position]] <- NULL
  answer <- receive_answer(job$future)
  if (is.null(queue)) {
    return(invisible())
  }
  if (is.null(answer)) {
    queue$lacks_data[job$task] <- TRUE
  } else if (inherits(answer, "error")) {
    queue$losses[job$task] <- queue$losses[job$task] + 1
    pool$n_lost <- pool$n_lost + 1
  } else {
    return(record_result(pool, queue, job$task, answer))
  }
  queue$waiting <- c(job$task, queue$waiting)
}

# What the workers hand in goes to the `queue`, if there is one.
stop_workers <- function(pool, queue = NULL) {
  if (!file.exists(pool$lease)) {
    return(invisible())
  }
  unlink(pool$lease)
  reason <- pool$stopped
  until <- elapsed_seconds() + seconds_to_hand_in
  tryCatch(
    while (length(pool$running) > 0 && elapsed_seconds() < until) {
      collect_answers(pool, queue)
    },
    interrupt = function(condition) NULL, error = function(cause) NULL
  )
  pool$stopped <- reason
  cancel_batches(pool$running)
}

# What a worker does. It answers NULL if it lacks the data, and forgets the data when there is no
# order.
obey_order <- function(order) {
  if (is.null(order)) {
    return(rm(list = names(worker_store), envir = worker_store))
  }
  local_caller_settings(order$caller)
  if (!is.null(order$shared)) {
    worker_store$key <- order$lease
    worker_store$shared <- order$shared
  }
  if (identical(worker_store$key, order$lease)) {
    tryCatch(
      do_work(order$work, worker_store$shared, order$task, lease_watcher(order$lease)),
      interrupt = function(condition) list(ending = "interrupt")
    )
  }
}

# The interrupt is left pending for the engine, which stops and keeps its work.
lease_watcher <- function(lease) {
  if (dir.exists(dirname(lease))) {
    function(share) {
      if (!file.exists(lease)) suspendInterrupts(rlang::interrupt())
    }
  }
}
