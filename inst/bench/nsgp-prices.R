# Fits the prices of src/fit/prices.h by coordinate search.
#
#   Rscript inst/bench/nsgp-prices.R product=3 curve=2.3 ...
#
# Each named price is tried at two thirds and at one and a half times its value, in turn, and moves
# if the worth rises by more than `least_gain`. The problems are the sets that are not kept out, on
# other splits than those reported, and simulated laws and noise.
source("inst/bench/nsgp-answer-protocol.R")

least_gain <- 0.005
tuning_seeds <- 50:52

# Only these prices are of sums, for which a short evolution will do.
sum_prices <- c(
  "any_sum", "rebate", "product", "crowding", "curve", "hinge", "step", "plain_repeat", "log_link",
  "ridge"
)

measures_at <- function(prices) {
  control <- nsgp_control(generations = if (all(names(prices) %in% sum_prices)) 25 else 1000)
  control$tuning <- list(prices = as.list(prices))
  settings <- function(...) list(control = control)
  sets <- black_box_sets()[!is_kept_out(seq_along(black_box_sets()))]
  noise <- pure_noise_protocol(10, tuning_seeds[1], control = control)
  laws <- noisy_protocol(tuning_seeds[1], keep = !is_kept_out(1:54), settings = settings)
  c(
    tables = mean(vapply(tuning_seeds, function(seed) {
      mean(black_box_protocol(seed, sets, control = control)$r2)
    }, 0)),
    classes = mean(two_class_protocol(0:2, !is_kept_out(1:15), control = control)$skill),
    laws = mean(laws$found),
    constant = sum(noise$constant) / sum(noise$runs)
  )
}

# Noise must stay a constant in 93% of runs, which leaves a margin over the 90% that is promised.
worth_of <- function(prices) {
  measures <- measures_at(prices)
  print(round(c(prices, measures), 4))
  sum(measures[1:3] * c(1, 0.3, 0.3)) + min(measures[["constant"]] - 0.93, 0)
}

given <- strsplit(commandArgs(trailingOnly = TRUE), "=")
prices <- stats::setNames(as.numeric(vapply(given, `[`, "", 2)), vapply(given, `[`, "", 1))
best <- worth_of(prices)
for (name in names(prices)) {
  for (value in prices[[name]] * c(2 / 3, 3 / 2)) {
    worth <- worth_of(replace(prices, name, value))
    if (worth > best + least_gain) {
      best <- worth
      prices[[name]] <- value
    }
  }
}
print(prices)
