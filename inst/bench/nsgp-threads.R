# Wall seconds of 300 generations on one thread and on two. It needs two idle cores.
#
#   Rscript inst/bench/nsgp-threads.R

source("inst/bench/nsgp-protocol.R")

plan <- expand.grid(threads = 1:2, rows = c(1e3, 1e5))
plan$seconds <- mapply(function(threads, rows) {
  data <- scaling_data(rows, 10)
  control <- nsgp_control(generations = 300, patience = Inf, settle = FALSE)
  system.time(nsgp(y ~ ., data, control = control, threads = threads))[["elapsed"]]
}, plan$threads, plan$rows)
store_result(plan, "nsgp-threads")
