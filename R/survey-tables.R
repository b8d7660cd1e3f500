# Checks on the data frames that pass between the survey's steps.

survey_features <- names(published_phi)[-1]

check_survey_table <- function(x, columns, wanted, arg, call) {
  if (!is.data.frame(x)) fail_argument(x, wanted, arg, call)
  absent <- setdiff(columns, names(x))
  if (length(absent) > 0) {
    fail(c(
      "{.arg {arg}} lacks {cli::qty(absent)}column{?s} {.field {absent}}.",
      i = "It must be {wanted}."
    ), call = call)
  }
  if (nrow(x) == 0) fail("{.arg {arg}} has no rows.", call = call)
  as.data.frame(x)
}

# `is_valid` gives TRUE or FALSE for each value of the column, or one FALSE for all of them.
check_survey_column <- function(x, column, is_valid, wanted, arg, call) {
  values <- x[[column]]
  valid <- is.atomic(values) && is.null(dim(values))
  if (valid) valid <- is_valid(values) & !is.na(values)
  if (!all(valid)) {
    fail(c(
      "Column {.field {column}} of {.arg {arg}} must hold {wanted}.",
      x = "Row {which(!valid)[1]} has {describe_value(values[which(!valid)[1]])}."
    ), call = call)
  }
}

numbers_within <- function(min, max = Inf) {
  function(x) if (is.numeric(x)) is.finite(x) & x >= min & x <= max else FALSE
}

check_feature_columns <- function(x, arg, call) {
  for (column in survey_features) {
    check_survey_column(x, column, numbers_within(0), "counts", arg, call)
  }
}

# Equal for rows with the same features.
feature_key <- function(x) do.call(paste, unname(lapply(x[survey_features], as.double)))

feature_order <- function(x) do.call(order, unname(as.list(x[survey_features])))

without_row_names <- function(x) {
  rownames(x) <- NULL
  x
}
