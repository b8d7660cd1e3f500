# Refits phi from the published answers. It writes, under inst/extdata:
#   survey-fits.csv       each solver on the paper's 73 samples and on the 75, with CPU seconds
#   survey-intervals.csv  95% intervals from resampling respondents, overall and by expertise
# Run it from the package root: Rscript inst/bench/survey-phi.R
library(legible)

store <- function(rows, name) {
  table <- do.call(rbind, rows)
  is_double <- vapply(table, is.double, NA)
  table[is_double] <- signif(table[is_double], 4)
  write.csv(table, file.path("inst", "extdata", name), row.names = FALSE)
}

timed_fit <- function(counts, solver, seed) {
  samples <- survey_samples(features = if (counts == "paper") "paper")
  set.seed(seed)
  time <- system.time(model <- fit_phi(samples, solver))
  coefficients <- setNames(coef(model), c("intercept", names(coef(model))[-1]))
  seconds <- time[["user.self"]] + time[["sys.self"]]
  data.frame(counts, seed, glance(model), t(coefficients), seconds)
}

# Only SGD depends on the seed.
runs <- rbind(
  data.frame(counts = "paper", solver = "sgd", seed = 1:20),
  data.frame(counts = c("paper", "tree", "tree"), solver = c("glmnet", "sgd", "glmnet"), seed = 1L)
)
store(Map(timed_fit, runs$counts, runs$solver, runs$seed), "survey-fits.csv")

answers <- survey_answers()
groups <- list(
  "Everyone" = NULL,
  "Cope with complex formulas" = list(fluency = 3),
  "Do not" = list(fluency = 1:2)
)
store(Map(function(group, expertise) {
  set.seed(1)
  model <- fit_phi(answers, expertise = expertise)
  table <- tidy(model, conf.int = TRUE)[c("term", "estimate", "conf.low", "conf.high")]
  data.frame(group, respondents = summary(model)$respondents, samples = nobs(model), table)
}, names(groups), groups), "survey-intervals.csv")
