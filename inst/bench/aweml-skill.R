# The default aweml() on the mixed tables: its skill, how much of a prediction its ten heaviest
# rules hold, the importance that it gives to shuffled copies of the columns, its mean prediction
# of a rare class, the coverage of its intervals, its calibration and its heaviest rules' values.
#   Rscript inst/bench/aweml-skill.R
library(legible)
source("inst/bench/aweml-tabular.R")

top_ten_weight <- function(fit, data) {
  why <- quietly(explain(fit, utils::head(data$new_x, 500), top = 10))
  mean(tapply(why$weight[!is.na(why$n)], why$row[!is.na(why$n)], function(weights) {
    sum(utils::head(weights, 10))
  }))
}

noise_importance <- function(data) {
  x <- with_shuffled_columns(data$x)
  features <- tidy(quietly(aweml(x, data$y)), x[1:10, ], by = "feature")
  sum(features$importance[startsWith(features$feature, "noise_")])
}

# The mean prediction over the rate, for the commonest class that makes up 1 to 5% of the training
# rows. The test rows hold too few of it, so every training row is predicted by cross-validation.
rare_class_ratio <- function(data) {
  rates <- if (is.factor(data$y)) c(table(data$y)) / length(data$y)
  rare <- rates[rates >= 0.01 & rates <= 0.05]
  if (length(rare) == 0) {
    return(NA_real_)
  }
  fold <- protocol_folds(length(data$y)) %% 5
  predicted <- lapply(0:4, function(k) {
    fit <- aweml(data$x[fold != k, ], data$y[fold != k])
    quietly(predict(fit, data$x[fold == k, ], "prob"))[, names(which.max(rare))]
  })
  mean(unlist(predicted)) / max(rare)
}

write_result(over_tabular(function(data) {
  fit <- quietly(aweml(data$x, data$y))
  predicted <- predict_tabular(fit, data)
  data.frame(
    skill = skill(data, predicted), rules = glance(fit)$rules, top_ten = top_ten_weight(fit, data),
    noise = noise_importance(data), rare_ratio = rare_class_ratio(data),
    test_rows = length(data$new_y),
    cover_50 = coverage(fit, data, 0.5), cover_80 = coverage(fit, data, 0.8),
    cover_95 = coverage(fit, data, 0.95), slope = calibration_slope(data, predicted),
    rule_values(fit, rule_table(fit, utils::head(data$x, 500)), data)
  )
}), "skill")
