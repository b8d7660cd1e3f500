# Constants for new groups, from a few of their rows. The shared constants are held, and the spread
# of the known groups is a normal prior, so that even one row gives a sensible answer.

# A fit in which the member of the front's `row` also knows the groups of `rows`.
calibrated_fit <- function(fit, row, rows, data, call = caller_env()) {
  if (is.null(fit[["group"]])) {
    fail("{.arg calibrate} is only for a fit that was made with a {.arg group}.", "argument", call)
  }
  if (length(row) != 1) {
    fail("{.arg calibrate} needs {.arg which} or {.arg tau} to pick one formula.", "argument", call)
  }
  member <- select_member(fit, row, call)
  model <- member_model(fit, member)
  if (is.null(model$group)) {
    notify("All groups share this formula's constants, so there is nothing to calibrate.", "shared")
    return(fit)
  }
  if (!is.null(describe_shapes(fit))) {
    caution("Calibrated constants are not held to the fit's shapes.", "unconstrained")
  }
  given <- calibration_rows(fit, member, model, rows, call)
  uncertainty <- member_uncertainty(fit, member, data, noise = TRUE, call, bands = FALSE)
  # The rivals are not calibrated.
  uncertainty$alternatives <- NULL
  prior <- group_prior(model)
  prior$bounds <- constant_bounds(fit, names(prior$centre))
  found <- lapply(split(seq_along(given$y), given$labels), function(own) {
    group <- lapply(given[c("y", "weights")], `[`, own)
    group$columns <- lapply(given$columns, `[`, own)
    calibrate_group(model, group, prior, uncertainty, fit$family)
  })
  with_more_groups(fit, member, model, found, uncertainty)
}

calibration_rows <- function(fit, member, model, rows, call) {
  inputs <- formula_inputs(fit, member$formula, rows, "calibrate", call)
  y <- observed_outcome(fit$blueprint, rows, "calibrate", call)
  weights <- read_trials(fit$blueprint$outcome, rows, arg = "calibrate", call = call) %||% 1
  weights <- rep_len(weights, inputs$n)
  usable <- which(!is.na(y - evaluate_formulas(member$formula, inputs)) & weights > 0)
  if (length(usable) == 0) fail_without_usable_rows(call, "calibrate")
  if (length(usable) < inputs$n) {
    notify("Dropped {inputs$n - length(usable)} unusable row{?s} of {.arg calibrate}.", "dropped")
  }
  check_outcome_range(y[usable], fit$family, fit$blueprint$outcome$name, call)
  columns <- model_inputs(model, inputs$columns, usable)
  labels <- group_labels(model$group, columns)
  known <- intersect(labels, model$group$levels)
  if (length(known) > 0) {
    fail(c(
      "{.arg calibrate} must hold only new groups, but the fit has {list_groups(fit, known)}.",
      i = "To refit the groups that it has, use {.fn update} with all the rows."
    ), "argument", call)
  }
  list(y = y[usable], weights = weights[usable], columns = columns, labels = labels)
}

# The constants are `centre + root %*% z` for standard normal z. Few groups say little of the
# correlations, so those are shrunk. The `starts` are the z of the typical and some known groups.
group_prior <- function(model) {
  own <- do.call(rbind, group_values(model))
  centre <- fitted_values_of(model$constants)[rownames(own)]
  scales <- pmax(row_norms(own - centre), 1e-9 * abs(centre), 1e-300) / sqrt(max(ncol(own) - 1, 1))
  scores <- (own - centre) / scales
  correlation <- (tcrossprod(scores) + diag(nrow(own), nrow(own))) / (ncol(own) - 1 + nrow(own))
  triangle <- t(chol(correlation))
  known <- forwardsolve(triangle, scores[, evenly_spaced(seq_len(ncol(own)), 30), drop = FALSE])
  list(centre = centre, root = scales * triangle, starts = cbind(0, known))
}

# The group's `values`, and its part in the root (see absorb_group()).
calibrate_group <- function(model, group, prior, uncertainty, family) {
  n <- length(group$y)
  plain <- model[c("expr", "constants")]
  at <- function(z) {
    own <- pmin(pmax(prior$centre + prior$root %*% z, prior$bounds$lower), prior$bounds$upper)
    replace(fitted_values_of(model$constants), names(prior$centre), own)
  }
  # An exact fit has no scatter to weigh the rows by.
  least <- if (is_additive(family)) 1e-9 * max(abs(group$y), 1e-300) else 1e-9
  scale <- max(uncertainty$scale, least, na.rm = TRUE)
  sigma <- max(uncertainty$sigma, least, na.rm = TRUE)
  deviances <- family_spec(family)$deviances
  cost <- function(z) {
    predicted <- inverse_link(model_values(plain, group$columns, n, at(z)), family)
    losses <- suppressWarnings(deviances(group$y, predicted, list(scale = scale, sigma = sigma)))
    total <- sum(group$weights * losses, z^2)
    if (is.finite(total)) log1p(total) else 1e3
  }
  start <- prior$starts[, which.min(apply(prior$starts, 2, cost))]
  values <- at(stats::nlminb(start, cost, control = list(iter.max = 500, eval.max = 1000))$par)

  found <- model_slopes(plain, group$columns, n, values)
  rows <- list(y = group$y, eta = found$value, weights = group$weights)
  slopes <- found$slopes * information_scales(rows, family)
  slopes[!is.finite(slopes)] <- 0
  differs <- differing_slopes(model)
  belief <- matrix(0, sum(differs), length(differs))
  belief[, differs] <- scale * forwardsolve(prior$root, diag(sum(differs)))
  c(list(values = values[differs]), absorb_group(rbind(slopes, belief), differs))
}

with_more_groups <- function(fit, member, model, found, uncertainty) {
  was_shared <- is.na(model_parameters(model)$group)
  differs <- which(is_by_group(model$constants))
  added <- do.call(rbind, lapply(found, `[[`, "values"))
  model$constants$groups[differs] <- Map(c, model$constants$groups[differs], asplit(added, 2))
  model$group$levels <- fit$group$levels <- c(fit$group$levels, names(found))
  is_added <- model_parameters(model)$group %in% names(found)
  extend <- function(root, scale) {
    shared <- root[was_shared, !own_columns(model, root), drop = FALSE]
    groups <- lapply(found, function(group) replace(group, "own", list(scale * group$own)))
    blank <- lapply(groups[[1]], `*`, 0)
    padded <- c(rep(list(blank), length(model$group$levels) - length(found)), groups)
    extended <- assemble_root(model, shared, padded)
    extended[!is_added, ] <- root
    extended
  }
  uncertainty$root <- extend(uncertainty$root, uncertainty$scale)
  uncertainty$held <- rowSums(uncertainty$root != 0) == 0
  uncertainty$noise$weighted <- NULL
  if (!is.null(uncertainty$noise$root)) {
    uncertainty$noise$root <- extend(uncertainty$noise$root, 1)
  }
  stored <- which(fit$candidates$on_front)[member$row]
  predictor <- exact_code(grouped_expr(model))
  fit$candidates$constants[[stored]] <- as.list(model$constants)
  fit$candidates$predictor[stored] <- predictor
  fit$candidates$formula[stored] <- uncertainty$formula <- with_inverse_link(predictor, fit$family)
  fit$uncertainty <- uncertainty
  fit
}
