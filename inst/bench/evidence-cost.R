# What it costs to ask how much each row counts for, where the rows are unweighted and independent:
# the share of a default fit's time, by R's profiler, that is spent in the functions of the files
# on evidence. Run it from the package's root.
#   Rscript inst/bench/evidence-cost.R
source("inst/bench/nsgp-protocol.R")

code <- unlist(lapply(dir("R", "evidence|nsgp-dependence", full.names = TRUE), readLines))
defined <- sub(" <- .*", "", grep("^\\w+ <- function", code, value = TRUE))
# The whole search runs inside this one.
watched <- sprintf("\"%s\"", setdiff(defined, "search_with_family"))

evidence_share <- function(fitter, rows, seconds = 10) {
  data <- scaling_data(rows, 8)
  log <- tempfile()
  utils::Rprof(log, interval = 0.002)
  spent <- 0
  while (spent < seconds) spent <- spent + cpu_seconds(match.fun(fitter)(y ~ ., data, threads = 1))
  utils::Rprof(NULL)
  stacks <- strsplit(readLines(log)[-1], " ")
  mean(vapply(stacks, function(calls) any(calls %in% watched), NA))
}

cases <- expand.grid(fitter = c("nsgp", "aweml"), rows = 10^(2:4), stringsAsFactors = FALSE)
cases$share <- mapply(evidence_share, cases$fitter, cases$rows)
store_result(cases, "evidence-cost")
