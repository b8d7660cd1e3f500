# How often the 95% confidence band of a default fit holds the true curve, and how wide it is in
# standard deviations of the noise. Every third curve was kept out of tuning.
#
#   Rscript inst/bench/nsgp-bands.R [samples of each curve]
source("inst/bench/nsgp-protocol.R")
source("inst/bench/nsgp-bands-curves.R")
samples <- as.integer(c(commandArgs(trailingOnly = TRUE), 8)[1])

judge <- function(curve, seed) {
  sample <- band_sample(curve, seed)
  probes <- sample$probes
  band <- suppressWarnings(suppressMessages(
    predict(nsgp(y ~ x, sample$data, threads = 1), probes, interval = "confidence")
  ))
  holds <- (band[, "lwr"] <= probes$truth & probes$truth <= band[, "upr"]) %in% TRUE
  widths <- (band[, "upr"] - band[, "lwr"]) / probes$noise
  c(stats::setNames(holds, c("smallest", "median", "largest", "beyond")), width = mean(widths[1:3]))
}

means <- t(vapply(seq_along(band_curves), function(k) {
  rowMeans(vapply(1000 * k + 100 + seq_len(samples), judge, double(5), curve = band_curves[[k]]))
}, double(5)))
kept_out <- seq_along(band_curves) %% 3 == 0
store_result(data.frame(curve = names(band_curves), samples, means, kept_out), "nsgp-bands")
print(rbind(all = colMeans(means), kept_out = colMeans(means[kept_out, ])))
