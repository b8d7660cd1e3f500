# Censored times and many classes.
#
#   Rscript inst/bench/nsgp-outcomes.R PROTOCOL
#
# A protocol is one of the names below. Each writes inst/extdata/nsgp-outcomes-PROTOCOL.csv.
source("inst/bench/nsgp-outcomes-protocol.R")

protocols <- list(
  survival = survival_protocol, classes = many_class_protocol, planted = planted_protocol,
  noise = outcome_noise_protocol, cost = outcome_cost_protocol
)

for (name in match.arg(commandArgs(trailingOnly = TRUE), names(protocols), several.ok = TRUE)) {
  store_result(protocols[[name]](), paste0("nsgp-outcomes-", name))
}
