# The speed-up of two islands on two workers, and an estimate for more from the costs that do not
# run in parallel. It needs two idle cores.
#
#   Rscript inst/bench/nsgp-islands.R
source("inst/bench/nsgp-protocol.R")

# The seconds of a whole fit with half the default budget, and the CPU seconds of this process.
time_fit <- function(data, islands, generations = 500) {
  control <- nsgp_control(
    generations = generations, patience = Inf, settle = FALSE, islands = islands
  )
  set.seed(1)
  time <- system.time(nsgp(y ~ ., data, family = gaussian(), control = control, threads = 1))
  c(wall = time[["elapsed"]], cpu = sum(time[1:2]))
}

cluster <- parallel::makePSOCKcluster(2, master = "127.0.0.1")
invisible(parallel::clusterCall(cluster, eval, call(".libPaths", .libPaths())))

# A worker's first task loads the packages, which is timed apart.
future::plan(future::cluster, workers = cluster)
first_use <- time_fit(data.frame(x = 1:9, y = cos(1:9)), 2, 2)[["wall"]]

figures <- lapply(c(1e3, 1e4), function(n) {
  set.seed(1)
  data <- data.frame(matrix(stats::runif(5 * n, 1, 5), n))
  data$y <- with(data, X1 * X2 / (X3 + X4) + sin(X5)) + stats::rnorm(n, sd = 0.1)
  future::plan(future::sequential)
  in_turn <- time_fit(data, 2)[["wall"]]
  future::plan(future::cluster, workers = cluster)
  parallel <- time_fit(data, 2)[["wall"]]
  # What this process spends on each island grows with their number. Short rounds cost it the same
  # as long ones.
  few <- time_fit(data, 2, 20)[["cpu"]]
  per_island <- (time_fit(data, 18, 20)[["cpu"]] - few) / 16
  estimate <- function(count) count * in_turn / 2 / (parallel + (count - 2) * per_island)
  data.frame(
    rows = n, in_turn_s = in_turn, two_workers_s = parallel, speedup = in_turn / parallel,
    first_use_s = first_use,
    serial_s_per_island = per_island, estimate_8 = estimate(8), estimate_32 = estimate(32),
    estimate_128 = estimate(128)
  )
})
parallel::stopCluster(cluster)
store_result(do.call(rbind, figures), "nsgp-islands")
