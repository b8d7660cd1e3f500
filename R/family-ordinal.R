# Proportional odds for ordered classes, as in MASS::polr(). The formula is a score, and the chance
# of a class or a lower one is plogis(cut - score). family_spec() and family-likelihood.R describe
# the fields.

ordinal_spec <- function(family) {
  likelihood_spec(
    words = "ordered classes", preposition = "as", measure = "mean deviance", error = identity,
    outcome = "classes", is_counted = TRUE, has_own_level = TRUE,
    engine = list(link = "logit", dispersion = "fixed"),
    name = function(outcome) paste("score for", outcome$name), linear_name = "polr()",
    working = function(rows) ordinal_working(rows, family), information = ordinal_information,
    predictions = class_predictions, chances = ordinal_chances, about_formula = format_cuts,
    residual_name = "Share of lower classes, minus that of higher ones",
    summarise = summarise_ordinal, plots = list(observed = plot_class_calibration)
  )
}

# Its `own` parameters are the cuts between the classes that the rows have.
ordinal_working <- function(rows, family) {
  found <- engine_loss(family, rows$y, rows$eta, rows$weights)
  list(
    losses = found$loss, slope = found$root_weight * found$residual,
    curvature = found$root_weight^2, own = found$parameters, error = found$error
  )
}

ordinal_information <- function(rows, slopes) {
  class <- match(rows$y, sort(unique(rows$y)))
  cuts <- c(-Inf, rows$own, Inf)
  upper <- outer(class, seq_along(rows$own), `==`)
  lower <- outer(class - 1, seq_along(rows$own), `==`)
  # A class's chance is the product of these three, as in src/fit/loss_ordinal.h.
  below <- stats::plogis(cuts[class + 1] - rows$eta)
  above <- stats::plogis(rows$eta - cuts[class])
  narrowness <- 1 / expm1(diff(cuts))[class]
  moves <- list(cbind(-slopes, upper), cbind(slopes, -lower), cbind(0 * slopes, upper - lower))
  curvatures <- list(below * (1 - below), above * (1 - above), narrowness * (1 + narrowness))
  parts <- Map(function(move, own) crossprod(move * sqrt(rows$weights * own)), moves, curvatures)
  list(
    covariance = invert_information(Reduce(`+`, parts), length(rows$own)),
    scores = function() Reduce(`+`, Map(`*`, moves, list(1 - below, 1 - above, narrowness)))
  )
}

# A class that the training rows lack, as a part of the data may, has no room between its cuts.
summarise_ordinal <- function(fit, rows, found) {
  levels <- rows$levels
  places <- findInterval(seq_along(levels)[-1] - 2, sort(unique(rows$y))) + 1
  names <- paste(utils::head(levels, -1), levels[-1], sep = "|")
  found$own <- stats::setNames(c(-Inf, found$own, Inf)[places], names)
  found$own_root <- rbind(0, found$own_root, 0)[places, , drop = FALSE]
  found$separated <- rows$error < 1e-3
  found
}

# The `values` of each class's chance and, given the `slopes` of the formula, their `errors`.
ordinal_chances <- function(eta, found, slopes = NULL) {
  beyond <- outer(eta, c(-Inf, found$own, Inf), `-`)
  lower <- beyond[, -ncol(beyond), drop = FALSE]
  upper <- beyond[, -1, drop = FALSE]
  widths <- -expm1(-diff(c(-Inf, found$own, Inf)))
  widths[is.nan(widths)] <- 0
  values <- stats::plogis(lower) * stats::plogis(-upper) * rep(widths, each = length(eta))
  if (is.null(slopes)) {
    return(list(values = values))
  }
  roots <- rbind(0, found$own_root, 0)
  moves <- function(k) stats::dlogis(beyond[, k]) * sweep(slopes %*% found$root, 2, roots[k, ])
  errors <- vapply(seq_len(ncol(values)), function(k) row_norms(moves(k) - moves(k + 1)), eta)
  list(values = values, errors = matrix(errors, length(eta)))
}

format_cuts <- function(fit) {
  outcome <- fit$blueprint$outcome
  found <- fit$uncertainty
  reach <- row_norms(found$own_root) * critical_value(0.95, found)
  write <- function(values) format_to_error(values, 10 * reach)
  numbers <- paste0("  ", align_columns(list(
    cut = write(found$own),
    "95% interval" = paste(write(found$own - reach), "to", write(found$own + reach))
  )))
  c(
    sprintf("P(%s <= class) = plogis(cut - score)", outcome$name), "",
    paste(numbers, c("class", encodeString(utils::head(outcome$levels, -1))), sep = "  ")
  )
}
