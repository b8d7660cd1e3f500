# The quality of fronts against Operon's recorded ones, on z-scored data and one thread.
# The limits are wall seconds, so it needs an idle core.
#
#   Rscript inst/bench/nsgp-fronts.R
source("inst/bench/nsgp-protocol.R")

options(legible.kernels = "avx2")
caps <- c(7, 15, 30)
real_sets <- c("airfoil", "dowchemical", "energycooling", "energyheating", "tower", "yacht")

peers <- read_outside("reference/peer_fronts.csv")
peers <- peers[peers$peer %in% c("operon_plain", "operon_plain_noLM", "operon_weighted"), ]
peers <- stats::aggregate(test_mse ~ peer + dataset + cap, peers, stats::median)
operon <- stats::aggregate(cbind(operon_mse = test_mse) ~ dataset + cap, peers, min)

# A cell is the median over five folds.
cells <- function(dataset, seconds, as_peers) {
  data <- z_scored(paper_data(dataset))
  control <- timed_control(seconds, operators = peer_operators, avoid_poles = !as_peers)
  runs <- vapply(0:4, function(fold) {
    rows <- split_fold(data, fold)
    set.seed(fold)
    cpu <- cpu_seconds(fit <- nsgp(
      y ~ ., rows$training, if (as_peers) "size" else "phi", rows$validation, control,
      threads = 1, family = if (as_peers) stats::gaussian() else "auto"
    ))
    c(test_error_under(fit, rows$test, caps), cpu)
  }, double(4))
  data.frame(
    settings = if (as_peers) "size, poles allowed" else "default", seconds, dataset, cap = caps,
    test_mse = apply(runs[1:3, ], 1, stats::median), cpu_s = mean(runs[4, ])
  )
}

plan <- rbind(
  data.frame(dataset = real_sets, seconds = 0.25, as_peers = TRUE),
  data.frame(dataset = real_sets, seconds = 5, as_peers = FALSE)
)
result <- do.call(rbind, Map(cells, plan$dataset, plan$seconds, plan$as_peers))
result <- merge(result, operon)
result <- result[order(result$settings, result$seconds, result$dataset, result$cap), ]
store_result(result, "nsgp-fronts")

print(stats::aggregate(
  cbind(front_ratio = test_mse / operon_mse) ~ settings + seconds,
  result, function(ratio) exp(mean(log(ratio)))
))
