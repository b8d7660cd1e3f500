# The formula that nsgp() chooses for the cetane number, and the R squared of that whole procedure
# by five-fold cross-validation, beside a linear model's and aweml()'s.
#   Rscript inst/bench/biofuel-formula.R
library(legible)
source("inst/bench/biofuel-data.R")

fuels <- read_fuels("cetane")
fold <- protocol_folds(nrow(fuels)) %% 5

# A row on which a formula is undefined gets the training mean.
r_squared <- function(fitter) {
  misses <- lapply(0:4, function(k) {
    predicted <- suppressWarnings(predict(fitter(y ~ ., fuels[fold != k, ]), fuels[fold == k, ]))
    fuels$y[fold == k] - replace(predicted, is.na(predicted), mean(fuels$y[fold != k]))
  })
  1 - sum(unlist(misses)^2) / sum((fuels$y - mean(fuels$y))^2)
}

set.seed(1)
chosen <- subset(legible:::front_table(nsgp(y ~ ., fuels)), chosen)
write_fuel_result(data.frame(
  formula = chosen$label, size = chosen$size,
  nsgp = r_squared(nsgp), lm = r_squared(lm), aweml = r_squared(aweml)
), "formula")
