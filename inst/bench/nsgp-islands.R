# The speed-up of two islands on two workers. It needs two idle cores.
#
#   Rscript inst/bench/nsgp-islands.R
source("inst/bench/nsgp-protocol.R")

# The seconds of a whole fit with half the default budget.
time_fit <- function(data, islands, generations = 500) {
  control <- nsgp_control(
    generations = generations, patience = Inf, settle = FALSE, islands = islands
  )
  set.seed(1)
  time <- system.time(nsgp(y ~ ., data, family = gaussian(), control = control, threads = 1))
  time[["elapsed"]]
}

cluster <- parallel::makePSOCKcluster(2, master = "127.0.0.1")
invisible(parallel::clusterCall(cluster, eval, call(".libPaths", .libPaths())))
plans <- list(
  multisession = future::tweak(future::multisession, workers = 2),
  cluster = future::tweak(future::cluster, workers = cluster)
)

measure <- function(plan, n) {
  set.seed(1)
  data <- data.frame(matrix(stats::runif(5 * n, 1, 5), n))
  data$y <- data$X1 * data$X2 / (data$X3 + data$X4) + sin(data$X5) + stats::rnorm(n, sd = 0.1)
  future::plan(future::sequential)
  in_turn <- time_fit(data, 2)
  future::plan(plans[[plan]])
  # A worker's first task loads the packages.
  time_fit(data, 2, 2)
  parallel <- time_fit(data, 2)
  data.frame(
    plan,
    rows = n, in_turn_s = in_turn, two_workers_s = parallel, speedup = in_turn / parallel
  )
}

figures <- Map(measure, rep(names(plans), each = 2), c(1e3, 1e4))
future::plan(future::sequential)
parallel::stopCluster(cluster)
store_result(do.call(rbind, figures), "nsgp-islands")
