# Families whose formula is not the mean of an observed number: censored outcomes and many classes.
# Their likelihood has parameters of its own, such as cut points, and inference follows from its
# exact information. Beside the fields of family_spec(), each has these functions of `rows`:
#   working(rows)               each row's `losses`, whose weighted sum is the deviance, the `slope`
#                               and `curvature` of its log-likelihood, the family's `own` parameters
#                               and the `error` that front() reports
#   information(rows, slopes)   the `covariance` of the constants and then of the own parameters,
#                               and a function for each row's `scores` of them all

has_own_likelihood <- function(family) !is.null(family) && !is.null(family_spec(family)$working)

# What such families have in common.
likelihood_spec <- function(...) {
  spec <- list(
    scores = function(rows) rows$slope / sqrt(rows$curvature),
    fitted_spread = function(rows) 1 / sqrt(rows$curvature),
    has_own_level = FALSE, # Its own parameters absorb any constant in the formula.
    refuses = c("group", "bounds", "through", "units"), # See check_family_takes().
    residuals = list(response = function(rows) rows$slope), # By type.
    linear = linear_model, n_formulas = function(outcome) 1,
    left_out = function(rows, x, family) {
      left_out_predictor(rows, family_spec(family)$linear(x, rows)$slopes(rows), family)
    },
    summarise = function(fit, rows, found) found, # Adds to the uncertainty that a fit keeps.
    rank_measure = function(rows, unseen_error, validation) NULL, # For the print.
    inspect = function(fit, rows) NULL # Warns of rows that break the family's assumptions.
  )
  own <- list(...)
  replace(spec, names(own), own)
}

# For what needs a mean, or a distribution about one.
check_has_mean <- function(family, what, instead = NULL, call = caller_env()) {
  if (has_own_likelihood(family)) {
    fail(c("{what} does not apply to {describe_family(family)}.", i = instead), "argument", call)
  }
}

# The rows of a part, as model_rows() has them before any model.
part_rows <- function(part, fit) {
  n <- length(part$rows)
  list(
    part = part, y = part$y[part$rows], response = pick_response(part$response, part$rows),
    weights = part$weights, trials = part$trials %||% rep(1, n),
    counts = if (part$evidence$kind == "counts") part$evidence$weights else rep(1, n),
    levels = fit$blueprint$outcome$levels
  )
}

with_predictor <- function(rows, eta, family) {
  rows$eta <- eta
  rows$predicted <- inverse_link(eta, family)
  working <- family_spec(family)$working
  if (!is.null(working)) {
    # Only so can two formulas be compared.
    if (family_spec(family)$has_own_level) rows$predicted <- eta - mean(eta)
    own <- working(rows)
    rows[names(own)] <- own
    deviance <- sum(rows$weights * rows$losses)
    rows$deviance <- if (is.finite(deviance)) deviance else Inf
  }
  rows
}

# A formula's `predictor`, as text, on a part.
text_rows <- function(fit, predictor, part) {
  constants <- list(name = character(), role = character(), value = double())
  model <- list(expr = parse_code(predictor), constants = constants)
  model_rows(fit, model, part)
}

# A constant whose slope is not finite counts as having none.
likelihood_slopes <- function(rows) {
  slopes <- model_slopes(rows$model, rows$columns, length(rows$y))$slopes
  slopes[, !is.finite(colSums(slopes))] <- 0
  slopes
}

# Only a slope's departure from its mean matters where the family sets its own level.
centred_slopes <- function(slopes, weights) {
  centred <- sweep(slopes, 2, drop(weights %*% slopes) / sum(weights))
  centred[, colSums(abs(centred)) <= 1e-13 * colSums(abs(slopes))] <- 0
  centred
}

# As in lm(), a parameter that adds nothing to the earlier ones is held, and gets zeros. The `last`
# ones are the family's own, and count as the earliest.
invert_information <- function(information, last = 0) {
  count <- ncol(information)
  scales <- 1 / sqrt(pmax(diag(information), 0))
  scales[!is.finite(scales)] <- 0
  ranked <- order(seq_len(count) <= count - last)
  unit <- (information * outer(scales, scales))[ranked, ranked, drop = FALSE]
  root <- if (count > 0) inverse_root(matrix_root(unit), 1e-6) else unit
  tcrossprod(root[order(ranked), , drop = FALSE] * scales)
}

covariance_root <- function(covariance) {
  errors <- sqrt(pmax(diag(covariance), 0))
  scales <- ifelse(errors > 0, 1 / errors, 0)
  if (length(errors) == 0) covariance else errors * matrix_root(covariance * outer(scales, scales))
}

# Newton's method on the constants that are `free`, within their `bounds`. `at(values)` gives the
# rows under those values, and `slopes_of(rows)` their slopes.
maximise_likelihood <- function(values, at, slopes_of, family, free = TRUE, bounds = NULL,
                                enough = 1e-10) {
  bounds <- bounds %||% list(lower = -Inf, upper = Inf)
  rows <- replace(at(values), "values", list(values))
  for (iteration in seq_len(if (any(free) && is.finite(rows$deviance)) 30 else 0)) {
    slopes <- slopes_of(rows)
    pull <- colSums(slopes * rows$weights * as.matrix(rows$slope)[, attr(slopes, "of") %||% 1])
    is_pinned <- ifelse(pull < 0, rows$values <= bounds$lower, rows$values >= bounds$upper)
    slopes[, !free | is_pinned] <- 0
    own <- seq_along(values)
    step <- drop(family_spec(family)$information(rows, slopes)$covariance[own, own] %*% pull)
    if (!isTRUE(sum(step * pull) > enough * mean(rows$weights))) break
    for (share in 2^-(0:20)) {
      moved <- pmin(pmax(rows$values + share * step, bounds$lower), bounds$upper)
      trial <- at(moved)
      if (trial$deviance < rows$deviance) break
    }
    if (trial$deviance >= rows$deviance) break
    rows <- replace(trial, "values", list(moved))
  }
  rows
}

# As unit_root().
likelihood_root <- function(rows, family) {
  slopes <- likelihood_slopes(rows)
  own <- seq_len(ncol(slopes))
  covariance_root(family_spec(family)$information(rows, slopes)$covariance[own, own, drop = FALSE])
}

# As find_dependence(). Such rows are never a series: sorted by time, all their misses are alike.
likelihood_dependence <- function(rows) {
  evidence <- rows$part$evidence
  totals <- sum_by(evidence$weights, evidence$copy)
  is_even <- if (is.null(evidence$copy)) max(totals) == min(totals) else unevenness(totals) <= 1.1
  if (!is.null(evidence$cluster)) {
    list(kind = "clusters", unit = evidence$cluster)
  } else if (evidence$kind == "counts" || are_case_weights(rows)) {
    list(kind = "none", weight_of_row = 1)
  } else if (is_even) {
    list(kind = "none", weight_of_row = stats::median(totals))
  } else {
    list(kind = "weights", unit = evidence$copy %||% seq_along(totals))
  }
}

# Whether plain weights count rows, as they do in the errors of coxph(). A survey's seldom start at
# 1, and those of a case-control sample are set by the outcome.
are_case_weights <- function(rows) {
  weights <- rows$weights
  outcome <- if (is.null(rows$response)) rows$y else rows$response$lower == rows$response$upper
  is_set <- function(own) length(own) >= 10 && max(own) == min(own)
  is_plain <- !isTRUE(rows$part$frequency) && is.null(rows$part$evidence$copy)
  is_plain && is_whole(weights) && min(weights) == 1 && !any(tapply(weights, outcome, is_set))
}

# As measure_uncertainty(). It also has the `own` parameters with their `own_root`, and the `centre`
# of the slopes if predictions are relative to an average row.
likelihood_uncertainty <- function(fit, member, part,
                                   rows = model_rows(fit, member_model(fit, member), part)) {
  spec <- family_spec(fit$family)
  slopes <- likelihood_slopes(rows)
  information <- spec$information(rows, slopes)
  dependence <- likelihood_dependence(rows)
  covariance <- if (dependence$kind == "none") {
    information$covariance * dependence$weight_of_row
  } else {
    crossprod(
      rowsum(rows$weights * information$scores(), dependence$unit) %*% information$covariance
    )
  }
  root <- covariance_root(covariance)
  is_own <- seq_len(nrow(root)) > ncol(slopes)
  held <- diag(information$covariance)[!is_own] == 0
  n <- sum(
    spec$counts_for(rows$y) * if (fit$split$frequency) rows$counts else rep(1, length(rows$y))
  )
  found <- list(
    formula = member$formula, n = n, df = n - sum(!held), root = root[!is_own, , drop = FALSE],
    held = held, own = rows$own, own_root = root[is_own, , drop = FALSE], n_scales = sum(is_own),
    t_df = if (dependence$kind == "clusters") max(dependence$unit) - 1 else Inf,
    deviance = rows$deviance, log_lik = -rows$deviance / 2, sigma = 1, separated = FALSE,
    dependence = dependence$kind, bounds = spec$range, noise = list(kind = "classes")
  )
  if (spec$has_own_level) found$centre <- drop(rows$weights %*% slopes) / sum(rows$weights)
  spec$summarise(fit, rows, found)
}

# As rows_basis(), for the least-squares problem that stands in for the likelihood.
working_basis <- function(rows, slopes, family) {
  weights <- rows$weights * rows$curvature
  if (family_spec(family)$has_own_level) slopes <- centred_slopes(slopes, weights)
  decomposition <- qr(slopes * sqrt(weights))
  qr.qy(decomposition, diag(1, nrow(slopes), decomposition$rank))
}

# The family's own model that is linear in the columns `x`. It is the `rows` at its optimum, with
# the `values` of its constants, and `predictor(x, offset)` for other rows.
linear_likelihood <- function(rows, x, offset, family) {
  own <- family_spec(family)$linear(x, rows)
  # What the family works out once about the rows stays with them.
  rows <- with_predictor(rows, own$predictor(x, own$start, offset), family)
  at <- function(values) with_predictor(rows, own$predictor(x, values, offset), family)
  fitted <- maximise_likelihood(own$start, at, own$slopes, family, enough = 1e-3)
  replace(fitted, "predictor", list(function(x, offset) own$predictor(x, fitted$values, offset)))
}

# For linear_likelihood(): the `start` of the constants, the `predictor` and its `slopes`.
linear_model <- function(x, rows) {
  list(
    start = double(ncol(x)), slopes = function(rows) x,
    predictor = function(x, values, offset) offset + drop(x %*% values)
  )
}

# The predictor of each row by a fit without its unit, to first order.
left_out_predictor <- function(rows, slopes, family) {
  roots <- sqrt(rows$weights * rows$curvature)
  residuals <- rows$weights * rows$slope / roots
  basis <- working_basis(rows, slopes, family)
  rows$eta + (residuals - left_out_residuals(rows$part$evidence, basis, residuals)) / roots
}

most_likelihood_baseline_rows <- 10000

# As linear_baseline(). NULL also if the model separates the outcomes, and so has no honest error.
likelihood_baseline <- function(setup, rows) {
  family <- setup$family
  spec <- family_spec(family)
  count <- (nrow(setup$variables) + 1) * spec$n_formulas(setup$blueprint$outcome)
  if (count > most_baseline_variables || count >= counted_observations(rows$training, family)) {
    return(NULL)
  }
  most_rows <- min(most_likelihood_baseline_rows, most_baseline_work / 4 / count^2)
  designs <- lapply(Filter(function(part) length(part$rows) > 0, rows[c("training", "validation")]),
    design_of, setup, most_rows
  )
  training <- designs$training
  own <- linear_likelihood(part_rows(training$part, setup), training$x, training$offset, family)
  unseen <- if (is.null(designs$validation)) {
    with_predictor(own, spec$left_out(own, training$x, family), family)
  } else {
    eta <- own$predictor(designs$validation$x, designs$validation$offset)
    with_predictor(part_rows(designs$validation$part, setup), eta, family)
  }
  if (is.finite(unseen$error) && own$error > 1e-3 * spec$is_counted) {
    found <- list(name = spec$linear_name, loss = unseen$error)
    c(found, spec$rank_measure(own, unseen$error, unseen))
  }
}

# How many independent observations the rows are worth to the family.
counted_observations <- function(part, family) {
  counts <- family_spec(family)$counts_for(part$y[part$rows])
  part$observations * if (any(counts != 1)) stats::weighted.mean(counts, part$weights) else 1
}

# Each row's part in a formula's error, for the error's own standard error. A partial likelihood
# is measured against a constant's.
likelihood_losses <- function(rows, family) {
  spec <- family_spec(family)
  if (is.null(spec$relative_losses)) rows$losses else spec$relative_losses(rows)
}

# The rows that fitted() covers, as model_rows() has them, for plots and residuals. Those that are
# `known` have an outcome and a prediction, and each of them has its `set` and `worth`.
likelihood_rows <- function(fit, member, data, call) {
  given <- rows_with_sets(fit, data, call)
  input <- read_rows(fit$blueprint, given$data, "data", call)
  inputs <- formula_inputs(fit, member$formula, given$data, "data", call)
  eta <- as.matrix(report_undefined(evaluate_formulas(member$predictor, inputs)))
  known <- which(stats::complete.cases(eta, input$y, input$response))
  if (length(known) == 0) fail_without_usable_rows(call)
  part <- list(
    rows = known, y = input$y, response = input$response, weights = given$weight[known],
    evidence = list(kind = "sample", weights = given$weight[known]), frequency = fit$split$frequency
  )
  rows <- with_predictor(part_rows(part, fit), eta[known, , drop = ncol(eta) == 1], fit$family)
  c(rows, lapply(given[c("set", "worth")], `[`, known), list(known = known, n = nrow(eta)))
}

likelihood_residuals <- function(fit, member, data, type, call = caller_env()) {
  spec <- family_spec(fit$family)
  if (!type %in% names(spec$residuals)) {
    instead <- "Use {.arg type} {.or {.val {names(spec$residuals)}}}."
    fail(c("{.val {type}} residuals do not apply to {spec$words}.", i = instead), "argument", call)
  }
  rows <- likelihood_rows(fit, member, data, call)
  residuals <- as.matrix(spec$residuals[[type]](rows))
  residuals[match(seq_len(rows$n), rows$known), , drop = ncol(residuals) == 1]
}

plot_likelihood_residuals <- function(fit, rows, data, call = caller_env()) {
  given <- likelihood_rows(fit, select_member(fit, rows, call), data, call)
  spec <- family_spec(fit$family)
  points <- data.frame(
    formula = gl(1, 1), set = given$set, predicted = given$eta,
    residual = spec$residuals$response(given)
  )
  plot_prediction_points(points, "residual", slope = 0) +
    list(number_scale("x"), number_scale("y")) +
    ggplot2::labs(
      title = "Residuals", subtitle = formula_subtitle(fit, rows),
      x = outcome_label(fit, "Predicted"),
      y = spec$residual_name
    )
}

# What a new fit keeps: the chosen formula's uncertainty, which has its own parameters, and the
# `measures` that its print gives.
with_likelihood_summaries <- function(fit, member, parts) {
  spec <- family_spec(fit$family)
  rows_of <- function(part) model_rows(fit, member_model(fit, member), part)
  rows <- rows_of(parts$training)
  fit$uncertainty <- likelihood_uncertainty(fit, member, parts$training, rows)
  if (fit$uncertainty$dependence == "none") fit$evidence$effective <- NULL
  validation <- if (length(parts$validation$rows) > 0) rows_of(parts$validation)
  fit$measures <- spec$rank_measure(rows, member$validation_loss, validation)
  spec$inspect(fit, rows)
  fit
}

# What the user knows, and the family cannot use, is refused by name.
check_family_takes <- function(setup, run, call) {
  constraints <- setup$constraints
  is_given <- c(
    group = !is.null(setup$group), start = length(run$start) > 0,
    constraints = !is.null(constraints), offset = length(setup$blueprint$offsets) > 0,
    bounds = any(is.finite(constraints$bounds)), through = !is.null(constraints$through),
    units = !is.null(constraints$units) && !isFALSE(constraints$units),
    "0 +" = !setup$blueprint$intercept, "form = \"free\"" = setup$control$form == "free"
  )
  refuses <- if (!is.null(setup$family)) family_spec(setup$family)$refuses
  refused <- intersect(names(which(is_given)), refuses)
  if (length(refused) > 0) {
    fail(c(
      "{.arg {refused}} cannot be used with {describe_family(setup$family)}.",
      i = if ("group" %in% refused) {
        "Nor can a constant by level. A factor may be a predictor, and for times a {.fn strata}."
      }
    ), "argument", call)
  }
}
