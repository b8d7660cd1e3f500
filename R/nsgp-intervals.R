# Intervals around one formula's predictions. Each function gives a matrix of lower and upper ends.

# The standard error of the linear predictor on each of `n` rows, given the covariance's `root`.
predictor_errors <- function(model, columns, n, root) {
  as.double(unlist(map_slopes(model, columns, n, function(slopes, rows) {
    row_norms(root_moves(model, lapply(columns, `[`, rows), slopes, root))
  })))
}

confidence_ends <- function(eta, errors, level, uncertainty, family) {
  band_ends(eta, eta + outer(errors * critical_value(level, uncertainty), c(-1, 1)), family)
}

# From the `ends` of the linear predictor `eta` to those of the `type` of prediction.
band_ends <- function(eta, ends, family, type = "response") {
  if (type == "link") {
    return(ends)
  }
  # An end must not pass the edge of the range in which the link has an inverse.
  if (family$link == "inverse") ends[which(sign(ends) != sign(eta))] <- 0
  if (family$link == "sqrt") ends[] <- pmax(ends * sign(eta), 0)
  ends[] <- inverse_link(as.vector(ends), family)
  if (family$link == "inverse") ends[] <- abs(ends) * sign(eta)
  in_order(ends)
}

# The least and the greatest value of each row.
in_order <- function(ends) {
  columns <- lapply(seq_len(ncol(ends)), function(k) as.vector(ends[, k]))
  cbind(do.call(pmin, columns), do.call(pmax, columns))
}

# The root of the sum of squares, in the shape of `more`.
widened <- function(reaches, more) replace(more, TRUE, row_norms(cbind(c(reaches), c(more))))

clamp <- function(values, bounds) pmin(pmax(values, bounds[1]), bounds[2])

# Either kind of interval on the rows of `columns`, where the formula is defined. `request` has the
# `interval`, `level` and `type`, and the rows' `precisions`: their trials or weights, or NULL.
interval_ends <- function(fit, model, uncertainty, columns, n, request) {
  family <- fit$family
  model$centre <- uncertainty[["centre"]]
  eta <- model_values(model, columns, n)
  band <- predictor_band(fit, model, uncertainty, columns, eta, request$level)
  ends <- if (request$interval == "prediction") {
    prediction_ends(
      model, columns, eta, request$precisions, request$level, uncertainty, family, band
    )
  } else {
    band_ends(eta, band, family, request$type)
  }
  if (!is.null(model$group)) {
    ends <- widen_for_new_groups(ends, model, columns, eta, family, request)
  }
  within_bounds(ends, eta, fit, uncertainty, request)
}

# Where the formula itself leaves the outcome's range, it has no interval.
within_bounds <- function(ends, eta, fit, uncertainty, request) {
  family <- fit$family
  bounds <- uncertainty$bounds %||% uncertainty$noise$bounds %||% c(-Inf, Inf)
  predicted <- inverse_link(eta, family)
  ends[which(predicted != clamp(predicted, bounds)), ] <- NA
  # The user's bounds are on the formula, and hold for new outcomes only if they did for old ones.
  if (request$interval == "confidence" || isTRUE(uncertainty$keeps_bounds)) {
    bounds <- clamp(fit$constraints$bounds %||% bounds, bounds)
  }
  if (request$type == "link") {
    if (!family$link %in% c("identity", "log", "logit", "probit", "cloglog")) {
      return(ends)
    }
    if (family$link != "identity") bounds <- pmax(bounds, 0)
    bounds <- stats::make.link(family$link)$linkfun(bounds)
  }
  # Constraints need not hold outside their domain.
  is_within <- rep(if (request$type == "link") eta else predicted, 2)
  ifelse(matrix(is_within == clamp(is_within, bounds), ncol = 2), clamp(ends, bounds), ends)
}

# `band` is from predictor_band(), or NULL to take the formula's form as given.
prediction_ends <- function(model, columns, eta, precisions, level, uncertainty, family,
                            band = NULL) {
  noise <- uncertainty$noise
  is_count <- noise$kind == "counts"
  if (!is.null(precisions) && !is.null(noise$weighted)) noise <- noise$weighted
  precisions <- precisions %||% noise$typical %||% 1
  if (!is_count && is.null(noise$quantiles)) {
    return(matrix(NaN, length(eta), 2))
  }
  predicted <- inverse_link(eta, family)
  spread <- unit_spread(predicted, family) / sqrt(precisions)
  p <- (1 + c(-level, level)) / 2
  errors_of <- function(root) {
    predictor_errors(model, columns, length(eta), root) * abs(link_slope(eta, family))
  }
  # How far the doubt about the form reaches, beyond that about the constants.
  doubt <- matrix(0, length(eta), 2)
  if (!is.null(band) && !is.null(uncertainty$alternatives %||% uncertainty[["drift"]])) {
    reach <- abs(band_ends(eta, band, family) - predicted)
    own <- errors_of(uncertainty$root) * critical_value(level, uncertainty)
    doubt[] <- reach * sqrt(pmax(1 - (own / reach)^2, 0, na.rm = TRUE))
  }
  if (is_count) {
    errors <- widened(errors_of(uncertainty$root), doubt / stats::qnorm(p[2]))
    return(count_ends(predicted, precisions, sqrt(1 + (errors / spread)^2), p, family))
  }
  features <- noise_features(predicted, model_inputs(model, columns, seq_along(eta)))
  scale <- local_scale(noise$steps, features)
  width <- row_norms(cbind(spread, errors_of(noise$root))) * scale * ifelse(spread < 0, -1, 1)
  own <- abs(in_order(outer(width, noise_quantiles(noise, p))))
  reaches <- widened(own, doubt)
  centre <- predicted + noise$centre * spread * scale
  if (family_spec(family)$is_proportional) reaches <- short_of_zero(reaches, own, centre)
  clamp(centre + reaches * rep(c(-1, 1), each = length(eta)), uncertainty$noise$bounds)
}

# Where noise is in proportion, doubt about the form adds to it on the scale of logarithms. So the
# `reaches` from `centre` cross zero only if those of the `noise` alone do.
short_of_zero <- function(reaches, noise, centre) {
  inward <- cbind(seq_along(centre), 1 + (centre < 0))[which(centre != 0), , drop = FALSE]
  inward <- inward[which(noise[inward] < abs(centre[inward[, 1]])), , drop = FALSE]
  size <- abs(centre[inward[, 1]])
  own <- noise[inward] / size
  rest <- pmax((reaches[inward] / size)^2 - own^2, 0)
  replace(reaches, inward, -size * expm1(-sqrt(log1p(-own)^2 + rest)))
}

# The family's own quantiles, moved out by the `widening` that the constants' errors add.
count_ends <- function(predicted, trials, widening, p, family) {
  spec <- family_spec(family)
  predicted <- clamp(predicted, spec$range)
  counts <- spec$quantiles(rep(p, each = length(predicted)), predicted, trials)
  mean <- predicted * trials
  matrix(clamp(round(mean + (counts - mean) * widening) / trials, spec$range), ncol = 2)
}

# The matrix that predict() returns.
predict_interval <- function(fit, member, predicted, inputs, request, call = caller_env()) {
  is_prediction <- request$interval == "prediction"
  uncertainty <- member_uncertainty(fit, member, request$data, is_prediction, call, bands = TRUE)
  known <- which(!is.na(predicted))
  columns <- with_alternative_columns(inputs$columns, fit, uncertainty, request$newdata)
  columns <- as_doubles(lapply(columns, `[`, known))
  if (is_prediction) request$precisions <- new_precisions(fit, uncertainty, request, call)[known]
  result <- cbind(fit = predicted, lwr = NA * predicted, upr = NA * predicted)
  if (length(known) == 0) {
    return(result)
  }
  model <- member_model(fit, member)
  result[known, -1] <- interval_ends(fit, model, uncertainty, columns, length(known), request)
  values <- inverse_link(model_values(model, columns, length(known)), fit$family)
  outside <- sum(values != clamp(values, uncertainty$bounds %||% c(-Inf, Inf)))
  if (outside > 0) {
    caution(
      "On {outside} row{?s} the formula leaves the outcome's range, so it has no interval.", "range"
    )
  }
  result
}

# The trials or the weights of the new rows, or NULL if they are not known.
new_precisions <- function(fit, uncertainty, request, call) {
  if (uncertainty$noise$kind == "classes") {
    fail(c(
      "{.arg interval} cannot be {.val prediction} for an outcome of two classes.",
      i = "Use {.val confidence} for an interval around the probability."
    ), "argument", call)
  }
  outcome <- fit$blueprint$outcome
  newdata <- request$newdata
  precisions <- request$weights %||% if (!isTRUE(outcome$trials)) {
    weights_as_fitted(fit, uncertainty, newdata)
  } else if (all(outcome$columns %in% colnames(newdata))) {
    read_trials(outcome, newdata, call = call)
  } else {
    fail(c(
      "A prediction interval for a share needs the number of trials on each row.",
      i = "Give them as {.arg weights}, or give {.arg newdata} {.val {outcome$columns}}."
    ), "argument", call)
  }
  if (!is.null(precisions)) replace(precisions, precisions == 0, NA)
}

# Weights that the fit computed from columns, if they said how precise its rows were and the new
# rows have those columns too.
weights_as_fitted <- function(fit, uncertainty, newdata) {
  code <- fit$split[["weights_code"]]
  noise <- uncertainty$noise
  is_precision <- !is.null(noise$weighted %||% noise$typical) &&
    !identical(uncertainty$dependence, "weights")
  if (!is_precision || is.null(code)) {
    return(NULL)
  }
  expr <- parse_code(code)
  # Other functions, such as mean(), could make a row's weight depend on the other rows.
  known <- c(
    setdiff(colnames(newdata), fit$blueprint$outcome$columns), "+", "-", "*", "/", "^", "(", "sqrt"
  )
  if (length(all.vars(expr)) > 0 && all(all.names(expr) %in% known)) {
    columns <- as_table(newdata, "newdata", NULL, all.vars(expr))
    tryCatch(
      check_new_weights(eval(expr, columns, baseenv()), columns, NULL),
      error = function(cause) NULL
    )
  }
}
