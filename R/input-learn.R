# What a term learns from its training values. Each function returns the `term` and its `values`.

learn_predictor <- function(term, data, call) {
  term <- with_number_levels(term, data, call)
  values <- term_values(term, data, call)
  if (!is.null(time_kind(values))) {
    term <- as_time_predictor(term, values, call)
    values <- term_values(term, data, call)
  }
  learnt <- learn_term(term, values, data, is_outcome = FALSE, call)
  if (is.ordered(values)) learnt$term$order <- declared_levels(values)
  learnt
}

learn_outcome <- function(term, data, classes, call) {
  term <- with_number_levels(term, data, call)
  values <- term_values(term, data, call)
  if (!is.null(time_kind(values))) {
    term <- as_time_outcome(term, values, call)
    values <- plain_values(values, term)
  }
  learnt <- learn_term(term, values, data, is_outcome = TRUE, call)
  if (!classes && learnt$term$type != "numeric") {
    fail(c(
      "The outcome {.val {term$name}} must be numeric.",
      i = "Use {.fn aweml} to classify, or convert it with {.fn as.numeric}."
    ), call = call)
  }
  # Predictions must be comparable with the user's factor, so its unused levels stay.
  if (is.factor(values)) {
    learnt$term$levels <- declared_levels(values)
    learnt$values <- as_levels(learnt$values, learnt$term$levels)
  }
  learnt
}

learn_term <- function(term, values, data, is_outcome, call) {
  term$type <- column_type(values, term$name, call)
  check_term_is_rowwise(term, values, data, may_fail = is_outcome, call)
  if (is.ordered(values)) term$ordered <- TRUE
  if (term$type == "numeric") {
    if (!is_computed(term)) term$unit <- term$unit %||% term$forms[[1]]$unit
    values <- as_plain_double(values)
    check_no_infinity(values, term$name, call)
  } else {
    if (term$type == "factor") check_is_categorical(values, term$name, call)
    term$levels <- if (term$type == "logical") c("FALSE", "TRUE") else observed_levels(values)
    if (is.factor(values) && !is.null(term[["numbers"]])) {
      term$levels <- term$levels[order(as.double(term$levels))]
    }
    values <- as_levels(values, term$levels)
  }
  list(term = term, values = values)
}

declared_levels <- function(values) to_utf8(levels(values)[!is.na(levels(values))])
