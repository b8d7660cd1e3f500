# As nsgp-fixture.R, for censored outcomes and many classes. Each case has several requests to
# predict(), since a baseline hazard or cut points are stored beside the formula.
library(legible)
source("tests/testthat/helper-family.R")

data <- outcome_data(60)
survival <- list(list(type = "survival", times = 5, interval = "confidence"), list(type = "median"))
limits <- list(list(interval = "prediction"))
classes <- list(list(type = "prob", interval = "confidence"), list(type = "class"))
settings <- list(
  cox = list(survival, survival::Surv(entry, time, status) ~ a + g + strata(site)),
  bare_cox = list(survival[2], survival::Surv(time, status) ~ a + g, keep_data = FALSE),
  censored = list(limits, survival::Surv(amount, seen, type = "left") ~ a + g),
  relative = list(
    limits, survival::Surv(low, high, type = "interval2") ~ a + g, family = "relative"
  ),
  ordinal = list(classes, grade ~ a + g),
  multinomial = list(classes, kind ~ a + g),
  class_template = list(classes, kind ~ a, template = ~ k + m * log(a))
)

set.seed(1)
cases <- lapply(settings, function(own) {
  fit <- do.call(nsgp, c(own[-1], list(data = data, control = nsgp_control(20, 3))))
  requests <- c(list(list()), own[[1]])
  predictions <- lapply(requests, function(more) do.call(predict, c(list(fit, data), more)))
  list(fit = fit, requests = requests, predictions = predictions, coef = coef(fit))
})
path <- sprintf("tests/testthat/fixtures/nsgp-outcomes-format-%d.rds", cases$cox$fit$format_version)
stopifnot("this format already has its fixture" = !file.exists(path))
saveRDS(list(data = data, cases = cases), path, compress = "xz")
