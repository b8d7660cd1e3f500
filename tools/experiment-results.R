# Recomputes the experiments that the reproduction vignette reads, into inst/extdata/.
# Run it from the top folder, with the package installed and the paper's data at hand.
#
#   Rscript tools/experiment-results.R            all three
#   Rscript tools/experiment-results.R paper      some of: paper, diverse, default
#
# To use two cores, set R_FUTURE_PLAN=multisession and MC_CORES=2. The results are the same.

library(legible)
source("inst/bench/experiment-designs.R")

chosen <- commandArgs(trailingOnly = TRUE)
if (length(chosen) == 0) chosen <- names(experiment_designs)
if (!all(chosen %in% names(experiment_designs))) {
  stop("Choose from ", toString(names(experiment_designs)), ".", call. = FALSE)
}

stored_file <- function(name) file.path("inst", "extdata", paste0("experiment-", name))

write_rounded <- function(table, file) {
  rounded <- rapply(table, signif, "numeric", how = "replace")
  write.csv(rounded, file, row.names = FALSE, quote = FALSE)
}

# The whole object, which the examples use, and its Table 2.
store_experiment <- function(experiment) {
  saveRDS(experiment, stored_file("paper.rds"), compress = "xz")
  write_rounded(as.data.frame(compare_objectives(experiment)), stored_file("table2.csv"))
}

# Long formulas would take megabytes, so only their figures are kept.
store_figures <- function(experiment, name) {
  figures <- as.data.frame(experiment)[c(
    "dataset", "objective", "run", "size", "phi", "complexity",
    "train_mse", "validation_mse", "test_mse"
  )]
  write_rounded(figures, xzfile(stored_file(paste0(name, ".csv.xz"))))
}

for (name in chosen) {
  time <- system.time(experiment <- run_design(name))
  stopifnot(experiment$runs$finished)
  if (name == "paper") store_experiment(experiment) else store_figures(experiment, name)
  message(sprintf(
    "%s: %d runs in %.0f s, with %.0f CPU seconds in this process",
    name, nrow(experiment$runs), time[["elapsed"]], time[["user.self"]] + time[["sys.self"]]
  ))
}
