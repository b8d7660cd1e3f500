# CPU time and memory of a default fit on one thread, against rows and columns. It needs callr, and
# Linux's /proc for memory.
#
#   Rscript inst/bench/nsgp-scaling.R

source("inst/bench/nsgp-protocol.R")

# Runs in a new process, so that the peak of its memory is its own.
measure <- function(rows, columns) {
  source("inst/bench/nsgp-protocol.R", local = TRUE)
  megabytes <- function(field) {
    as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  options(legible.kernels = "avx2")
  data <- scaling_data(rows, columns)
  invisible(gc())
  writeLines("5", "/proc/self/clear_refs")
  before <- megabytes("VmRSS")
  cpu_s <- cpu_seconds(fit <- nsgp(y ~ ., data, threads = 1))
  c(
    cpu_s = cpu_s, data_mb = 8 * rows * (columns + 1) / 2^20,
    extra_mb = megabytes("VmHWM") - before, mse_over_noise = min(front(fit)$validation_mse) / 0.25
  )
}

plan <- data.frame(rows = c(1e5, 1e6, 1e4, 1e4), columns = c(10, 10, 100, 1000))
figures <- sapply(seq_len(nrow(plan)), function(row) callr::r(measure, as.list(plan[row, ])))
store_result(cbind(plan, t(figures)), "nsgp-scaling")
