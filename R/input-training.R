#' Data that the fitters accept
#'
#' [nsgp()] and [aweml()] read data in the same way: as `(formula, data)` or as `(x, y)`, from a
#' data frame, a tibble or a matrix.
#'
#' @section Columns:
#' Columns may be double, integer, logical, factor or character, under any name. The columns of an
#' unnamed matrix are called `x1`, `x2` and so on. New data is matched by name, and integer and
#' double storage are interchangeable. Names beyond ASCII work best in a UTF-8 locale; one that R
#' cannot use in the current locale is an error.
#'
#' These are errors that name the column and the remedy: infinite values, dates, list and matrix
#' columns, duplicate names, text in which over 90% of at least 10 values are distinct (an ID), and
#' numbers stored as text. Up to 10 whole numbers in text, such as `"4"` and `"6"`, are categories.
#'
#' @section Model formulas:
#' The right-hand side is expanded as by [lm()], with `.`, `-` and the other operators. Both models
#' find interactions themselves, so `a * b` and `a:b` just list `a` and `b`. A term such as
#' `log(wt)` is one variable. It may use any function of base R or stats, or `package::name()`, and
#' must not depend on other rows, as `scale()` does.
#'
#' A name that is not a column is looked up where the formula was written. A vector with a value
#' for each row serves as a column. Any other, such as `breaks` in `cut(x, breaks)`, is copied into
#' the term, so changing it later does not change the fit.
#'
#' @section Weights:
#' `weights` is a non-negative number per row, or the bare name of a column, which `.` then leaves
#' out. A weight of 2 counts a row twice and 0 leaves it out.
#'
#' @section Missing values and unseen levels:
#' | case | `nsgp()` | `aweml()` |
#' | --- | --- | --- |
#' | missing outcome | row dropped, with a count | the same |
#' | missing predictor, fitting | row dropped, with a count | kept; meets no condition |
#' | missing predictor, predicting | `NA` if the formula uses it | predicted from the rest |
#' | unseen level | `NA` if the formula uses it, and a warning | counts as missing, and a warning |
#'
#' @section Options:
#' `legible.threads` is the default number of threads (otherwise at most 2). `legible.progress`
#' turns progress bars on or off (otherwise on in interactive use).
#'
#' @name legible_input
NULL

# Reads either calling convention. `weights` is a quosure. Returns:
#   x          the predictors as doubles and factors (a logical has the levels FALSE and TRUE)
#   y          a double or, if `classes` allows it, a factor
#   weights    positive doubles, or NULL
#   rows       which input rows these are, out of `n_input`
#   data       the raw columns behind `x` and `y` for those rows, for `keep_data`
#   blueprint  what read_predictors() and read_outcome() need to read more data
#
# `model_parts` admits offsets and an outcome of successes and failures. The blueprint then has
# `offsets` and `intercept`, and the result has:
#   offset     the sum of the offsets, or NULL
#   trials     successes plus failures, or NULL; `y` is then the share of successes
read_training <- function(x, y, formula, data, weights, classes, drop_incomplete,
                          call = caller_env(), model_parts = FALSE) {
  source <- resolve_source(x, y, formula, data, weights, call)
  weights <- check_weights(source$weights, nrow(source$data), call)
  if (!model_parts && length(source$offsets) > 0) {
    offset <- sprintf("offset(%s)", source$offsets[[1]]$name)
    fail("{.arg formula} lists predictors only, so not {.code {offset}}.", call = call)
  }
  terms <- c(list(source$outcome), source$predictors, source$offsets)
  role <- rep(c("predictor", "offset"), lengths(source[c("predictors", "offsets")]))
  role <- c("outcome", role)
  require_columns(source$data, term_columns(terms), "data", call)
  data <- source$data[term_columns(terms)]
  if (model_parts && NCOL(evaluate_term(terms[[1]], data, call)) > 1) terms[[1]]$trials <- TRUE

  rows <- usable_rows(terms, data, weights, drop_incomplete | role != "predictor", call)
  data <- take_rows(data, rows)
  learnt <- lapply(terms, learn_term, data, call)
  if (!classes && learnt[[1]]$term$type != "numeric") {
    fail(c(
      "The outcome {.val {source$outcome$name}} must be numeric.",
      i = "Use {.fn aweml} to classify, or convert it with {.fn as.numeric}."
    ), call = call)
  }
  outcome <- with_declared_classes(learnt[[1]], data, call)
  terms <- lapply(learnt, `[[`, "term")
  values <- stats::setNames(lapply(learnt, `[[`, "values"), term_names(terms))
  check_offsets_are_numeric(terms[role == "offset"], call)
  blueprint <- list(outcome = outcome$term, predictors = terms[role == "predictor"])
  parts <- list(offsets = terms[role == "offset"], intercept = source$intercept)
  list(
    x = new_table(values[role == "predictor"], length(rows)), y = outcome$values,
    weights = weights[rows], offset = Reduce(`+`, values[role == "offset"]),
    trials = read_trials(outcome$term, data, arg = "data", call = call),
    rows = rows, n_input = nrow(source$data), data = data,
    blueprint = c(blueprint, if (model_parts) parts)
  )
}

# The rows that have weight, trials, and a value for each `required` term. The outcome comes first.
usable_rows <- function(terms, data, weights, required, call) {
  rows <- if (is.null(weights)) seq_len(nrow(data)) else which(weights > 0)
  if (isTRUE(terms[[1]]$trials)) {
    rows <- rows[rows_with_trials(terms[[1]], take_rows(data, rows), call)]
  }
  rows[complete_rows(terms[required], take_rows(data, rows), call)]
}

complete_rows <- function(terms, data, call) {
  if (nrow(data) == 0) fail("The data has no rows.", call = call)
  gaps <- lapply(terms, function(term) {
    values <- term_values(term, data, call)
    column_type(values, term$name, call)
    if (is.factor(values) && anyNA(levels(values))) values <- as.character(values)
    if (anyNA(values)) which(is.na(values))
  })
  dropped <- unique(unlist(gaps))
  if (length(dropped) == 0) {
    return(seq_len(nrow(data)))
  }
  emptiest <- order(-lengths(gaps))[seq_len(sum(lengths(gaps) > 0))]
  report_dropped(length(dropped), nrow(data), term_names(terms)[emptiest], call)
  seq_len(nrow(data))[-dropped]
}

report_dropped <- function(n_dropped, n_rows, culprits, call) {
  if (n_dropped == n_rows) {
    fail(c(
      "No row is complete: values are missing in {.val {culprits}}.",
      i = "Remove or fill in the emptiest columns, which are listed first."
    ), call = call)
  }
  notify("Dropped {n_dropped} row{?s} with missing values in {.val {culprits}}.", "dropped")
}

learn_term <- function(term, data, call) {
  values <- term_values(term, data, call)
  term$type <- column_type(values, term$name, call)
  check_term_is_rowwise(term, values, data, call)
  if (term$type == "numeric") {
    values <- as_plain_double(values)
    check_no_infinity(values, term$name, call)
  } else {
    if (term$type == "factor") check_is_categorical(values, term$name, call)
    term$levels <- if (term$type == "logical") c("FALSE", "TRUE") else observed_levels(values)
    values <- as_levels(values, term$levels)
  }
  list(term = term, values = values)
}

# Predictions must be comparable with the user's factor, so its unused levels stay.
with_declared_classes <- function(outcome, data, call) {
  values <- evaluate_term(outcome$term, data, call)
  declared <- levels(values)
  if (is.ordered(values)) outcome$term$ordered <- TRUE
  if (!is.null(declared)) {
    outcome$term$levels <- to_utf8(declared[!is.na(declared)])
    outcome$values <- as_levels(outcome$values, outcome$term$levels)
  }
  outcome
}
