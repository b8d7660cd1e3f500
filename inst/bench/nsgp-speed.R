# Node-rows per CPU second of whole runs of the paper's algorithm, without a cache.
#
#   Rscript inst/bench/nsgp-speed.R [PEER]
#
# PEER is a program to time in the same run. Given a CSV file and a seed, it prints
# "evaluations,mean nodes,CPU seconds,node-rows per second".
source("inst/bench/nsgp-protocol.R")
peer <- commandArgs(trailingOnly = TRUE)[1]

time_ours <- function(training, seed, kernels) {
  previous <- options(legible.kernels = kernels)
  on.exit(options(previous))
  set.seed(seed)
  seconds <- cpu_seconds(
    fit <- nsgp(y ~ ., training, "size", validation = 0, control = speed_control(), threads = 1)
  )
  evaluations <- max(fit$history$evaluations)
  # Equal rows are merged before the search, so they are not counted.
  node_rows <- fit$nodes_evaluated * nrow(unique(training))
  c(evaluations, fit$nodes_evaluated / evaluations, seconds, node_rows / seconds)
}

time_peer <- function(training, seed) {
  path <- tempfile(fileext = ".csv")
  utils::write.csv(training, path, row.names = FALSE, quote = FALSE)
  as.numeric(strsplit(system2(peer, c(path, seed), stdout = TRUE), ",")[[1]])
}

engines <- c("avx512", "avx2", "baseline", if (!is.na(peer)) "peer")

# The engines take turns, so that a machine whose speed drifts favours none.
speeds <- lapply(speed_sets, function(dataset) {
  training <- split_fold(z_scored(paper_data(dataset)), 0)$training
  time_engine <- function(engine, seed) {
    if (engine == "peer") time_peer(training, seed) else time_ours(training, seed, engine)
  }
  runs <- sapply(1:9, function(seed) sapply(engines, time_engine, seed), simplify = "array")
  medians <- apply(runs, 1:2, stats::median)
  data.frame(
    dataset, engine = engines,
    mean_nodes = medians[2, ], cpu_s = medians[3, ], billion_node_rows_per_s = medians[4, ] / 1e9
  )
})
print(do.call(rbind, speeds), digits = 3, row.names = FALSE)

airfoil <- paper_data("airfoil")
seconds <- vapply(1:21, function(seed) {
  set.seed(seed)
  cpu_seconds(nsgp(y ~ ., airfoil, control = nsgp_paper(), threads = 1))
}, 0)
store_result(data.frame(dataset = "airfoil", cpu_s = stats::median(seconds)), "nsgp-paper-run")
