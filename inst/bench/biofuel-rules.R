# The slides' biofuel study, on other molecules and features: the accuracy of classing each
# property as high or low, and what the models say about octane sensitivity. Needs ranger.
#   Rscript inst/bench/biofuel-rules.R
library(legible)
source("inst/bench/biofuel-data.R")

# The slides give no thresholds. These are round numbers near the medians.
thresholds <- c(cetane = 35, ron = 95, sensitivity = 10)

classed_fuels <- function(property) {
  fuels <- read_fuels(property)
  is_high <- fuels$y >= thresholds[[property]]
  list(x = fuels[names(fuels) != "y"], y = factor(is_high, c(FALSE, TRUE), c("low", "high")))
}

models <- list(
  default = function(x, y, new_x) predict(aweml(x, y), new_x),
  rulebook = function(x, y, new_x) predict(aweml(x, y, "rulebook"), new_x),
  forest = function(x, y, new_x) predict(ranger::ranger(x = x, y = y), new_x)$predictions
)

set.seed(1)
write_fuel_result(do.call(rbind, lapply(names(thresholds), function(property) {
  fuels <- classed_fuels(property)
  scores <- lapply(models, function(model) as.data.frame(cross_validate(fuels, model)))
  data.frame(
    property,
    threshold = thresholds[[property]], molecules = length(fuels$y), high = sum(fuels$y == "high"),
    model = names(models), do.call(rbind, scores)[c("accuracy", "spread")]
  )
})), "accuracy")

fuels <- classed_fuels("sensitivity")
data <- cbind(fuels$x, sensitivity = fuels$y)
# CH3-CH2-CH2-COO-CH2-CH3, which is not among the measured molecules.
counts <- list(nC = 6, nH = 12, nO = 2, CH3 = 2, CH2 = 3, O_ether = 1, COO = 1, longest_CH2_run = 2)
ethyl_butyrate <- replace(0 * fuels$x[1, ], names(counts), counts)
fit <- aweml(sensitivity ~ ., data)
saveRDS(list(
  rules = rule_table(fit, top = 8, class = "high"),
  by_rule = explain(fit, ethyl_butyrate, class = "high", top = 4),
  by_feature = explain(fit, ethyl_butyrate, by = "feature", class = "high"),
  esters = c(table(data$sensitivity[data$COO > 0]))
), file.path("inst", "extdata", "biofuel-sensitivity.rds"), compress = "xz")
