# Time and memory against rows, columns and threads. It needs Linux and two idle cores.
#
#   Rscript inst/bench/nsgp-scaling.R
source("inst/bench/nsgp-protocol.R")

# Runs in a new process, so that the peak of its memory is its own.
measure <- function(search, rows, columns, threads, max_time, interrupt_after) {
  megabytes <- function(field) {
    as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  set.seed(1)
  data <- as.data.frame(matrix(stats::runif(columns * rows, 1, 5), rows))
  data$y <- data$V1 * sin(data$V2) + data$V3 / data$V4 + log(data$V5) + stats::rnorm(rows, sd = 0.5)
  control <- switch(search,
    default = legible::nsgp_control(max_time = max_time),
    # Without a cache every generation does the same work, whatever the rows.
    paper = legible::nsgp_paper(
      generations = 10, max_time = max_time, max_size = 30, cache = FALSE, demote_duplicates = TRUE
    )
  )
  invisible(gc())
  writeLines("5", "/proc/self/clear_refs")
  before <- megabytes("VmRSS")
  if (is.finite(interrupt_after)) {
    system(sprintf("(sleep %g; kill -INT %d)", interrupt_after, Sys.getpid()), wait = FALSE)
  }
  seconds <- system.time(
    fit <- legible::nsgp(y ~ ., data, control = control, threads = threads), gcFirst = FALSE
  )[["elapsed"]]
  c(
    seconds = seconds, data_mb = 8 * rows * (columns + 1) / 2^20,
    extra_mb = megabytes("VmHWM") - before,
    mse_over_noise = min(legible::front(fit)$validation_mse) / 0.25
  )
}

runs <- function(search, rows, columns = 10, threads = 2, max_time = Inf, interrupt_after = Inf) {
  data.frame(search, rows, columns, threads, max_time, interrupt_after)
}
plan <- rbind(
  runs("default", rep(c(1e3, 1e5), each = 2), threads = 1:2),
  runs("default", 1e6, max_time = c(Inf, 2, Inf), interrupt_after = c(Inf, Inf, 2)),
  runs("default", 1e4, columns = c(100, 1000)),
  runs("paper", c(1e5, 1e5, 1e6), threads = c(1, 2, 2))
)

# The median of three rounds, each of which goes through the whole plan.
rounds <- sapply(1:3, simplify = "array", function(round) {
  sapply(seq_len(nrow(plan)), function(row) callr::r(measure, as.list(plan[row, ])))
})
store_result(cbind(plan, t(apply(rounds, 1:2, stats::median))), "nsgp-scaling")
