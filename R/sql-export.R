#' A model as an SQL expression
#'
#' `to_sql()` writes a rulebook or a formula as an expression that a database can evaluate, in a
#' `SELECT` or in `dplyr::mutate()`. It needs the DBI and dbplyr packages.
#'
#' The expression gives what [predict()] gives, and `NULL` where that is `NA`. All arithmetic is in
#' double precision, and text must match exactly, whatever the column's collation. A division by
#' zero or an overflow never stops the query. PostgreSQL and MariaDB may take a step beyond 1e306
#' for infinite.
#'
#' Terms may be computed with arithmetic, comparisons, `ifelse()`, `factor()`, `difftime()` and the
#' common mathematical functions. Any other is an error: compute a plain column and fit to that.
#'
#' @section Databases:
#' The SQL is tested on SQLite, PostgreSQL, DuckDB and MariaDB (10.6 or later). Any other dialect,
#' MySQL included, gets a message that it has not been. SQLite may need [RSQLite::initExtension()]
#' before it knows functions such as `exp()`.
#'
#' | column in R | column in the database |
#' | --- | --- |
#' | number | any number; with units, in the unit of the training data |
#' | factor, character | text |
#' | logical | a boolean, or 0 and 1 |
#' | haven's `labelled` | the labels, or the codes of the training data |
#' | `Date` | a date; in SQLite, days since 1970 or text such as `2021-03-05` |
#' | `POSIXct` | a timestamp, in UTC unless it has a zone; in SQLite, seconds since 1970 or text |
#' | `difftime` | a time or an interval; in SQLite, a number in the unit of the training data |
#'
#' @param fit A fit from [nsgp()] or from `aweml(method = "rulebook")`.
#' @param con A connection from [DBI::dbConnect()], whose dialect is used. Nothing is run on it.
#'   `NULL` gives standard SQL, which runs on PostgreSQL, DuckDB and SQLite, but has no dates and
#'   follows a column's own collation.
#' @param which For a formula, one row number of `front(fit)`. The default is
#'   the chosen formula.
#' @param type By default, the prediction. For a rulebook that classifies, `"class"` (the default)
#'   or `"prob"`, which a formula of three or more classes also has. `"reasons"` gives those of
#'   [reasons()].
#' @inheritParams reasons
#' @return Text of class `sql`. For `type = "prob"`, a named list with one for each class, and for
#'   `"reasons"` one for each of `reason_1`, `reason_2` and so on.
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
to_sql <- function(fit, con = NULL, which = NULL, type = NULL, top = 3, adverse = NULL) {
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
    type <- check_exported_formula_type(type, open_nsgp(fit))
    reasons <- reason_request(type, top, !missing(top), adverse)
    return(formula_sql(open_nsgp(fit), which, type, reasons, con, call))
  }
  if (!is.null(which)) {
    fail(c(
      "{.arg which} is only for a formula.",
      i = "Pick another size of rulebook with {.fn resize_rulebook}."
    ), "argument")
  }
  fit <- open_rulebook(fit, "become SQL")
  type <- check_exported_type(type, fit)
  reasons <- reason_request(type, top, !missing(top), adverse)
  rulebook_sql(fit, type, reasons, con, call)
}

formula_sql <- function(fit, which, type, reasons, con, call) {
  member <- select_member(fit, which, call)
  terms <- formula_predictors(fit, member$formula, call)
  context <- sql_context(con, terms, fit$data, call)
  if (type == "reasons") {
    found <- formula_reasons(fit, member, terms, reasons$adverse, call)
    texts <- formula_reasons_sql(found, reasons$top, context)
    return(stats::setNames(lapply(texts, whole_sql, terms, context), reason_names(reasons$top)))
  }
  scores <- unname(class_formulas(parse_code(member$formula)))
  present <- c(presence_calls(terms, fit), if (!is.null(scores)) call("is.finite", add_up(scores)))
  write <- function(expr) {
    context <- sql_context(con, terms, fit$data, call)
    value <- sql_finite(expr, context)
    text <- if (is.null(value$value)) value$text else sql_double(value$text, context)
    whole_sql(where_present(text, present, context), terms, context)
  }
  if (type == "prob") {
    lapply(class_chance_calls(fit, member, call), write)
  } else {
    write(parse_code(member$formula))
  }
}

# NULL on the rows that fail a test.
where_present <- function(text, tests, context) {
  present <- vapply(tests, sql_condition, "", context)
  if (length(present) == 0) {
    return(text)
  }
  sprintf("CASE WHEN %s THEN\n%s END", paste(unique(present), collapse = " AND "), text)
}

whole_sql <- function(text, terms, context) {
  dbplyr::sql(with_column_check(with_steps(text, context), terms, context))
}

rulebook_sql <- function(fit, type, reasons, con, call) {
  entries <- rulebook_entries(fit)
  terms <- rulebook_terms(fit, entries)
  context <- sql_context(con, terms, fit$data, call)
  if (type == "reasons") {
    listed <- listed_rules(fit, entries, reasons$adverse, quote(finite), call)
    texts <- rulebook_reasons_sql(listed, reasons$top, context)
    return(stats::setNames(lapply(texts, whole_sql, terms, context), reason_names(reasons$top)))
  }
  tests <- vapply(rule_calls(fit, entries)[-1], sql_condition, "", context)
  sum_of <- function(amounts) {
    cases <- sprintf("\n  + CASE WHEN %s THEN %s ELSE 0 END", tests, amounts[-1])
    paste0("(", sql_double(amounts[1], context), paste(cases, collapse = ""), ")")
  }
  weights <- sql_literal(entries$weight, context)
  sums <- apply(entries$values, 2, function(values) {
    sum_of(paste(weights, "*", sql_literal(values, context)))
  })
  if (type == "class") {
    return(whole_sql(likeliest_class_sql(sums, aweml_classes(fit), context), terms, context))
  }
  means <- lapply(paste0("(", sums, "\n/ ", sum_of(weights), ")"), whole_sql, terms, context)
  if (type == "prob") stats::setNames(means, aweml_classes(fit)) else means[[1]]
}

# A tie goes to the first class, and rounding must not decide one.
likeliest_class_sql <- function(sums, classes, context) {
  classes <- sql_text(classes, context)
  last <- length(classes)
  if (last > 2) {
    sums <- vapply(sums, function(sum) as_step(number_piece(sum), context, 0)$text, "")
  }
  arms <- lapply(seq_len(last - 1), function(k) {
    list(paste(sums[k], ">= 999999999999e-12 *", sums[-seq_len(k)], collapse = " AND "), classes[k])
  })
  rlang::inject(case_sql(!!!arms, otherwise = classes[last]))
}
