# Refitting a formula's constants in R, with some of them held: for profile intervals and anova().
# `rows` is from model_rows(), and `values` has a number for each of model_parameters().

with_parameters <- function(model, values) {
  parameters <- model_parameters(model)
  own <- split(unname(values), factor(parameters$name, unique(parameters$name)))
  places <- match(names(own), model$constants$name)
  differs <- is_by_group(model$constants)[places]
  model$constants$value[places] <- vapply(own, stats::median, 0)
  if (any(differs)) model$constants$groups[places[differs]] <- unname(own[differs])
  model
}

# Unlike model_slopes(), this has a column for each group's own value of a constant.
parameter_slopes <- function(model, columns, n) {
  parameters <- model_parameters(model)
  slopes <- model_slopes(model, columns, n)$slopes[, parameters$name, drop = FALSE]
  if (!is.null(model$group)) {
    is_other <- outer(group_labels(model$group, columns), parameters$group, `!=`)
    slopes[which(is_other)] <- 0
  }
  colnames(slopes) <- constant_labels(parameters)
  slopes
}

# The rows under other `values`, with their `deviance`.
rows_at <- function(rows, values, family) {
  rows$values <- values
  rows$model <- with_parameters(rows$model, values)
  rows <- with_predictor(rows, model_values(rows$model, rows$columns, length(rows$y)), family)
  if (has_own_likelihood(family)) {
    return(rows)
  }
  deviance <- sum(rows$weights) * mean_loss(family, rows$y, rows$predicted, rows$weights)
  rows$deviance <- if (is.finite(deviance)) deviance else Inf
  rows
}

# Reweighted least squares on the constants that are `free`, with halved steps, inside the
# template's limits.
refit_constants <- function(rows, values, free, fit) {
  family <- fit$family
  bounds <- constant_bounds(fit, model_parameters(rows$model)$name)
  if (has_own_likelihood(family)) {
    at <- function(values) rows_at(rows, values, family)
    return(maximise_likelihood(values, at, likelihood_slopes, family, free, bounds))
  }
  rows <- rows_at(rows, values, family)
  for (iteration in seq_len(if (any(free) && is.finite(rows$deviance)) 100 else 0)) {
    roots <- sqrt(rows$weights * family_spec(family)$step_weights(rows))
    slopes <- parameter_slopes(rows$model, rows$columns, length(rows$y)) *
      (roots * link_slope(rows$eta, family))
    slopes[!is.finite(slopes)] <- 0
    residuals <- roots * (rows$y - rows$predicted)
    pull <- drop(crossprod(slopes, residuals))
    is_pinned <- ifelse(pull < 0, rows$values <= bounds$lower, rows$values >= bounds$upper)
    slopes[, !free | is_pinned] <- 0
    step <- qr.coef(qr(slopes, tol = 1e-10), residuals)
    step[is.na(step)] <- 0
    if (sum(step * pull) <= 1e-9 * rows$deviance) break
    trial <- halved_step(rows, step, bounds, family)
    if (trial$deviance >= rows$deviance) break
    rows <- trial
  }
  rows
}

halved_step <- function(rows, step, bounds, family) {
  for (share in 2^-(0:20)) {
    moved <- pmin(pmax(rows$values + share * step, bounds$lower), bounds$upper)
    trial <- rows_at(rows, moved, family)
    if (trial$deviance < rows$deviance) break
  }
  trial
}

# For each constant, how much the deviance rises if it moves by its standard error and the others
# adjust. For least squares on independent rows that is the residual variance.
deviance_rises <- function(found, rows) {
  family <- found$fit$family
  curvatures <- family_spec(family)$newton(rows, sum(!found$held))$curvatures
  sum(rows$weights * curvatures) / sum(rows$weights) *
    (standard_errors(found) / row_norms(unit_root(rows, family)))^2
}

independent_rows <- function(found, data, call) {
  part <- training_part(found$fit, data, call)
  if (!has_own_likelihood(found$fit$family)) part <- without_copies(part)
  model_rows(found$fit, member_model(found$fit, found$member), part)
}

# For each constant at `places`, where the deviance, with the others refitted, has risen by as much
# as a quadratic one would at the end of the usual interval. That carries over any allowance for
# dispersion or clusters. `found` is from open_uncertainty().
profile_ends <- function(found, places, level, data, call = caller_env()) {
  fit <- found$fit
  rows <- independent_rows(found, data, call)
  parameters <- model_parameters(rows$model)
  best <- refit_constants(rows, parameters$value, !found$held, fit)
  bounds <- constant_bounds(fit, parameters$name)
  reaches <- standard_errors(found) * critical_value(level, found)
  rises <- deviance_rises(found, rows) * critical_value(level, found)^2
  ends <- vapply(places, function(k) {
    if (!isTRUE(reaches[k] > 0)) {
      return(rep(parameters$value[k] + reaches[k], 2))
    }
    free <- !found$held & seq_along(reaches) != k
    profile <- function(value, from) {
      at <- refit_constants(rows, replace(from$values, k, value), free, fit)
      c(at, excess = sqrt(min(max(at$deviance - best$deviance, 0) / rises[k], 100)) - 1)
    }
    c(
      profile_end(profile, best, k, -reaches[k], bounds$lower[k]),
      profile_end(profile, best, k, reaches[k], bounds$upper[k])
    )
  }, numeric(2))
  t(ends)
}

# Walks outwards, each refit starting from the last, until the `excess` passes zero.
profile_end <- function(profile, best, k, reach, bound) {
  last <- c(best, excess = -1)
  for (multiple in c(0.5, 1.05 * 1.5^(0:24))) {
    value <- (if (reach < 0) max else min)(best$values[k] + multiple * reach, bound)
    at <- profile(value, last)
    if (at$excess >= 0) {
      excess <- function(value) {
        at <- profile(value, last)
        if (at$excess < 0) last <<- at
        at$excess
      }
      ends <- list(last, at)[if (reach < 0) 2:1 else 1:2]
      return(stats::uniroot(
        excess, c(ends[[1]]$values[k], ends[[2]]$values[k]),
        f.lower = ends[[1]]$excess, f.upper = ends[[2]]$excess, tol = 1e-4 * abs(reach)
      )$root)
    }
    if (value == bound) break
    last <- at
  }
  bound
}
