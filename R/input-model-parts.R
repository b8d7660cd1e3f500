# The parts of a model formula that only a model with a likelihood can use: offsets, and an outcome
# of successes and failures.

# The sum of the offsets on each row, or NULL if the model has none.
read_offset <- function(blueprint, data, arg = "newdata", call = caller_env()) {
  if (length(blueprint$offsets) > 0) {
    Reduce(`+`, read_predictors(blueprint$offsets, data, arg = arg, call = call))
  }
}

# The number of trials on each row, or NULL if the outcome is not successes and failures.
read_trials <- function(term, data, y = NULL, arg = "newdata", call = caller_env()) {
  if (isTRUE(term$trials)) rowSums(outcome_values(term, data, y, arg, call))
}

# Successes and failures as a matrix of doubles.
as_counts <- function(values, name, call) {
  if (is.data.frame(values)) values <- as.matrix(values)
  if (NCOL(values) != 2 || !(is.numeric(values) || is.logical(values))) {
    remedy <- "Give two columns of numbers, as in cbind(successes, failures)."
    fail_column(name, "must count successes and failures", remedy, call)
  }
  counts <- matrix(as.double(values), ncol = 2)
  check_no_infinity(counts, name, call)
  if (any(counts < 0, na.rm = TRUE)) {
    remedy <- "Give successes and failures, as in cbind(successes, trials - successes)."
    fail_column(name, "has negative counts", remedy, call)
  }
  counts
}

# NA where there are no trials.
success_share <- function(counts) {
  trials <- rowSums(counts)
  counts[, 1] / replace(trials, trials == 0, NA)
}

rows_with_trials <- function(term, data, call) {
  trials <- read_trials(term, data, arg = "data", call = call)
  empty <- sum(trials == 0, na.rm = TRUE)
  if (empty > 0 && empty == length(trials)) {
    fail("The outcome {.val {term$name}} has no trials on any row.", call = call)
  }
  if (empty > 0) notify("Dropped {empty} row{?s} with no trials.", "dropped")
  which(!trials %in% 0)
}

refuse_offsets <- function(offsets, call) {
  for (term in offsets) {
    fail("{.arg formula} lists predictors only, so not {.code offset({term$name})}.", call = call)
  }
}

check_offsets_are_numeric <- function(offsets, call) {
  for (term in offsets) {
    if (term$type != "numeric") fail("The offset {.code {term$name}} must be numeric.", call = call)
  }
}
