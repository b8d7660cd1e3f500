# Telling the user when new rows lie far outside the training rows.

# The lowest and highest value of each predictor, in two rows; NA for categories.
predictor_ranges <- function(part) {
  vapply(unname(as.list(part$x)), function(values) {
    if (is.factor(values)) {
      return(c(NA_real_, NA_real_))
    }
    if (length(part$rows) < length(values)) values <- values[part$rows]
    c(min(values), max(values))
  }, double(2))
}

# Far is more than half of a range's width beyond it. Fits of format 1 have no ranges.
note_extrapolation <- function(fit, inputs) {
  ranges <- fit[["ranges"]]
  if (!is.numeric(ranges) || !identical(dim(ranges), c(2L, length(fit$blueprint$predictors)))) {
    return(invisible())
  }
  far <- Map(function(position, values) {
    if (position <= ncol(ranges) && !is.factor(values)) {
      ends <- ranges[, position]
      which(abs(values - mean(ends)) > diff(ends))
    }
  }, inputs$positions, inputs$values)
  count <- length(unique(unlist(far)))
  if (count > 0) {
    notify(c(
      "{count} row{?s} lie{?s/} far outside the training data, where the formula is untested.",
      i = "In training, {describe_ranges(fit, inputs$positions[lengths(far) > 0])}."
    ), "extrapolation")
  }
}

describe_ranges <- function(fit, positions) {
  vapply(utils::head(positions, 3), function(position) {
    term <- fit$blueprint$predictors[[position]]
    ends <- fit$ranges[, position]
    ends <- format_term_values(term, if (is.null(term$time)) signif(ends, 4) else ends)
    sprintf("%s ran from %s to %s", term$name, ends[1], ends[2])
  }, "")
}
