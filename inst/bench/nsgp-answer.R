# The starred formula of a call with no setting changed.
#
#   Rscript inst/bench/nsgp-answer.R PROTOCOL
#
# A protocol is one of the names below. Each writes inst/extdata/nsgp-answer-PROTOCOL.csv.
source("inst/bench/nsgp-answer-protocol.R")

protocols <- list(
  empirical = empirical_protocol,
  noisy = noisy_protocol,
  wild = function() noisy_protocol(wild = 0.1, settings = function(law) list(family = "robust")),
  useless = function() noisy_protocol(useless = 20),
  noise = pure_noise_protocol,
  blackbox = black_box_protocol,
  classes = two_class_protocol,
  realistic = function() exact_protocol("laws/realistic.csv", 200),
  erbench = function() exact_protocol("laws/erbench.csv", 200),
  extrapolation = extrapolation_protocol,
  bonus = function() exact_protocol("laws/bonus.csv", 1000)
)

for (name in match.arg(commandArgs(trailingOnly = TRUE), names(protocols), several.ok = TRUE)) {
  store_result(protocols[[name]](), paste0("nsgp-answer-", name))
}
