# What experiments, islands and stability() all need to run on a future plan.

# 0 when the runs stay in this process.
future_workers <- function() {
  if (!requireNamespace("future", quietly = TRUE) || inherits(future::plan(), "sequential")) {
    return(0)
  }
  future::nbrOfWorkers()
}

batch_has_ended <- function(job) {
  inherits(job$future, "error") || tryCatch(future::resolved(job$future), error = function(e) TRUE)
}

# Workers do not hear Ctrl-C. Before future 1.49 they cannot be stopped, and finish their batch.
cancel_batches <- function(jobs) {
  if ("cancel" %in% getNamespaceExports("future")) {
    cancel <- getExportedValue("future", "cancel")
    for (job in jobs) if (inherits(job$future, "Future")) try(cancel(job$future), silent = TRUE)
  }
}

legible_version <- function() unname(getNamespaceVersion("legible"))

# What a worker must share with its caller, for a seed to give the same result.
caller_settings <- function() {
  list(version = legible_version(), kernels = getOption("legible.kernels"))
}

local_caller_settings <- function(settings, frame = caller_env()) {
  if (legible_version() != settings$version) {
    fail("A worker has legible {legible_version()}, not {settings$version}.", "worker", frame)
  }
  rlang::local_options(legible.kernels = settings$kernels, .frame = frame)
}

# A rare level that a split leaves out of the training rows would be announced in run after run.
without_input_notes <- function(code) {
  suppressWarnings(suppressMessages(code, "legible_message"), "legible_warning")
}
