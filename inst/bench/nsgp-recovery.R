# Recovery of the 100 Feynman laws from 1000 rows, in 5 seconds each on one thread.
#
#   Rscript inst/bench/nsgp-recovery.R [noisy]
#
# A law is recovered if a member of the front has at most 10 nodes more than the law and, on 1000
# fresh rows without noise, an MSE below 1e-10 of the variance. With "noisy", the training outcome
# has noise of 1% of its SD, and the bar is 1e-6: a hundredth of the variance of that noise.
source("inst/bench/nsgp-protocol.R")
noisy <- identical(commandArgs(trailingOnly = TRUE), "noisy")
laws <- read_outside("feynman.csv")

recover <- function(index) {
  law <- laws[index, ]
  set.seed(index)
  training <- draw_law(law, 1000)
  fresh <- draw_law(law, 1000)
  if (noisy) training$y <- training$y + stats::rnorm(1000, sd = 0.01 * stats::sd(training$y))
  cpu_s <- cpu_seconds(
    fit <- nsgp(y ~ ., training, validation = 0, control = timed_control(5), threads = 1)
  )
  small <- front(fit)$size <= formula_features(law$formula)$size + 10
  error <- min(front_errors(fit, fresh)[small]) / stats::var(fresh$y)
  data.frame(law = law$name, recovered = error < if (noisy) 1e-6 else 1e-10, error, cpu_s)
}

result <- do.call(rbind, lapply(seq_len(nrow(laws)), recover))
store_result(result, if (noisy) "nsgp-recovery-noisy" else "nsgp-recovery")
cat(sum(result$recovered), "of", nrow(result), "recovered\n")
