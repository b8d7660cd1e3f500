# R code as SQL. A piece of SQL has its `text`, which is safe as an operand, and
# its `kind`: "number", "logical" or "text". Unlike R, SQL keeps those apart.

# `types` gives the kind of each column for which that is known.
sql_context <- function(con, terms, data, call) {
  forms <- vapply(term_forms(terms), `[[`, "", "kind")
  odd <- names(forms)[forms %in% c("labelled", time_kinds)]
  if (length(odd) > 0) fail_sql(as.name(odd[1]), call)
  plain <- Filter(Negate(is_computed), terms)
  kinds <- c(numeric = "number", logical = "logical", factor = "text")
  kept <- as.list(data)[intersect(term_columns(terms), names(data))]
  types <- c(
    stats::setNames(vapply(plain, `[[`, "", "type"), term_columns(plain)),
    vapply(forms[forms == "factor"], identity, ""),
    vapply(kept, column_type, "", "", call)
  )
  list(
    con = con, kinds = stats::setNames(kinds[types], names(types)), call = call
  )
}

fail_sql <- function(expr, call) {
  fail(c(
    "{.code {deparse1(expr, backtick = TRUE)}} cannot be written as SQL.",
    i = "Compute it as a plain column, and fit the model to that.",
    i = "{.fn as.function} exports this model as it is."
  ), "not_exportable", call)
}

sql_piece <- function(text, kind = "number") list(text = text, kind = kind)

sql_double <- function(text) sprintf("CAST(%s AS DOUBLE PRECISION)", text)

# Two minus signs in a row would start a comment.
sql_literal <- function(numbers) {
  ifelse(numbers < 0, sprintf("(%s)", format_cut(numbers)), format_cut(numbers))
}

sql_text <- function(text, context) {
  as.character(if (is.null(context$con)) {
    DBI::dbQuoteString(DBI::ANSI(), text)
  } else {
    dbplyr::escape(text, parens = FALSE, collapse = NULL, con = context$con)
  })
}

sql_name <- function(name, context) {
  as.character(if (is.null(context$con)) {
    DBI::dbQuoteIdentifier(DBI::ANSI(), name)
  } else {
    dbplyr::escape(dbplyr::ident(name), con = context$con)
  })
}

sql_number <- function(expr, context) {
  piece <- translate_to_sql(expr, context, "number")
  switch(piece$kind,
    number = piece$text,
    logical = sql_double(sprintf(
      "CASE WHEN %1$s THEN 1 WHEN NOT %1$s THEN 0 END", piece$text
    )),
    fail_sql(expr, context$call)
  )
}

sql_logical <- function(expr, context) {
  piece <- translate_to_sql(expr, context, "logical")
  switch(piece$kind,
    logical = piece$text,
    number = sprintf("(%s <> 0)", piece$text),
    fail_sql(expr, context$call)
  )
}

# Whether a value is one of these levels, or NULL if it is missing.
sql_among <- function(expr, levels, context) {
  are_flags <- length(levels) > 0 && all(levels %in% c("FALSE", "TRUE"))
  piece <- translate_to_sql(expr, context, if (are_flags) "logical" else "text")
  if (length(levels) == 0) {
    return("(1 = 0)")
  }
  if (piece$kind == "logical") {
    tests <- c(`TRUE` = piece$text, `FALSE` = paste("NOT", piece$text))
    tests <- c(tests[names(tests) %in% levels], if (!are_flags) "1 = 0")
    return(sprintf("(%s)", paste(tests, collapse = " OR ")))
  }
  listed <- if (piece$kind == "text") {
    sql_text(levels, context)
  } else {
    numbers <- suppressWarnings(as.numeric(levels))
    if (anyNA(numbers)) fail_sql(expr, context$call)
    sql_literal(numbers)
  }
  sprintf("(%s IN (%s))", piece$text, paste(listed, collapse = ", "))
}

# A column of unknown kind is taken to be of the kind that is `expected`.
translate_to_sql <- function(expr, context, expected) {
  if (is.name(expr)) {
    return(column_sql(as.character(expr), context, expected))
  }
  if (!is.call(expr)) {
    return(constant_sql(expr, context))
  }
  head <- sub("^(base|stats)::", "", deparse1(expr[[1]], backtick = FALSE))
  operands <- as.list(expr)[-1]
  key <- paste(head, length(operands))
  piece <- if (any(nzchar(names(operands)))) {
    NULL
  } else if (key %in% paste(sql_wrappers, 1)) {
    translate_to_sql(operands[[1]], context, expected)
  } else if (key %in% c("factor 1", "as.factor 1", "as.character 1")) {
    # The numbers of a factor are its codes, which SQL does not know.
    if (expected != "number") translate_to_sql(operands[[1]], context, expected)
  } else {
    logic_sql(key, operands, context) %||% maths_sql(key, operands, context)
  }
  piece %||% fail_sql(expr, context$call)
}

sql_wrappers <- c("(", "I", "offset", "+")

column_sql <- function(name, context, expected) {
  kind <- unname(context$kinds[name])
  if (is.na(kind)) kind <- expected
  text <- sql_name(name, context)
  if (kind == "number") {
    text <- sql_double(text)
    # PostgreSQL stores NaN, and sorts it above every number.
    if (inherits(context$con, c("PqConnection", "PostgreSQLConnection"))) {
      text <- sprintf("NULLIF(%s, 'NaN')", text)
    }
  }
  sql_piece(text, kind)
}

constant_sql <- function(value, context) {
  if (is_string(value)) {
    sql_piece(sql_text(value, context), "text")
  } else if (rlang::is_bool(value)) {
    sql_piece(if (value) "(1 = 1)" else "(1 = 0)", "logical")
  } else if (is_number(value) && is.finite(value)) {
    sql_piece(sql_double(sql_literal(as.double(value))))
  } else {
    fail_sql(value, context$call)
  }
}

# `key` is a function's name and its number of operands. NULL if it is unknown.
logic_sql <- function(key, operands, context) {
  both <- function(translate, sign) {
    sides <- vapply(operands, translate, "", context)
    sprintf("(%s %s %s)", sides[1], sign, sides[2])
  }
  equality <- function() {
    level <- Position(is_string, operands)
    if (is.na(level)) {
      return(both(sql_number, "="))
    }
    sql_among(operands[[3 - level]], operands[[level]], context)
  }
  text <- switch(key,
    `& 2` = both(sql_logical, "AND"),
    `| 2` = both(sql_logical, "OR"),
    `! 1` = sprintf("(NOT %s)", sql_logical(operands[[1]], context)),
    `== 2` = equality(),
    `!= 2` = sprintf("(NOT %s)", equality()),
    `< 2` = ,
    `<= 2` = ,
    `> 2` = ,
    `>= 2` = both(sql_number, sub(" 2", "", key)),
    `%in% 2` = membership_sql(operands[[1]], operands[[2]], context),
    `is.na 1` = sprintf(
      "(%s IS NULL)", translate_to_sql(operands[[1]], context, "text")$text
    )
  )
  if (!is.null(text)) sql_piece(text, "logical")
}

# In R, a missing value is simply not in a set.
membership_sql <- function(x, set, context) {
  items <- if (rlang::is_call(set, "c")) as.list(set)[-1] else list(set)
  if (all(vapply(items, function(item) is_string(item) || is_number(item), NA))) {
    among <- sql_among(x, as.character(unlist(items)), context)
    sprintf("(CASE WHEN %s THEN 1 ELSE 0 END = 1)", among)
  }
}
