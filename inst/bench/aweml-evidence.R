# Whether copies and weights mislead aweml(). On each mixed table: its skill on a bootstrap sample,
# and on that sample's distinct rows. On each with two classes: its log loss, and a weighted
# glm()'s, when four fifths of the commoner class are dropped and the rest reweighted.
#   Rscript inst/bench/aweml-evidence.R
library(legible)
source("inst/bench/aweml-tabular.R")

fit_rows <- function(data, rows, weights = NULL) {
  predict_tabular(quietly(aweml(data$x[rows, ], data$y[rows], weights = weights)), data)
}

reweighted_losses <- function(data) {
  if (nlevels(data$y) != 2) {
    return(list(log_loss = NA_real_, glm_log_loss = NA_real_))
  }
  is_common <- as.integer(data$y) == which.max(table(data$y))
  rows <- which(!is_common | stats::runif(length(data$y)) < 0.2)
  weights <- ifelse(is_common, 5, 1)[rows]
  design <- cbind(1, as_design(rbind(data$x[rows, ], data$new_x), data$x[rows, ]))
  slopes <- suppressWarnings(stats::glm.fit(
    design[seq_along(rows), ], data$y[rows], weights,
    family = stats::binomial()
  ))$coefficients
  linear <- stats::plogis(design[-seq_along(rows), ] %*% replace(slopes, is.na(slopes), 0))
  loss <- function(p) -mean(log(pmax(ifelse(as.integer(data$new_y) == 2, p, 1 - p), 1e-15)))
  list(log_loss = loss(fit_rows(data, rows, weights)[, 2]), glm_log_loss = loss(linear))
}

write_result(over_tabular(function(data) {
  set.seed(1)
  drawn <- sample(length(data$y), replace = TRUE)
  data.frame(
    bootstrap = skill(data, fit_rows(data, drawn)),
    distinct = skill(data, fit_rows(data, unique(drawn))), reweighted_losses(data)
  )
}), "evidence")
