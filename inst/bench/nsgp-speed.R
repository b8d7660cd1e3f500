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
  control <- nsgp_paper(max_size = 30, standardize = FALSE, cache = FALSE, demote_duplicates = TRUE)
  set.seed(seed)
  seconds <- cpu_seconds(
    fit <- nsgp(y ~ ., training, "size", validation = 0, control = control, threads = 1)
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

median_of_runs <- function(dataset, engine, run) {
  medians <- apply(vapply(1:5, run, double(4)), 1, stats::median)
  data.frame(
    dataset, engine,
    mean_nodes = medians[2], cpu_s = medians[3], billion_node_rows_per_s = medians[4] / 1e9
  )
}

speeds <- lapply(c("yacht", "airfoil", "tower", "korns12"), function(dataset) {
  training <- split_fold(z_scored(paper_data(dataset)), 0)$training
  ours <- lapply(c("avx512", "avx2", "baseline"), function(kernels) {
    median_of_runs(dataset, kernels, function(seed) time_ours(training, seed, kernels))
  })
  theirs <- if (!is.na(peer)) {
    median_of_runs(dataset, "peer", function(seed) time_peer(training, seed))
  }
  do.call(rbind, c(ours, list(theirs)))
})
store_result(do.call(rbind, speeds), "nsgp-speed")

airfoil <- paper_data("airfoil")
seconds <- vapply(1:21, function(seed) {
  set.seed(seed)
  cpu_seconds(nsgp(y ~ ., airfoil, control = nsgp_paper(), threads = 1))
}, 0)
store_result(data.frame(dataset = "airfoil", cpu_s = stats::median(seconds)), "nsgp-paper-run")
