#' A model as an SQL expression
#'
#' `to_sql()` writes a rulebook or a formula as an expression that a database
#' can evaluate, in a `SELECT` or in `dplyr::mutate()`. It needs the DBI and
#' dbplyr packages, which quote names and levels and translate functions. It is
#' tested on SQLite and PostgreSQL.
#'
#' The expression gives what [predict()] gives. All arithmetic is in double
#' precision, even on integer columns. `NULL` is a missing value, and so is a
#' level that the model has not seen: in a rulebook it meets no condition but
#' `is.na()`, and it makes a formula `NULL`. A formula is also `NULL` where any
#' step of it is undefined or infinite, such as a division by zero.
#'
#' Terms may be computed with arithmetic, comparisons, `ifelse()`, `factor()`
#' and the common mathematical functions. For other terms, and for dates, times
#' and labelled values, compute a plain column and fit to that.
#'
#' SQLite may need [RSQLite::initExtension()] before it knows functions such as
#' `exp()`.
#'
#' @param fit A fit from [nsgp()] or from `aweml(method = "rulebook")`.
#' @param con A connection from [DBI::dbConnect()], whose dialect is used. Nothing
#'   is run on it. `NULL` gives standard SQL, which suits PostgreSQL.
#' @param which For a formula, one row number of `front(fit)`. The default is
#'   the chosen formula.
#' @param type For a rulebook that classifies, `"class"` (the default) or
#'   `"prob"`.
#' @return Text of class `sql`. For `type = "prob"`, a named list with one for
#'   each class.
#' @seealso [as.function.aweml()] and [as.function.nsgp()] for plain R.
#' @examplesIf rlang::is_installed(c("DBI", "dbplyr", "RSQLite"))
#' book <- aweml(mpg ~ wt + hp, mtcars, method = "rulebook")
#' to_sql(resize_rulebook(book, 2))
#'
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(con, "cars", mtcars)
#' query <- paste("SELECT", to_sql(book, con), "AS mpg FROM cars")
#' all.equal(DBI::dbGetQuery(con, query)$mpg, predict(book, mtcars))
#' DBI::dbDisconnect(con)
#' @export
to_sql <- function(fit, con = NULL, which = NULL, type = NULL) {
  call <- rlang::current_env()
  local_default_numbers()
  rlang::check_installed(c("DBI", "dbplyr"), "to write SQL.")
  if (inherits(fit, "workflow")) {
    fail(c(
      "A workflow's preprocessing cannot be written as SQL.",
      i = "Export {.code extract_fit_engine(fit)}, for preprocessed columns."
    ), "not_exportable")
  }
  fit <- engine_of(fit)
  check_class(fit, c("aweml", "nsgp"), "a fit from `aweml()` or `nsgp()`")
  if (!is.null(con) && !inherits(con, "DBIConnection")) {
    fail_argument(con, "NULL or a connection from `dbConnect()`", "con", call)
  }
  if (inherits(fit, "nsgp")) {
    if (!is.null(type)) fail("{.arg type} is only for a rulebook.", "argument")
    return(dbplyr::sql(formula_sql(open_nsgp(fit), which, con, call)))
  }
  if (!is.null(which)) {
    fail(c(
      "{.arg which} is only for a formula.",
      i = "Pick another size of rulebook with {.fn resize_rulebook}."
    ), "argument")
  }
  fit <- open_rulebook(fit, "become SQL")
  type <- check_exported_type(type, fit)
  text <- rulebook_sql(fit, type, con, call)
  if (type == "prob") lapply(text, dbplyr::sql) else dbplyr::sql(text)
}

formula_sql <- function(fit, which, con, call) {
  formula <- select_member(fit, which, call)$formula
  terms <- formula_predictors(fit, formula, call)
  context <- sql_context(con, terms, fit$data, call)
  value <- sql_number(parse_code(formula), context)
  factors <- Filter(function(term) term$type == "factor", without_group_term(terms, fit))
  known <- vapply(factors, function(term) {
    sql_among(parse_code(term$code), term$levels, context)
  }, "")
  if (length(known) == 0) {
    return(value)
  }
  sprintf("CASE WHEN %s THEN %s END", paste(known, collapse = " AND "), value)
}

rulebook_sql <- function(fit, type, con, call) {
  entries <- rulebook_entries(fit)
  context <- sql_context(con, rulebook_terms(fit, entries), fit$data, call)
  conditions <- aweml_conditions(fit)
  tests <- vapply(seq_along(entries$weight)[-1], function(r) {
    members <- entries$members[!is.na(entries$members[, r]), r]
    parts <- vapply(members, condition_sql, "", conditions, fit, context)
    paste(parts, collapse = " AND ")
  }, "")
  sum_of <- function(amounts) {
    cases <- sprintf("\n  + CASE WHEN %s THEN %s ELSE 0 END", tests, amounts[-1])
    paste0("(", sql_double(amounts[1]), paste(cases, collapse = ""), ")")
  }
  weights <- sql_literal(entries$weight)
  sums <- apply(entries$values, 2, function(values) {
    sum_of(paste(weights, "*", sql_literal(values)))
  })
  if (type == "class") {
    return(likeliest_class_sql(sums, aweml_classes(fit), context))
  }
  stats::setNames(
    paste0("(", sums, "\n/ ", sum_of(weights), ")"), aweml_classes(fit)
  )
}

# A tie goes to the first class, and rounding must not decide one.
likeliest_class_sql <- function(sums, classes, context) {
  classes <- sql_text(classes, context)
  last <- length(classes)
  if (last == 1) {
    return(classes)
  }
  names <- paste0("sum_", seq_len(last))
  cases <- vapply(seq_len(last - 1), function(k) {
    wins <- paste(names[k], ">= 0.999999999999 *", names[-seq_len(k)])
    paste("WHEN", paste(wins, collapse = " AND "), "THEN", classes[k])
  }, "")
  sprintf(
    "(SELECT CASE %s ELSE %s END FROM (SELECT\n%s) AS sums)",
    paste(cases, collapse = " "), classes[last],
    paste(sums, "AS", names, collapse = ",\n")
  )
}

condition_sql <- function(condition, conditions, fit, context) {
  feature <- conditions$feature[condition]
  code <- feature_call(feature, fit, quote(`(`))
  levels <- aweml_levels(fit)[[feature]]
  values <- conditions$values[[condition]]
  test <- names(pool_tests)[conditions$test[condition] + 1L]
  if (!is.null(levels)) {
    listed <- if (test == "among") levels[values] else levels
    among <- sql_among(code, listed, context)
    # An unseen level counts as missing.
    absent <- sprintf("(CASE WHEN %s THEN 1 ELSE 0 END = 0)", among)
    return(if (test == "missing") absent else among)
  }
  x <- sql_number(code, context)
  ends <- c(conditions$lower[condition], conditions$upper[condition])
  if (test == "among") {
    paste(x, "=", sql_literal(values))
  } else if (test == "missing") {
    paste(x, "IS NULL")
  } else if (any(is.finite(ends))) {
    bounds <- paste(x, c(">", "<="), sql_literal(ends))[is.finite(ends)]
    paste(bounds, collapse = " AND ")
  } else {
    paste(x, "IS NOT NULL")
  }
}
