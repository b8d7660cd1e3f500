# Doubt about a searched formula's form. Its alternatives are itself and its best rivals, each with
# the exponents set free that the search rounded. An alternative is a list of:
#   formula   the candidate's text
#   weight    its share of the belief
#   freed     the columns that get an exponent of their own, or NULL if no exponent is freed
#   shift     how the constants move when they are refitted, to first order
#   root, t_df  as in the formula's own uncertainty

most_alternatives <- 8
# The score is made to pick one short formula, and as a belief it would be too sure. So only these
# parts of its nats count. Rivals mostly disagree within the errors of their freed exponents, so
# their disagreement counts in part too. All these shares were chosen on two thirds of the curves
# in inst/bench/nsgp-bands-curves.R.
belief_shares <- c(data = 0.5, price = 0.2)
disagreement_share <- 0.5

# NULL if the form was given, or cannot be doubted.
learn_alternatives <- function(fit, member, part) {
  is_searched <- any(fit$history$generation > 0) && !is_whole_template(fit[["template"]])
  if (!is_searched || !search_method(fit$control)$has_descriptions || member$error < 1e-20) {
    return(NULL)
  }
  weights <- alternative_weights(fit, member, length(part$rows))
  precisions <- power_precisions(model_rows(fit, member_model(fit, member), part), fit$family)
  # A template or units may dictate an exponent.
  may_free <- !has_structure(fit) && is.null(fit$constraints$units)
  freed <- if (may_free) freeable_columns(fit, part)
  Map(function(formula, weight) {
    found <- list(formula = formula, weight = weight, freed = freed)
    rows <- model_rows(fit, alternative_model(fit, found), part)
    rows$weights <- rows$weights * precisions
    found$freed <- freed[freed %in% names(rows$columns)]
    c(found, refit_once(fit, rows))
  }, names(weights), weights, USE.NAMES = FALSE)
}

# Named by the formulas, of which the member's is first. Only the chosen formula has rivals.
alternative_weights <- function(fit, member, n_rows) {
  candidates <- fit$candidates
  own <- match(member$formula, candidates$formula)
  if (member$row != fit$choice$row || is.na(candidates$description[own])) {
    return(stats::setNames(1, member$formula))
  }
  # Fits from before format 3 have no prices.
  prices <- pmax(candidates$price, 0, na.rm = TRUE)
  nats <- drop(cbind(candidates$description - prices, prices) %*% belief_shares)
  # Each takes a pass over the rows.
  count <- min(most_alternatives, max(2, 4e5 %/% n_rows))
  kept <- utils::head(unique(c(own, order(candidates$description, na.last = NA))), count)
  weights <- stats::setNames(exp(min(nats[kept]) - nats[kept]), candidates$formula[kept])
  # The prediction is the chosen formula's, so it keeps a say even if it was chosen for plainness.
  weights[1] <- max(weights[1], 0.2)
  weights <- weights[weights > 0.005 * sum(weights)]
  weights / sum(weights)
}

# Noise is seldom exactly constant or exactly relative. Where the search had to choose, these
# factors on the weights give it the power of the prediction that the misses support.
power_precisions <- function(rows, family) {
  is_open <- family$automatic && !has_unit_dispersion(family) && !has_precision_weights(rows$part)
  if (!is_open || !(all(rows$y > 0) || all(rows$y < 0))) {
    return(1)
  }
  logs <- log(pmax(abs(rows$predicted), min(abs(rows$y))))
  logs <- logs - stats::weighted.mean(logs, rows$counts)
  log_squares <- 2 * log(abs(rows$y - rows$predicted) / max(abs(rows$y)))
  powers <- seq(0, 1, 0.05)
  nats <- vapply(powers, function(power) {
    sum(rows$counts) / 2 * log(sum(rows$counts * exp(log_squares - 2 * power * logs)))
  }, 0)
  power <- stats::weighted.mean(powers, exp(min(nats) - nats))
  precisions <- exp(2 * (family_spec(family)$is_proportional - power) * logs)
  if (all(is.finite(precisions) & precisions > 0)) precisions else 1
}

freeable_columns <- function(fit, part) {
  is_freeable <- function(values) {
    is.numeric(values) && !is.object(values) && !any(values < 0, na.rm = TRUE) &&
      length(unique(utils::head(values, 1000))) > 4
  }
  names <- setdiff(term_columns(fit$blueprint$predictors), term_columns(fit$blueprint$offsets))
  as.character(names(Filter(is_freeable, .subset(part$data, names))))
}

alternative_model <- function(fit, alternative) {
  model <- member_model(fit, fit$candidates[match(alternative$formula, fit$candidates$formula), ])
  if (is.null(alternative$freed)) model else with_free_exponents(model, alternative$freed)
}

# Every fixed exponent becomes a constant: that of a root, and the unwritten 1 of the `columns` too.
with_free_exponents <- function(model, columns) {
  values <- fitted_values_of(model$constants)
  power <- function(base, value) {
    name <- paste0("exponent ", length(values))
    values[[name]] <<- value
    call("^", base, as.name(name))
  }
  smooth <- c("+", "-", "*", "/", "(", "exp", "log", "sin", "cos", "tanh", "plogis", "pnorm")
  free <- function(expr, is_base = FALSE) {
    if (is.name(expr) && !is_base && as.character(expr) %in% columns) {
      power(expr, 1)
    } else if (rlang::is_call(expr, "sqrt")) {
      power(free(expr[[2]], TRUE), 0.5)
    } else if (rlang::is_call(expr, "^")) {
      base <- free(expr[[2]], TRUE)
      is_fixed <- length(all.vars(expr[[3]])) == 0
      if (is_fixed) power(base, eval(expr[[3]], baseenv())) else call("^", base, expr[[3]])
    } else if (rlang::is_call(expr, smooth)) {
      as.call(c(expr[[1]], lapply(as.list(expr)[-1], free)))
    } else {
      expr
    }
  }
  expr <- free(model$expr)
  constants <- list(name = names(values), role = rep("fitted", length(values)), value = values)
  list(expr = expr, constants = new_table(lapply(constants, unname), length(values)))
}

# One scoring step, in a family whose scores are its Pearson residuals.
refit_once <- function(fit, rows) {
  family <- fit$family
  root <- unit_root(rows, family)
  shift <- matrix(0, nrow(root), 1)
  if (is.null(rows$model$group) && !is.null(family_spec(family)$log_lik) && ncol(root) > 0) {
    residuals <- sqrt(rows$weights) * family_spec(family)$scores(rows)
    step <- root %*% crossprod(rows_basis(rows, family, root), residuals)
    eta <- rows$eta + predictor_shifts(rows$model, rows$columns, length(rows$y), step)
    predicted <- inverse_link(eta, family)
    loss <- function(predicted) mean_loss(family, rows$y, predicted, rows$weights)
    if (isTRUE(loss(predicted) <= loss(rows$predicted))) {
      rows[c("eta", "predicted")] <- list(eta, predicted)
      shift <- step
    }
  }
  c(list(shift = shift), rows_uncertainty(fit, rows)[c("root", "t_df")])
}

has_relative_errors <- function(family) {
  family_spec(family)$is_proportional && family$link == "identity"
}

predictor_shifts <- function(model, columns, n, shift) {
  as.double(unlist(map_slopes(model, columns, n, function(slopes, rows) {
    root_moves(model, lapply(columns, `[`, rows), slopes, shift)
  })))
}

# The ends of the band of the linear predictor `eta` on the rows of `columns`.
predictor_band <- function(fit, model, uncertainty, columns, eta, level) {
  ends <- averaged_band(fit, model, uncertainty, columns, eta, level)
  with_drift(ends, eta, uncertainty[["drift"]], columns, level)
}

# Alternatives are averaged as by Buckland, Burnham and Augustin (1997). One that is undefined on a
# row, or lacks a column, has no say there.
averaged_band <- function(fit, model, uncertainty, columns, eta, level) {
  n <- length(eta)
  reach_of <- function(model, found) {
    predictor_errors(model, columns, n, found$root) * critical_value(level, found)
  }
  own <- cbind(eta, reach_of(model, uncertainty))
  alternatives <- uncertainty$alternatives
  if (is.null(alternatives)) {
    return(eta + outer(own[, 2], c(-1, 1)))
  }
  parts <- lapply(alternatives, function(one) {
    model <- alternative_model(fit, one)
    needed <- intersect(all.vars(model$expr), model_columns(fit$blueprint))
    if (!all(c(needed, all.vars(model$group$code)) %in% names(columns))) {
      return(NA * own)
    }
    shifts <- predictor_shifts(model, columns, n, one$shift)
    cbind(model_values(model, columns, n) + shifts, reach_of(model, one))
  })
  # The formula stands in where its freed exponents are undefined.
  undefined <- !is.finite(rowSums(parts[[1]]))
  parts[[1]][undefined, ] <- own[undefined, ]
  centres <- do.call(cbind, lapply(parts, function(part) part[, 1]))
  reaches <- do.call(cbind, lapply(parts, function(part) part[, 2]))
  weights <- is.finite(centres + reaches) * rep(vapply(alternatives, `[[`, 0, "weight"), each = n)
  average <- function(values) rowSums(replace(weights * values, weights == 0, 0)) / rowSums(weights)
  # Errors in proportion are averaged as ratios, unless they come near the value itself.
  as_ratio <- has_relative_errors(fit$family) & average(centres * sign(eta) <= reaches / 2) %in% 0
  reaches[as_ratio, ] <- abs(reaches / centres)[as_ratio, ]
  centres[as_ratio, ] <- log((centres / eta)[as_ratio, ])
  centre <- average(centres)
  misses <- disagreement_share * stats::qnorm((1 + level) / 2) * (centres - centre)
  reach <- average(widened(reaches, misses))
  ends <- centre + outer(reach, c(-1, 1))
  ends[as_ratio, ] <- (eta * exp(ends))[as_ratio, ]
  in_order(cbind(ends, eta))
}

# The `columns` with those that the band reads, as far as `newdata` has them in usable form.
with_alternative_columns <- function(columns, fit, uncertainty, newdata) {
  formulas <- vapply(uncertainty$alternatives[-1], `[[`, "", "formula")
  for (formula in c(formulas, uncertainty[["drift"]]$code)) {
    more <- tryCatch(
      without_input_notes(formula_inputs(fit, formula, newdata))$columns,
      legible_error = function(cause) NULL
    )
    columns <- c(columns, more[setdiff(names(more), names(columns))])
  }
  columns
}
