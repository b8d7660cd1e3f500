# Which columns of new rows differ from the training rows. ?assess states the rule.

column_drift <- function(training, new, blueprint) {
  terms <- c(blueprint$predictors, list(blueprint$outcome))
  terms <- terms[c(match(names(new$x), term_names(terms)), length(terms))]
  weights <- list(training$evidence$weights, new$evidence$weights)
  shifts <- Map(function(term, before, after) {
    column_shift(list(before, after), weights, term)
  }, terms, c(training$x[names(new$x)], list(training$y)), c(new$x, list(new$y)))
  shift <- vapply(shifts, `[[`, 0, "shift")
  sizes <- vapply(list(training, new), function(rows) {
    min(count_units(rows$evidence), rows$evidence$effective)
  }, 0)
  # The bound of Dvoretzky, Kiefer and Wolfowitz, and Hoeffding's for each level.
  p <- 2 * vapply(shifts, `[[`, 0, "tests") * exp(-2 * shift^2 / sum(1 / sizes))
  p <- stats::p.adjust(pmin(p, 1), "holm")
  table <- data.frame(
    column = term_names(terms), shift = shift, p.value = p, drifted = shift >= 0.1 & p < 0.05,
    change = vapply(shifts, `[[`, "", "change")
  )
  take_rows(table, order(-shift))
}

# `values` and `weights` each hold those of the training and of the new rows. The result has the
# `shift`, the number of `tests` that it is the largest of, and the `change` in words.
column_shift <- function(values, weights, term) {
  is_factor <- is.factor(values[[1]]) || is.factor(values[[2]])
  if (is_factor) {
    seen <- levels(droplevels(as.factor(values[[1]])))
    codes <- lapply(values, function(x) replace(match(x, seen, length(seen) + 1), is.na(x), NA))
    labels <- c(encodeString(seen, quote = "\""), "unseen levels")
  } else {
    labels <- sort(unique(unlist(values)))
    codes <- lapply(values, match, labels)
  }
  count <- length(labels)
  shares <- do.call(cbind, Map(function(code, weight) {
    rowsum(c(weight, numeric(count + 1)), c(replace(code, is.na(code), count + 1), 1:(count + 1))) /
      sum(weight)
  }, codes, weights))
  known <- seq_len(count)
  if (!is_factor) shares[known, ] <- apply(shares[known, , drop = FALSE], 2, cumsum)
  at <- which.max(abs(shares[, 1] - shares[, 2]))
  missing <- abs(shares[count + 1, 1] - shares[count + 1, 2])
  shift <- abs(shares[at, 1] - shares[at, 2])
  if (missing >= shift / 2 && missing > 0) at <- count + 1
  what <- if (at > count) {
    "missing"
  } else if (is_factor) {
    labels[at]
  } else {
    value <- if (is.null(term$time)) signif(labels[at], 4) else labels[at]
    paste("at most", format_term_values(term, value))
  }
  change <- sprintf(
    "%s in %.0f%% of the new rows, against %.0f%%", what, 100 * shares[at, 2], 100 * shares[at, 1]
  )
  list(shift = shift, tests = if (is_factor) count + 1 else 1 + (missing > 0), change = change)
}
