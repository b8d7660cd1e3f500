# assess() for a family with a likelihood of its own: the simple model, and censored outcomes.

# The time at which predicted risks are compared with observed ones: about the median event's.
risk_horizon <- function(response) {
  events <- response$lower == response$upper
  signif(stats::median(response$lower[events | !any(events)]), 2)
}

# Rows as a family's likelihood takes them. `rows` has their `y`, `response` and `evidence`.
as_likelihood_rows <- function(rows, eta = NULL) {
  part <- c(rows, list(rows = seq_len(NROW(rows$y)), weights = rows$evidence$weights))
  levels <- if (is.factor(part$y)) observed_levels(part$y)
  part$y <- if (is.null(levels)) as.vector(part$y) else match(part$y, levels) - 1
  utils::modifyList(
    part_rows(part, NULL),
    list(levels = levels, eta = eta, fold = rows$fold, horizon = rows$horizon)
  )
}

# As simple_predictions(), with the family's own linear model.
simple_likelihoods <- function(training, new, family) {
  design <- simple_design(training$x[names(new$x)], new$x, training$evidence$weights)
  count <- ncol(design$training)
  spec <- family_spec(family)
  constants <- count * spec$n_formulas(list(levels = levels(training$y)))
  sampled <- evenly_spaced(seq_along(training$y), min(2e4, 5e7 / constants^2))
  training <- rows_with_weights(
    training, training$evidence$weights * seq_along(training$y) %in% sampled
  )
  predict_with <- function(columns) {
    x <- design$training[sampled, columns, drop = FALSE]
    own <- linear_likelihood(as_likelihood_rows(training), x, training$offset %||% 0, family)
    eta <- own$predictor(design$new[, columns, drop = FALSE], new$offset %||% 0)
    if (is.null(spec$chances)) {
      return(eta)
    }
    structure(spec$chances(eta, own)$values, dimnames = list(NULL, own$levels))
  }
  has_line <- count > 1 && constants < length(sampled)
  models <- c(if (has_line) list(linear = seq_len(count)), constant = 1)
  list(predicted = lapply(models, predict_with), name = spec$linear_name)
}

likelihood_measure <- function(rows, family) {
  losses <- likelihood_losses(rows, family)
  new_measure(rows$error, rows$error * (losses - stats::weighted.mean(losses, rows$weights)), "log")
}

# The slope of the family's linear model in the prediction.
likelihood_slope <- function(rows, family) {
  x <- cbind(if (family_spec(family)$is_proportional) log(pmax(rows$eta, 0)) else rows$eta, 1)
  if (!all(is.finite(x)) || stats::sd(x[, 1]) %in% c(0, NA)) {
    return(new_measure(NA_real_, NA * rows$weights))
  }
  own <- linear_likelihood(rows, x, 0, family)
  found <- family_spec(family)$information(own, family_spec(family)$linear(x, own)$slopes(own))
  influence <- sum(rows$weights) * drop(found$scores() %*% found$covariance[, 1])
  new_measure(if (found$covariance[1, 1] > 0) own$values[[1]] else NA_real_, influence)
}

# As calibration_table(), for a Cox formula's risks by the horizon.
risk_calibration <- function(cases, n_bins, level) {
  risks <- cases$predicted$fit[, 2]
  known <- which(!is.na(risks))
  weights <- cases$evidence$weights
  if (cases$evidence$kind != "counts") weights <- weights / mean(weights)
  bins <- split(known, prediction_bins(risks[known], weights[known], min(n_bins, 5)))
  bins <- vapply(bins, function(rows) {
    curve <- kaplan_meier(pick_rows(cases$response, rows), weights[rows])
    last <- findInterval(cases$horizon, curve$time) + 1
    survival <- c(1, curve$surv)[last]
    reach <- exp(c(0, curve$std.err)[last] / -log(survival) * stats::qnorm((1 + level) / 2))
    ends <- if (is.finite(reach)) survival^c(1 / reach, reach) else c(NA, NA)
    c(stats::weighted.mean(risks[rows], weights[rows]), 1 - c(survival, ends))
  }, c(predicted = 0, observed = 0, lower = 0, upper = 0))
  data.frame(time = rep(cases$horizon, ncol(bins)), t(bins))
}
