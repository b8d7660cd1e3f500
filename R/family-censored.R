# Measurements of which some are known only to lie between limits, with normal errors in the value
# or in its logarithm, as in survival::survreg(). family_spec() and family-likelihood.R describe the
# fields. The engine counts a censored row's chance as a density over `theta`, which only
# multiplies every formula's loss by one number. `loss_scale` takes that out again.

censored_spec <- function(family, is_relative = FALSE) {
  likelihood_spec(
    words = sprintf("censored values of %s error", if (is_relative) "relative" else "constant"),
    preposition = "as", measure = "error", loss_names = c("Censored loss", "loss"),
    search = search_censored, reported = function(loss) loss * (family$loss_scale %||% 1),
    loss_slope = function(loss) 1, outcome = "limits", refuses = "group",
    is_proportional = is_relative, range = c(if (is_relative) 0 else -Inf, Inf),
    spread = if (is_relative) identity else function(predicted) rep(1, length(predicted)),
    refusal = function(y) {
      remedy <- "Give a value below the limit as that limit, or use {.fn gaussian}."
      list(wrong = is_relative & y <= 0, what = "value(s) of zero or less", remedy = remedy)
    },
    columns = function(part) list(outcome = part$y, response = unname(part$response[1:2])),
    name = measured_name, linear_name = "survreg()",
    linear = if (is_relative) log_linear_model else linear_model,
    scatter = function(found) sprintf("Residual scale %.4g", found$sigma),
    working = function(rows) censored_working(rows, family, is_relative),
    information = function(rows, slopes) censored_information(rows, slopes, is_relative),
    residuals = list(response = function(rows) {
      misses <- rows$slope * rows$own^2
      if (is_relative) rows$eta * expm1(misses * rows$eta) else misses
    }),
    residual_name = "Observed or expected value, minus predicted",
    summarise = function(fit, rows, found) summarise_censored(rows, found, is_relative),
    about_rows = function(fit) sprintf(" (%s censored)", format_count(fit$uncertainty$censored)),
    about_formula = function(fit) describe_scale(fit$uncertainty$sigma, is_relative),
    plots = list(observed = plot_censored), measures = censored_measures
  )
}

censored_relative_spec <- function(family) censored_spec(family, is_relative = TRUE)

# As call_engine(), with the `family` under which the best formula's loss is its variance.
search_censored <- function(setup, rows, run, state) {
  result <- call_engine(setup, rows, run, state)
  if (is.null(state) && any(result$candidates$start == 0)) {
    found <- new_candidates(result$candidates, setup, rows)
    best <- model_rows(
      setup, member_model(setup, found[order(found$description)[1], ]), rows$training
    )
    scale <- as_reported_loss(best$own^2, setup$family) / best$error
    if (isTRUE(scale > 0 && scale < Inf)) {
      result$family <- replace(setup$family, "loss_scale", scale)
    }
  }
  result
}

# Surv(ozone, seen, type = "left") measures ozone.
measured_name <- function(outcome) {
  expr <- parse_code(outcome$code)
  has_name <- is_survival_call(expr, "Surv") && outcome$censoring != "interval"
  if (has_name) deparse1(expr[[2]]) else if (is.name(expr)) outcome$name else "value"
}

log_linear_model <- function(x, rows) {
  start <- stats::lm.wfit(x, log(rows$y), rows$weights)$coefficients
  list(
    start = replace(start, is.na(start), 0), slopes = function(rows) x * rows$eta,
    predictor = function(x, values, offset) offset + exp(drop(x %*% values))
  )
}

# Its `own` parameter is the scale.
censored_working <- function(rows, family, is_relative) {
  unit <- family$theta
  limits <- unname(lapply(rows$response[c("lower", "upper")], `/`, unit))
  found <- engine_loss(
    replace(family, "theta", 1), rows$y / unit, rows$eta / unit, rows$weights, limits
  )
  is_exact <- limits[[1]] == limits[[2]]
  scale <- found$parameters
  list(
    losses = found$loss + is_exact * (log(2 * pi) + 2 * log(if (is_relative) rows$y else unit)),
    slope = found$root_weight * found$residual / (scale^2 * unit),
    curvature = (found$root_weight / (scale * unit))^2,
    own = if (is_relative) scale else scale * unit,
    error = as_reported_loss(if (is_relative) found$error else found$error * unit^2, family)
  )
}

# Of the constants and the log of the scale.
censored_information <- function(rows, slopes, is_relative) {
  on_scale <- if (is_relative) function(values) log(pmax(values, 0)) else identity
  z <- lapply(rows$response[c("lower", "upper")], function(limit) {
    (on_scale(limit) - on_scale(rows$eta)) / rows$own
  })
  # For a censored row, each is the difference between its limits of z^power times the density.
  moment <- function(power) {
    part <- function(z) {
      ifelse(is.finite(z), z^power * exp(stats::dnorm(z, log = TRUE) + rows$losses / 2), 0)
    }
    part(z$lower) - part(z$upper)
  }
  m <- lapply(0:3, moment)
  either <- function(exact, censored) ifelse(z$lower == z$upper, exact, censored)
  slopes <- slopes / (rows$own * if (is_relative) rows$eta else 1)
  mixed <- colSums(slopes * rows$weights * either(2 * z$lower, m[[1]] * (1 + m[[2]]) - m[[3]]))
  information <- rbind(
    cbind(crossprod(slopes, slopes * rows$weights * either(1, m[[1]]^2 - m[[2]])), mixed),
    c(mixed, sum(rows$weights * either(2 * z$lower^2, m[[2]] * (1 + m[[2]]) - m[[4]])))
  )
  list(
    covariance = invert_information(unname(replace(information, !is.finite(information), 0)), 1),
    scores = function() cbind(slopes * either(z$lower, m[[1]]), either(z$lower^2 - 1, m[[2]]))
  )
}

# New outcomes scatter as the likelihood says, since censored rows have no residuals to show more.
summarise_censored <- function(rows, found, is_relative) {
  found$sigma <- found$own
  found$own <- c("Log(scale)" = log(found$sigma))
  is_censored <- rows$response$lower < rows$response$upper
  found$censored <- if (isTRUE(rows$part$frequency)) {
    sum(rows$counts[is_censored])
  } else {
    sum(is_censored)
  }
  df <- max(sum(rows$counts) - sum(!found$held), 1)
  misses <- found$sigma * sqrt(sum(rows$counts) / df) * stats::qt(seq_len(1999) / 2000, df)
  found$noise <- c(
    list(kind = "residuals", bounds = found$bounds, root = found$root / found$sigma),
    noise_distribution(if (is_relative) expm1(misses) else misses, df, 1)
  )
  found
}

describe_scale <- function(sigma, is_relative) {
  words <- if (is_relative) {
    "This is the median, about which the logarithm has a standard deviation of %s."
  } else {
    "This is the mean, about which values have a standard deviation of %s."
  }
  wrap_sentences(sprintf(words, format_coefficient(sigma)), indent = 2)
}

censored_measures <- function(rows, family) {
  rows <- with_predictor(rows, rows$eta, family)
  list(loss = likelihood_measure(rows, family), calibration_slope = likelihood_slope(rows, family))
}

plot_censored <- function(fit, rows, data, call = caller_env()) {
  given <- likelihood_rows(fit, select_member(fit, rows, call), data, call)
  kinds <- c("Measured" = 16, "Below a limit" = 6, "Above a limit" = 2, "Between limits" = 0)
  limits <- given$response
  kind <- 1 + (limits$lower == -Inf) + 2 * (limits$upper == Inf)
  kind[kind == 1 & limits$lower < limits$upper] <- 4
  points <- data.frame(
    predicted = given$eta, observed = given$y, kind = factor(kind, 1:4, names(kinds))
  )
  logarithmic <- spans_decades(c(points$predicted, points$observed))
  colours <- stats::setNames(legible_colours[c("blue", "red", "red", "orange")], names(kinds))
  by_kind <- ggplot2::aes(shape = .data$kind, colour = .data$kind)
  nsgp_canvas(points, ggplot2::aes(.data$predicted, .data$observed)) +
    ggplot2::geom_abline(colour = legible_colours[["grey"]]) +
    ggplot2::geom_point(by_kind, alpha = point_style(nrow(points))$alpha) +
    ggplot2::scale_shape_manual(NULL, values = kinds[unique(sort(kind))]) +
    ggplot2::scale_colour_manual(NULL, values = colours[unique(sort(kind))]) +
    list(number_scale("x", logarithmic), number_scale("y", logarithmic)) +
    ggplot2::labs(
      title = "Observed against predicted", subtitle = formula_subtitle(fit, rows),
      x = outcome_label(fit, "Predicted"), y = outcome_label(fit, "Observed")
    )
}
