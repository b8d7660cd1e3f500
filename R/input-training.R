#' Data that the fitters accept
#'
#' [nsgp()] and [aweml()] read data in the same way: as `(formula, data)` or as `(x, y)`, from a
#' data frame, tibble, data.table or matrix. A sparse matrix is made dense, so the columns in use
#' may have at most 500 million cells. A fit copies what it keeps, and later changes to the data do
#' not reach it.
#'
#' @section Columns:
#' | column | is read as | in new data |
#' | --- | --- | --- |
#' | double, integer, `integer64` | a number | any of the three |
#' | logical, factor, character | categories | matched by label |
#' | `Date` | days since an origin | a `Date` |
#' | `POSIXct`, `POSIXlt` | days, hours, minutes or seconds since an origin | in any time zone |
#' | `difftime`, `hms` | a number in its unit | converted to that unit |
#' | `units` | a number in its unit | converted; a bare number is taken to be in that unit |
#' | haven's `labelled` | categories if every value has a label, else a number | codes or labels |
#'
#' The origin is the start of the year, month, day, hour or minute in which the data begins, to suit
#' its span. A formula spells it out, as in `as.numeric(day - as.Date("2020-01-01"))`, and rules and
#' plots show dates, with an offset from UTC in the hour that clocks repeat.
#' An outcome may be a duration but not a date, and is predicted as a number.
#' Values that SPSS declares missing are missing. A labelled column inside a term such as
#' `as.numeric(x)` is a number, and so is an outcome of [nsgp()] with more than two labels.
#'
#' A formula can tell apart the 500 commonest levels of a factor, as in `(cyl == "6")`.
#'
#' Columns may have any name, and those of an unnamed matrix are called `x1`, `x2` and so on. New
#' data is matched by name. Names beyond ASCII work best in a UTF-8 locale; one that R cannot use in
#' the current locale is an error.
#'
#' These are errors that name the column and the remedy: infinite values, list and matrix columns,
#' duplicate names, text in which over 90% of at least 10 values are distinct (an ID), and numbers
#' stored as text. Up to 10 whole numbers in text, such as `"4"` and `"6"`, are categories. Only
#' [nsgp()] takes a censored outcome from `survival::Surv()`: see [legible_outcomes].
#'
#' @section Model formulas:
#' The right-hand side is expanded as by [lm()], with `.`, `-` and the other operators. Both models
#' find interactions themselves, so `a * b` and `a:b` just list `a` and `b`. A formula may name any
#' number of columns, but have at most 200 groups of them that expand to 5,000 interactions.
#'
#' A term such as `log(wt)` is one variable. It may use any function of base R or stats, or
#' `package::name()`. It is tried on single rows and refused if its value depends on the others, as
#' that of `scale(x)`, `cumsum(x)` or `as.numeric(factor(g))` does.
#'
#' A term is computed with its columns' units, as by [lm()]: `sin(angle)` may be in degrees, and
#' `I(a + b)` in kilometres and metres. The formula shows each conversion. A difference of times
#' keeps the unit that it had in training. The levels of `factor(id)` are told by their values, so
#' new data may hold them as integers, doubles or text.
#'
#' A name that is not a column is looked up where the formula was written. A vector with a value
#' for each row serves as a column. Any other, such as `breaks` in `cut(x, breaks)`, is copied into
#' the term, so changing it later does not change the fit.
#'
#' @section Weights:
#' See [legible_weights] for `weights`, repeated rows and `cluster`.
#'
#' @section Missing values and unseen levels:
#' | case | `nsgp()` | `aweml()` |
#' | --- | --- | --- |
#' | missing outcome | row dropped, with a count | the same |
#' | missing predictor, fitting | see [legible_choice] | kept; a rule may ask if it is missing |
#' | missing predictor, predicting | `NA` if the formula uses it | predicted from the rest |
#' | unseen level | `NA` if the formula uses it, and a warning | counts as missing, and a warning |
#'
#' Under `options(na.action = na.fail)`, a missing value in the training data is an error.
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
#   frequency  whether they were declared to be counts of rows
#   cluster    the number of each row's cluster, or NULL
#   rows       which input rows these are, out of `n_input`
#   data       the raw columns behind `x` and `y` for those rows, for `keep_data`
#   blueprint  what read_predictors() and read_outcome() need to read more data
#
# `model_parts` admits offsets and an outcome of successes and failures. The blueprint then has
# `offsets` and `intercept`, and the result has:
#   offset     the sum of the offsets, or NULL
#   trials     successes plus failures, or NULL; `y` is then the share of successes
#   response   for a censored outcome, see input-censored.R; the blueprint may then have `strata`
read_training <- function(x, y, formula, data, weights, classes, drop_incomplete,
                          call = caller_env(), model_parts = FALSE, keep_data = TRUE,
                          cluster = NULL) {
  source <- resolve_source(x, y, formula, data, weights, call, if (is_string(cluster)) cluster)
  source <- with_cluster(source, cluster, call)
  read_source(source, classes, drop_incomplete, model_parts, keep_data, call)
}

# The same for the terms of an earlier fit, whose columns keep their units, labels and zones.
read_training_again <- function(blueprint, data, weights, classes, drop_incomplete,
                                call = caller_env(), model_parts = FALSE, keep_data = TRUE,
                                cluster = NULL) {
  source <- with_cluster(blueprint_source(blueprint, data, weights, call), cluster, call)
  read_source(source, classes, drop_incomplete, model_parts, keep_data, call)
}

read_source <- function(source, classes, drop_incomplete, model_parts, keep_data, call) {
  weights <- check_weights(source$weights, nrow(source$data), call)
  if (!model_parts) refuse_offsets(source$offsets, call)
  counts <- c(1, lengths(source[c("predictors", "offsets", "strata")]))
  role <- rep(c("outcome", "predictor", "offset", "stratum"), counts)
  most_classes <- if (!classes) 0 else if (model_parts) 2 else Inf
  terms <- source_terms(source, most_classes, call)
  data <- read_columns(terms, source$data, "data", call)
  terms[[1]] <- with_outcome_columns(terms[[1]], data, model_parts, call)
  if (any(role == "stratum") && is.null(terms[[1]]$censoring)) fail_strata(call)

  obey_na_action(terms, data, call)
  rows <- usable_rows(terms, data, weights, drop_incomplete | role != "predictor", call)
  data <- take_rows(data, rows)
  outcome <- learn_outcome(terms[[1]], data, classes, call)
  learnt <- c(list(outcome), map_terms(terms[-1], data, learn_predictor, call))
  terms <- lapply(learnt, `[[`, "term")
  values <- stats::setNames(lapply(learnt, `[[`, "values"), term_names(terms))
  check_offsets_are_numeric(terms[role == "offset"], call)
  blueprint <- list(outcome = outcome$term, predictors = terms[role == "predictor"])
  parts <- list(offsets = terms[role == "offset"], intercept = source$intercept)
  if (any(role == "stratum")) blueprint$strata <- terms[role == "stratum"]
  list(
    x = new_table(values[role == "predictor"], length(rows)), y = outcome$values,
    weights = weights[rows], frequency = are_frequencies(source$weights),
    cluster = read_clusters(source, rows, call), offset = Reduce(`+`, values[role == "offset"]),
    trials = read_trials(outcome$term, data, arg = "data", call = call),
    response = read_response(blueprint, data, call = call),
    rows = rows, n_input = nrow(source$data), data = if (keep_data) own_copy(data) else data,
    blueprint = own_copy(c(blueprint, if (model_parts) parts))
  )
}

# Notes whether the outcome is censored, or is successes and failures.
with_outcome_columns <- function(term, data, model_parts, call) {
  values <- evaluate_term(term, data, call)
  if (inherits(values, "Surv")) {
    if (!model_parts) fail_censored(term$name, call)
    return(with_censoring(term, values, data, call))
  }
  if (model_parts && NCOL(values) > 1) term$trials <- TRUE
  term
}

# All the terms, the outcome first. A labelled outcome with too many classes stays a number.
source_terms <- function(source, most_classes, call) {
  terms <- c(list(source$outcome), source$predictors, source$offsets, source$strata)
  require_columns(source$data, term_columns(terms), "data", call)
  data <- source$data[term_columns(terms)]
  stays_number <- function(values) {
    inherits(values, "haven_labelled") && sum(!is.na(unique(bare_codes(values)))) > most_classes
  }
  as_numbers <- names(Filter(stays_number, data[source$outcome$columns]))
  with_column_forms(terms, data, as_numbers, call)
}

# Under options(na.action = na.fail), a gap in any term is an error, as in lm().
obey_na_action <- function(terms, data, call) {
  action <- getOption("na.action")
  if (!identical(action, "na.fail") && !identical(action, stats::na.fail)) {
    return(invisible())
  }
  has_gaps <- map_terms(terms, data, function(term, own) anyNA(evaluate_term(term, own, call)))
  if (any(unlist(has_gaps))) {
    fail(c(
      "There are missing values in {.val {term_names(terms)[unlist(has_gaps)]}}.",
      i = "{.code options(na.action = na.fail)} forbids them. Fill them in, or remove those rows."
    ), "missing_values", call)
  }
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
  gaps <- map_terms(terms, data, function(term, columns) {
    values <- term_values(term, columns, call)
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
