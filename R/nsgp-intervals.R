# Intervals around one formula's predictions. Each function gives a matrix of lower and upper ends.

# The standard error of the linear predictor on each of `n` rows, given the covariance's `root`.
predictor_errors <- function(model, columns, n, root) {
  as.double(unlist(map_slopes(model, columns, n, function(slopes, rows) {
    row_norms(root_moves(model, lapply(columns, `[`, rows), slopes, root))
  })))
}

confidence_ends <- function(eta, errors, level, uncertainty, family, type = "response") {
  band_ends(eta, errors * critical_value(level, uncertainty, family), family, type)
}

band_ends <- function(eta, reach, family, type) {
  ends <- cbind(eta - reach, eta + reach)
  if (type == "link") {
    return(ends)
  }
  # An end must not pass the edge of the range in which the link has an inverse.
  if (family$link == "inverse") ends[which(sign(ends) != sign(eta))] <- 0
  if (family$link == "sqrt") ends[] <- pmax(ends * sign(eta), 0)
  ends[] <- inverse_link(as.vector(ends), family)
  if (family$link == "inverse") ends[] <- abs(ends) * sign(eta)
  spec <- family_spec(family)
  if (spec$keeps_sign) ends[which(sign(ends) != sign(eta))] <- 0
  if (!spec$keeps_sign) ends <- pmin(pmax(ends, spec$range[1]), spec$range[2])
  in_order(ends)
}

in_order <- function(ends) cbind(pmin(ends[, 1], ends[, 2]), pmax(ends[, 1], ends[, 2]))

prediction_ends <- function(model, columns, eta, trials, level, uncertainty, family) {
  noise <- uncertainty$noise
  predicted <- inverse_link(eta, family)
  spread <- unit_spread(predicted, family) / sqrt(trials)
  p <- (1 + c(-level, level)) / 2
  if (noise$kind != "counts" && is.null(noise$quantiles)) {
    return(matrix(NaN, length(eta), 2))
  }
  errors <- predictor_errors(model, columns, length(eta), noise$root %||% uncertainty$root)
  errors <- errors * link_slope(eta, family)
  if (noise$kind == "counts") {
    return(count_ends(predicted, trials, sqrt(1 + (errors / spread)^2), p, family))
  }
  scale <- local_scale(noise$steps, noise_features(predicted, columns))
  width <- row_norms(cbind(spread, errors)) * scale * ifelse(spread < 0, -1, 1)
  ends <- predicted + noise$centre * spread * scale + outer(width, noise_quantiles(noise, p))
  in_order(pmin(pmax(ends, noise$bounds[1]), noise$bounds[2]))
}

# The family's own quantiles, moved out by the `widening` that the constants' errors add.
count_ends <- function(predicted, trials, widening, p, family) {
  spec <- family_spec(family)
  predicted <- pmin(pmax(predicted, spec$range[1]), spec$range[2])
  counts <- spec$quantiles(rep(p, each = length(predicted)), predicted, trials)
  mean <- predicted * trials
  ends <- pmax(round(mean + (counts - mean) * widening), 0) / trials
  matrix(pmin(ends, spec$range[2]), ncol = 2)
}

# The matrix that predict() returns.
predict_interval <- function(fit, member, predicted, inputs, request, call = caller_env()) {
  is_prediction <- request$interval == "prediction"
  uncertainty <- member_uncertainty(fit, member, request$data, is_prediction, call)
  model <- member_model(fit, member)
  known <- which(!is.na(predicted))
  columns <- model_inputs(model, inputs$columns, known)
  eta <- model_values(model, columns, length(known))
  result <- cbind(fit = predicted, lwr = NA * predicted, upr = NA * predicted)
  ends <- if (is_prediction) {
    trials <- new_trials(fit, uncertainty$noise, request$newdata, call)[known] %||% 1
    prediction_ends(model, columns, eta, trials, request$level, uncertainty, fit$family)
  } else {
    errors <- predictor_errors(model, columns, length(known), uncertainty$root)
    confidence_ends(eta, errors, request$level, uncertainty, fit$family, request$type)
  }
  if (!is.null(model$group)) {
    bounds <- (if (is_prediction) uncertainty$noise$bounds) %||% c(-Inf, Inf)
    ends <- widen_for_new_groups(ends, model, columns, eta, fit$family, request, bounds)
  }
  result[known, -1] <- ends
  result
}

new_trials <- function(fit, noise, newdata, call) {
  if (noise$kind == "classes") {
    fail(c(
      "{.arg interval} cannot be {.val prediction} for an outcome of two classes.",
      i = "Use {.val confidence} for an interval around the probability."
    ), "argument", call)
  }
  outcome <- fit$blueprint$outcome
  if (isTRUE(outcome$trials) && !all(outcome$columns %in% colnames(newdata))) {
    fail(c(
      "A prediction interval for a share needs the number of trials on each row.",
      i = "Give {.arg newdata} the column{?s} {.val {outcome$columns}}. Only the total is used."
    ), "argument", call)
  }
  trials <- read_trials(outcome, newdata, call = call)
  if (!is.null(trials)) replace(trials, trials == 0, NA)
}
