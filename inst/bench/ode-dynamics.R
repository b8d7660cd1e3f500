# Writes ode-dynamics.csv: the Dynamics protocol at its three settings. The argument is the number
# of seeds for each setting with noise. Tuning used seeds from 101 on.
source("inst/bench/ode-protocol.R")

seeds <- seq_len(as.integer(c(commandArgs(trailingOnly = TRUE), 1)[1]))
settings <- rbind(
  data.frame(noise = 0, kept = 1, seed = 1),
  expand.grid(noise = 0.05, kept = c(1, 0.5), seed = seeds)
)
runs <- merge(data.frame(system = unique(odebench$system)), settings)
results <- do.call(rbind, Map(run_dynamics, runs$system, runs$noise, runs$kept, runs$seed))
measured <- c("reconstructed", "generalised", "cpu_s")
results[measured] <- signif(results[measured], 5)
utils::write.csv(results, "inst/extdata/ode-dynamics.csv", row.names = FALSE)
print(stats::aggregate(
  cbind(systems = 1, reconstructed = reconstructed > 0.9, generalised = generalised > 0.9) ~
    held_out + seed + kept + noise, results, sum
))
print(stats::aggregate(cpu_s ~ kept + noise, results, stats::quantile))
