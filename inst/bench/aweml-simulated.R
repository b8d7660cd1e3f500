# The default aweml() on simulated data, where the truth is known: how well each feature's
# contributions follow its effect, the mean prediction of a rare event, the coverage of intervals
# for a skewed outcome, and the values to expect of rules.
#   Rscript inst/bench/aweml-simulated.R
library(legible)
source("inst/bench/aweml-tabular.R")

effects <- list(
  line = function(x) 2 * x, wave = function(x) sin(6 * x), step = function(x) 1 * (x > 0.6),
  bowl = function(x) 6 * (x - 0.5)^2, weak = function(x) 0.8 * x
)

# As many columns again are noise.
contribution_correlations <- function(rows) {
  columns <- c(names(effects), paste0("noise_", seq_along(effects)))
  x <- as.data.frame(replicate(10, runif(rows + 1000), simplify = FALSE), col.names = columns)
  truth <- mapply(function(effect, values) effect(values), effects, x[names(effects)])
  y <- rowSums(truth) + rnorm(nrow(x), sd = 0.5)
  why <- explain(aweml(x[1:rows, ], y[1:rows]), x[-(1:rows), ], by = "feature")
  found <- vapply(names(effects), function(name) {
    own <- why[why$feature == name, ]
    cor(replace(numeric(1000), own$row, own$contribution), truth[-(1:rows), name])
  }, 0)
  data.frame(measure = "correlation", case = names(effects), rows, value = round(found, 3))
}

# The mean prediction for fresh rows, over the event's rate in training.
rare_event_ratio <- function(rate, rows = 10000) {
  x <- as.data.frame(matrix(rnorm(3 * rows * 6), ncol = 6))
  score <- x$V1 + 0.7 * x$V2 - 0.5 * x$V3
  shift <- uniroot(function(shift) mean(plogis(shift + score)) - rate, c(-10, 0))$root
  y <- runif(rows) < plogis(shift + score[1:rows])
  ratio <- mean(predict(aweml(x[1:rows, ], y), x[-(1:rows), ], "prob")[, "TRUE"]) / mean(y)
  data.frame(measure = "rare_ratio", case = as.character(rate), rows, value = round(ratio, 3))
}

# Of 300 rows with log-normal, exponential or gamma noise, three times each.
skewed_coverage <- function(levels = c(0.5, 0.8, 0.95), rows = 300) {
  covered <- vapply(rep(1:3, 3), function(kind) {
    x <- as.data.frame(matrix(runif((rows + 3000) * 5), ncol = 5))
    n <- nrow(x)
    link <- x$V1 + sin(4 * x$V2) + 1.5 * x$V3 * x$V4
    y <- switch(kind, exp(link + rnorm(n, sd = 0.8)), link + rexp(n), rgamma(n, 2, 2 / exp(link)))
    fit <- aweml(x[1:rows, ], y[1:rows])
    data <- list(y = y, new_x = x[-(1:rows), ], new_y = y[-(1:rows)])
    vapply(levels, function(level) coverage(fit, data, level), 0)
  }, levels)
  data.frame(measure = "skewed_cover", case = levels, rows, value = round(rowMeans(covered), 3))
}

# Against their true means: how far the printed values lie, and how many intervals hold them.
true_rule_values <- function(method, rows) {
  found <- replicate(3, {
    x <- as.data.frame(matrix(runif((rows + 50000) * 8), ncol = 8))
    x$risk <- plogis(-3 + 2 * x$V1 + sin(6 * x$V2) + 3 * x$V3 * (x$V4 > 0.5) - x$V5)
    fit <- aweml(x[1:rows, 1:8], runif(rows) < x$risk[1:rows], method)
    rules <- rule_table(fit, top = if (method == "rulebook") Inf else 20)
    rules <- rules[!is.na(rules$n) & rules$rule != "(baseline)", ]
    truth <- vapply(rules$rule, function(rule) mean(rule_rows(fit, rule, x)$risk), 0)
    c(mean(abs(rules$expected - truth)), mean(truth >= rules$lower & truth <= rules$upper))
  })
  data.frame(
    measure = c("rule_miss", "rule_cover"), case = method, rows, value = round(rowMeans(found), 3)
  )
}

set.seed(2024)
write_result(do.call(rbind, c(
  lapply(c(1000, 5000), contribution_correlations), lapply(c(0.01, 0.02, 0.05), rare_event_ratio),
  list(skewed_coverage()),
  Map(true_rule_values, c("bayes", "rulebook"), rep(c(500, 3000), each = 2))
)), "simulated")
