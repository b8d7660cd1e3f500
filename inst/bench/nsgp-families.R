# CPU time and peak memory of each family, as multiples of least squares on the same outcome and
# with the same budget, in the mean of three seeds. Memory is read from Linux's /proc.
#
#   Rscript inst/bench/nsgp-families.R
source("inst/bench/nsgp-protocol.R")

# Runs in a new process, whose peak memory is then that of one fit.
measure <- function(seed, name, least_squares, n, generations) {
  options(legible.kernels = "avx2")
  set.seed(seed)
  data <- data.frame(matrix(stats::runif(5 * n, 1, 5), n))
  mean <- data$X1 * data$X2 / (data$X3 + data$X4) + sqrt(data$X5)
  case <- switch(name,
    binomial = list(stats::binomial(), stats::rbinom(n, 1, stats::plogis(mean - 3))),
    poisson = list(stats::poisson(), stats::rpois(n, 3 * mean)),
    Gamma = list(stats::Gamma("log"), mean * stats::rgamma(n, 50, 50)),
    relative = list("relative", mean * stats::rgamma(n, 50, 50)),
    robust = list("robust", mean + 0.3 * stats::rt(n, 2)),
    quantile = list(legible::quantile_loss(0.9), mean + 0.3 * stats::rexp(n))
  )
  data$y <- case[[2]]
  control <- legible::nsgp_control(generations = generations, patience = Inf, settle = FALSE)
  family <- if (least_squares) stats::gaussian() else case[[1]]
  megabytes <- function(field) {
    as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  gc()
  # This resets the peak.
  cat("5", file = "/proc/self/clear_refs")
  before <- megabytes("^VmRSS")
  time <- system.time(legible::nsgp(y ~ ., data, family = family, control = control, threads = 1))
  c(cpu_s = sum(time[1:2]), peak_mb = megabytes("^VmHWM"), added_mb = megabytes("^VmHWM") - before)
}

cases <- expand.grid(
  family = c("binomial", "poisson", "Gamma", "relative", "robust", "quantile"),
  rows = c(1e3, 1e5), stringsAsFactors = FALSE
)
cases$generations <- ifelse(cases$rows > 1e3, 100, 300)
figures <- do.call(rbind, Map(function(family, n, generations) {
  over_seeds <- function(least_squares) {
    run <- function(seed) callr::r(measure, list(seed, family, least_squares, n, generations))
    rowMeans(vapply(1:3, run, double(3)))
  }
  own <- over_seeds(FALSE)
  ratios <- own / over_seeds(TRUE)
  c(own, stats::setNames(ratios, c("time_ratio", "peak_ratio", "added_ratio")))
}, cases$family, cases$rows, cases$generations, USE.NAMES = FALSE))
store_result(cbind(cases, figures), "nsgp-families")
