# Stores the default search's results with and without shapes and units, in about half an hour.
# Name "shapes", "exact" or "noisy" to run only those. Every third problem, and these seeds,
# played no part in choosing the settings.
source("inst/bench/nsgp-constraints-protocol.R")

with_and_without_units <- function(protocol, ...) {
  do.call(rbind, lapply(c(FALSE, TRUE), function(constrained) {
    result <- protocol(..., settings = if (constrained) law_units else function(law) NULL)
    cbind(result, constrained)
  }))
}

# One seed is too few for shapes, since a lucky run can cut a problem's error tenfold.
parts <- list(
  shapes = function() do.call(rbind, lapply(0:9, shape_protocol)),
  exact = function() with_and_without_units(exact_protocol, "laws/bonus.csv", 1000),
  noisy = function() with_and_without_units(noisy_protocol)
)
chosen <- commandArgs(trailingOnly = TRUE)
for (name in if (length(chosen) > 0) chosen else names(parts)) {
  result <- parts[[name]]()
  store_result(result[names(result) != "formula"], paste0("nsgp-constraints-", name))
}
