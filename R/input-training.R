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
#' The right-hand side lists the predictors, with `.` and `-` as usual. Both models find
#' interactions and their own intercept, so `a * b` and `a:b` just list `a` and `b`. A term such
#' as `log(wt)` is one variable. It may use any function of base R or stats, or `package::name()`,
#' and must not depend on other rows, as `scale()` does.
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
read_training <- function(x, y, formula, data, weights, classes, drop_incomplete,
                          call = caller_env()) {
  source <- resolve_source(x, y, formula, data, weights, call)
  weights <- check_weights(source$weights, nrow(source$data), call)
  terms <- c(list(source$outcome), source$predictors)
  require_columns(source$data, term_columns(terms), "data", call)
  data <- source$data[term_columns(terms)]

  rows <- if (is.null(weights)) seq_len(nrow(data)) else which(weights > 0)
  rows <- rows[complete_rows(terms, take_rows(data, rows), drop_incomplete, call)]
  data <- take_rows(data, rows)
  learnt <- lapply(terms, learn_term, data, call)
  if (!classes && learnt[[1]]$term$type != "numeric") {
    fail(c(
      "The outcome {.val {source$outcome$name}} must be numeric.",
      i = "Use {.fn aweml} to classify, or convert it with {.fn as.numeric}."
    ), call = call)
  }
  outcome <- with_declared_classes(learnt[[1]], data, call)
  predictors <- lapply(learnt[-1], `[[`, "term")
  values <- stats::setNames(lapply(learnt[-1], `[[`, "values"), term_names(predictors))
  list(
    x = new_table(values, length(rows)), y = outcome$values, weights = weights[rows],
    rows = rows, n_input = nrow(source$data), data = data,
    blueprint = list(outcome = outcome$term, predictors = predictors)
  )
}

resolve_source <- function(x, y, formula, data, weights, call) {
  if (is_string(x) && grepl("~", x, fixed = TRUE)) {
    fail("{.arg x} is text. Turn it into a formula with {.fn as.formula}.", "argument", call)
  }
  given <- Filter(Negate(is.null), list(x, y, formula, data))
  is_formula <- vapply(given, inherits, NA, "formula")
  if (sum(is_formula) == 1 && length(given) <= 2) {
    formula_source(given[is_formula][[1]], c(given[!is_formula], list(NULL))[[1]], weights, call)
  } else if (!is.null(x) && !is.null(y) && length(given) == 2) {
    xy_source(x, y, weights, call)
  } else {
    fail("Give either {.arg formula} and {.arg data}, or {.arg x} and {.arg y}.", "argument", call)
  }
}

formula_source <- function(formula, data, weights, call) {
  data <- as_table(data %||% data_from_environment(formula, call), "data", call)
  c(
    formula_terms(formula, data, weight_column(weights), call),
    list(data = data, weights = evaluate_weights(weights, data, call))
  )
}

data_from_environment <- function(formula, call) {
  found <- mget(all.vars(formula), environment(formula), ifnotfound = list(NULL), inherits = TRUE)
  found <- Filter(function(value) is.atomic(value) && length(value) > 1, found)
  if (length(unique(lengths(found))) != 1) {
    fail("{.arg data} is missing. Name columns and pass their data frame.", "argument", call)
  }
  new_table(found, length(found[[1]]))
}

xy_source <- function(x, y, weights, call) {
  if (is.atomic(x) && is.null(dim(x))) x <- new_table(list(x = x), length(x))
  data <- as_table(x, "x", call)
  check_column_names(names(data), call)
  require_columns(data, names(data), "x", call)
  if (NCOL(y) != 1 || NROW(y) != nrow(data)) {
    fail("{.arg y} must have one value for each of the {nrow(data)} rows of {.arg x}.", call = call)
  }
  predictors <- lapply(setdiff(names(data), weight_column(weights)), column_term)
  weights <- evaluate_weights(weights, data, call)
  name <- make.unique(c(names(data), colnames(y) %||% "y"))[ncol(data) + 1]
  outcome <- stats::setNames(list(if (is.data.frame(y)) y[[1]] else y), name)
  list(
    outcome = column_term(name), predictors = predictors, weights = weights,
    data = new_table(c(data, outcome), nrow(data))
  )
}

weight_column <- function(weights) {
  if (rlang::quo_is_symbol(weights)) rlang::as_name(weights)
}

evaluate_weights <- function(weights, data, call = caller_env()) {
  used <- intersect(all.vars(rlang::quo_get_expr(weights)), names(data))
  tryCatch(rlang::eval_tidy(weights, as.list(data)[used]), error = function(cause) {
    fail("{.arg weights} cannot be found or computed.", "argument", call, parent = cause)
  })
}

check_weights <- function(weights, n_rows, call = caller_env()) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (!is.numeric(unclass(weights)) || is.factor(weights) || length(weights) != n_rows) {
    fail_argument(weights, sprintf("%d numbers, one for each row", n_rows), "weights", call)
  }
  weights <- as_plain_double(weights)
  if (!all(is.finite(sum(weights)), weights >= 0, n_rows == 0 | any(weights > 0))) {
    fail("{.arg weights} must be finite, not negative, and not all zero.", "argument", call)
  }
  weights
}

# The first term is the outcome.
complete_rows <- function(terms, data, drop_incomplete, call) {
  if (nrow(data) == 0) fail("The data has no rows.", call = call)
  checked <- if (drop_incomplete) terms else terms[1]
  gaps <- lapply(checked, function(term) {
    values <- evaluate_term(term, data, call)
    column_type(values, term$name, call)
    if (is.factor(values) && anyNA(levels(values))) values <- as.character(values)
    if (anyNA(values)) which(is.na(values))
  })
  dropped <- unique(unlist(gaps))
  if (length(dropped) == 0) {
    return(seq_len(nrow(data)))
  }
  emptiest <- order(-lengths(gaps))[seq_len(sum(lengths(gaps) > 0))]
  report_dropped(length(dropped), nrow(data), term_names(checked)[emptiest], call)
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
  values <- evaluate_term(term, data, call)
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
