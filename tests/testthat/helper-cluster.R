local_loopback_cluster <- function(env = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("future")
  cluster <- parallel::makePSOCKcluster(2, master = "127.0.0.1")
  # Closing a connection ends its worker, and unlike stopCluster() works when one has died.
  withr::defer(for (node in cluster) try(close(node$con), silent = TRUE), env)
  parallel::clusterCall(cluster, eval, call(".libPaths", .libPaths()))
  local_future_plan(future::cluster, workers = cluster, env = env)
  cluster
}

# Each time a worker enters the package's function `name`, it evaluates `code` there.
trace_on_workers <- function(cluster, name, code) {
  tracing <- bquote({
    trace(.(name), quote(.(substitute(code))), where = asNamespace("legible"), print = FALSE)
  })
  parallel::clusterCall(cluster, eval, tracing)
}
