# Ratios of two features, which rules use as further features. `ratios` is a matrix with a column
# for each: the places of its numerator and its denominator among the fit's features.

# A ratio would carry a directed feature past its direction. The core takes only positive columns.
find_aweml_ratios <- function(fit, rows, run, call) {
  directed <- term_directions(aweml_terms(fit), fit$directions) != 0
  rows$columns[directed] <- list(numeric(rows$n))
  matrix(in_aweml_core(awe_find_ratios(rows, fit$settings, run), call) + 1L, nrow = 2)
}

# `x` is a list of the features. A ratio that is undefined on a row is missing there.
with_ratios <- function(x, ratios) {
  quotients <- Map(function(above, below) {
    quotient <- above / below
    replace(quotient, is.infinite(quotient), NaN)
  }, x[ratios[1, ]], x[ratios[2, ]])
  c(x, quotients)
}

ratio_labels <- function(labels, ratios) {
  sprintf("%s / %s", labels[ratios[1, ]], labels[ratios[2, ]])
}

# Tables by feature keep to the user's own features, so a ratio's weight goes half to each of its
# two. `feature` counts from 1, with 0 for the baseline. The result has a row for each piece: the
# `entry` of `feature` that it comes from, the `feature` that gets it, and its `share`.
split_ratios <- function(feature, fit) {
  ratio <- feature - length(fit$features)
  own <- which(ratio <= 0)
  shared <- which(ratio > 0)
  data.frame(
    entry = c(own, rep(shared, each = 2)), feature = c(feature[own], fit$ratios[, ratio[shared]]),
    share = rep(c(1, 0.5), c(length(own), 2 * length(shared)))
  )
}

has_aweml_ratios <- function(fit) {
  numeric <- vapply(aweml_terms(fit), `[[`, "", "type") == "numeric"
  is.integer(fit$ratios) && is.matrix(fit$ratios) && nrow(fit$ratios) == 2 &&
    all(fit$ratios %in% which(numeric))
}
