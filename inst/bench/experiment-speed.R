# Times the paper's whole experiment: 13 data sets, 2 objectives and 50 runs, on 2 workers. The time
# includes starting the workers, reading the data and saving every run to a folder.
#
#   Rscript inst/bench/experiment-speed.R [file.csv]
#
# It needs the package future and the paper's data (see ?paper_data), and a machine with nothing
# else to do.

library(legible)

output <- c(commandArgs(trailingOnly = TRUE), "inst/extdata/experiment-speed.csv")[1]
workers <- 2

# Any download happens here, before the clock starts.
invisible(lapply(paper_datasets(), paper_data))

seconds <- system.time({
  future::plan(future::multisession, workers = workers)
  experiment <- run_experiment(seed = 1, folder = tempfile())
})[["elapsed"]]
future::plan(future::sequential)
stopifnot(experiment$runs$finished)

timing <- data.frame(
  runs = nrow(experiment$runs), workers = workers, wall_seconds = round(seconds, 1),
  target_seconds = 180
)
print(timing, row.names = FALSE)
write.csv(timing, output, row.names = FALSE)
