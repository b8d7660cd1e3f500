# Three or more classes in no order: one formula for each, under a softmax. The predictor is
# `cbind(a = ..., b = ...)`, and its constants also have the `class` whose formula they are in.
# family_spec() and family-likelihood.R describe the fields.

multinomial_spec <- function(family) {
  likelihood_spec(
    links = "softmax", words = "unordered classes", preposition = "as", measure = "mean deviance",
    error = identity, outcome = "classes", is_counted = TRUE, range = c(0, 1),
    refuses = c("group", "start", "constraints", "offset", "0 +", "form = \"free\""),
    search = search_classes, n_formulas = function(outcome) length(outcome$levels) - 1,
    name = function(outcome) sprintf("P(%s)", outcome$name), linear_name = "multinom()",
    working = multinomial_working, information = multinomial_information,
    linear = multinomial_linear, left_out = multinomial_left_out,
    predictions = c(
      class_predictions, list(response = class_predictions$prob, link = class_scores)
    ),
    chances = multinomial_chances, format = format_class_table,
    summarise = function(fit, rows, found) replace(found, "separated", rows$error < 1e-3),
    plots = list(observed = plot_class_calibration, residuals = function(fit, rows, data) {
      check_one_formula(fit$family, "A plot of residuals", call = caller_env())
    })
  )
}

has_class_formulas <- function(family) identical(family$link, "softmax")

check_one_formula <- function(family, what, call = caller_env()) {
  if (has_class_formulas(family)) {
    fail("{what} needs a single formula, and this fit has one for each class.", "argument", call)
  }
}

# Each class's formula, by name, or NULL for any other predictor.
class_formulas <- function(expr) {
  if (rlang::is_call(expr, "proportions")) expr <- expr[[2]][[2]]
  if (rlang::is_call(expr, "cbind")) as.list(expr)[-1]
}

# As model_slopes(). The slopes' attribute `of` gives the class whose formula has each constant.
class_slopes <- function(model, columns, n, values) {
  formulas <- class_formulas(model$expr)
  slopes <- matrix(0, n, length(values), dimnames = list(NULL, names(values)))
  of <- rep(1L, length(values))
  for (k in seq_along(formulas)) {
    own <- which(names(values) %in% all.vars(formulas[[k]]))
    slopes[, own] <- model_slopes(list(expr = formulas[[k]]), columns, n, values[own])$slopes
    of[own] <- k
  }
  list(value = model_values(model, columns, n, values), slopes = structure(slopes, of = of))
}

# As evaluate_formulas(), with a column for each class of one formula.
evaluate_classes <- function(formulas, inputs) {
  if (length(formulas) > 1) {
    fail(
      "{.arg which} must pick one formula, as each has a column for every class.", "argument", NULL
    )
  }
  expr <- parse_code(formulas)
  if (inputs$n == 0) {
    return(structure(matrix(0, 0, length(class_formulas(expr))), undefined = 0))
  }
  values <- model_values(list(expr = expr), inputs$columns, inputs$n, double())
  failed <- which(!is.finite(rowSums(values)))
  values[c(inputs$absent[[1]], failed), ] <- NA
  structure(values, undefined = length(setdiff(failed, inputs$absent[[1]])))
}

log_softmax <- function(eta) {
  eta <- eta - eta[cbind(seq_len(nrow(eta)), max.col(eta, "first"))]
  eta - log(rowSums(exp(eta)))
}

multinomial_working <- function(rows) {
  losses <- -2 * log_softmax(rows$eta)[cbind(seq_along(rows$y), rows$y + 1)]
  chances <- rows$predicted
  list(
    losses = losses, slope = (col(chances) == rows$y + 1) - chances,
    curvature = pmax(chances * (1 - chances), 1e-300),
    error = stats::weighted.mean(losses, rows$weights)
  )
}

# Each column of the `slopes` is that of one class's formula, as their attribute `of` says.
multinomial_information <- function(rows, slopes) {
  of <- attr(slopes, "of")
  chances <- rows$predicted[, of, drop = FALSE]
  information <- -crossprod(slopes * chances * sqrt(rows$weights))
  for (own in split(seq_along(of), of)) {
    information[own, own] <- crossprod(
      slopes[, own] * sqrt(rows$weights * rows$curvature[, of[own[1]]])
    )
  }
  list(
    covariance = invert_information(information),
    scores = function() slopes * rows$slope[, of, drop = FALSE]
  )
}

multinomial_linear <- function(x, rows) {
  others <- length(rows$levels) - 1
  list(
    start = double(ncol(x) * others),
    predictor = function(x, values, offset) cbind(0, x %*% matrix(values, ncol(x))),
    slopes = function(rows) {
      structure(
        x[, rep(seq_len(ncol(x)), others), drop = FALSE],
        of = rep(1 + seq_len(others), each = ncol(x))
      )
    }
  )
}

# A model has all but separated a class if it gives many rows, or one of that class that is left
# out, less than this log of a chance. Its error on unseen rows then depends on where the fit stops.
separating_log_chance <- -30

# As left_out_predictor(). A row has one leverage, the total over its classes.
multinomial_left_out <- function(rows, x, family) {
  slopes <- multinomial_linear(x, rows)$slopes(rows)
  of <- attr(slopes, "of")
  found <- multinomial_information(rows, slopes)
  evidence <- rows$part$evidence
  unit <- evidence$unit %||% seq_along(rows$y)
  weights <- rows$weights / if (is.null(evidence$unit)) rows$counts else 1
  shared <- slopes * rows$predicted[, of]
  own <- slopes %*% (found$covariance * outer(of, of, `==`))
  leverages <- weights * rowSums((own - shared %*% found$covariance) * shared)
  moves <- (rowsum(found$scores() * weights, unit) %*% found$covariance)[unit, , drop = FALSE]
  is_of_class <- outer(of, seq_along(rows$levels), `==`)
  eta <- rows$eta - (slopes * moves) %*% is_of_class / pmax(1 - leverages, 1e-3)
  is_ruled_out <- function(eta) log_softmax(eta) < separating_log_chance
  is_separated <- mean(rowSums(is_ruled_out(rows$eta)) > 0) > 0.05 ||
    any(is_ruled_out(eta)[cbind(seq_along(rows$y), rows$y + 1)])
  if (isFALSE(is_separated)) eta else NA * eta
}

class_scores <- function(fit, member, eta, request, call) {
  if (request$interval != "none") {
    fail("A class's score has no {.arg interval}. Its chance has.", "argument", call)
  }
  eta
}

# As ordinal_chances().
multinomial_chances <- function(eta, found, slopes = NULL) {
  values <- exp(log_softmax(eta))
  if (is.null(slopes)) {
    return(list(values = values))
  }
  of <- attr(slopes, "of")
  errors <- vapply(seq_len(ncol(eta)), function(k) {
    row_norms(
      (slopes * (rep(of == k, each = nrow(eta)) - values[, of, drop = FALSE])) %*% found$root
    )
  }, eta[, 1])
  list(values = values, errors = values * errors)
}

# The mean of `f(rows, ...)` over the classes, for each of which all the `rows` become those of its
# own log odds.
mean_over_classes <- function(f, rows, ...) {
  of_class <- function(rows, k) {
    logs <- log_softmax(rows$eta)[, k]
    rows$model$expr <- class_formulas(rows$model$expr)[[k]]
    rows[c("slope", "curvature")] <- list(rows$slope[, k], rows$curvature[, k])
    rows$eta <- rows$predicted <- stats::qlogis(pmin(logs, -1e-300), log.p = TRUE)
    rows
  }
  mean(vapply(seq_len(ncol(rows[[1]]$eta)), function(k) {
    do.call(f, c(lapply(rows, of_class, k), list(...)))
  }, 0))
}

# R code for each class's chance, by name.
class_chance_calls <- function(fit, member, call = caller_env()) {
  expr <- parse_code(member$formula)
  calls <- if (has_class_formulas(fit$family)) {
    scores <- unname(class_formulas(expr))
    lapply(seq_along(scores), function(k) {
      # The odds against the class stop short of overflow.
      odds <- lapply(scores[-k], function(own) bquote(exp(pmin(.(own) - (.(scores[[k]])), 700))))
      bquote(1 / (.(add_up(c(1, odds)))))
    })
  } else {
    below <- lapply(unname(member_uncertainty(fit, member, call = call)$own), function(cut) {
      if (is.finite(cut)) bquote(plogis(.(cut) - (.(expr)))) else as.double(cut > 0)
    })
    Map(function(upper, lower) bquote(.(upper) - .(lower)), c(below, 1), c(0, below))
  }
  stats::setNames(calls, fit$blueprint$outcome$levels)
}
