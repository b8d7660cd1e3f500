# Fits the prices of sums in src/fit/prices.h by coordinate search.
#
#   Rscript inst/bench/nsgp-prices.R product=3 curve=3 ...
#
# Each named price is tried at two thirds and at one and a half times its value, in turn, and moves
# if the worth rises by more than its standard error and by `least_gain`. Every trial is a row of
# inst/extdata/nsgp-prices.csv. The problems are those of nsgp-prices-problems.R.
source("inst/bench/nsgp-prices-problems.R")

least_gain <- 0.001
# Noise must stay a constant in this share of runs, which leaves a margin over the 90% promised.
least_constant <- 0.93

problems <- c(table_problems(), class_problems(), noise_problems())
kind <- vapply(problems, `[[`, "", "kind")
set <- vapply(problems, `[[`, "", "set")

# The mean gain over the sets, and its standard error.
gain_of <- function(scores, before) {
  gains <- tapply((scores - before)[kind != "noise"], set[kind != "noise"], mean)
  c(gain = mean(gains), error = stats::sd(gains) / sqrt(length(gains)))
}

given <- strsplit(commandArgs(trailingOnly = TRUE), "=")
prices <- stats::setNames(as.numeric(vapply(given, `[`, "", 2)), vapply(given, `[`, "", 1))
best <- replayed(problems, prices)$score
trials <- NULL
for (name in names(prices)) {
  for (value in prices[[name]] * c(2 / 3, 3 / 2)) {
    runs <- replayed(problems, replace(prices, name, value))
    change <- gain_of(runs$score, best)
    constant <- mean(runs$score[kind == "noise"])
    moves <- change[["gain"]] > max(change[["error"]], least_gain) && constant >= least_constant
    trials <- rbind(trials, data.frame(
      price = name, from = prices[[name]], to = value, as.list(change), constant,
      terms = mean(runs$terms[kind != "noise"]), moves
    ))
    if (moves) {
      best <- runs$score
      prices[[name]] <- value
      break
    }
  }
}
store_result(trials, "nsgp-prices")
