# The engine beside release 0.1.0, which is installed in the library given. The two take turns, each
# in a process of its own. It needs callr, and Linux's /proc for memory.
#
#   Rscript inst/bench/nsgp-release-speed.R LIBRARY
source("inst/bench/nsgp-protocol.R")
released <- commandArgs(trailingOnly = TRUE)
stopifnot(length(released) == 1)

# A `task` is "default", for a call with no setting changed, or the kernels for the paper's search.
measure <- function(task, dataset, seed) {
  source("inst/bench/nsgp-protocol.R", local = TRUE)
  training <- split_fold(z_scored(paper_data(dataset)), 0)$training
  settings <- list(y ~ ., training, threads = 1)
  if (task != "default") {
    options(legible.kernels = task)
    settings <- c(settings, objective = "size", validation = 0, control = list(speed_control()))
  }
  set.seed(seed)
  cpu_s <- cpu_seconds(fit <- do.call(nsgp, settings))
  peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
  c(
    cpu_s = cpu_s, peak_mb = as.numeric(gsub("\\D", "", peak)) / 1024,
    billion_node_rows_per_s = fit$nodes_evaluated * nrow(unique(training)) / cpu_s / 1e9
  )
}

libraries <- list(now = .libPaths(), released = c(released, .libPaths()))
compare <- function(task, dataset) {
  runs <- sapply(1:5, simplify = "array", function(seed) {
    sapply(libraries, function(paths) callr::r(measure, list(task, dataset, seed), paths))
  })
  data.frame(task, dataset, version = names(libraries), t(apply(runs, 1:2, stats::median)))
}

plan <- rbind(
  expand.grid(dataset = speed_sets, task = c("baseline", "avx2"), stringsAsFactors = FALSE),
  data.frame(dataset = setdiff(speed_sets, "korns12"), task = "default")
)
result <- do.call(rbind, Map(compare, plan$task, plan$dataset))
# The default search evaluates most formulas on a sample of the rows.
result$billion_node_rows_per_s[result$task == "default"] <- NA
store_result(result, "nsgp-release-speed")
