# R code as SQL. A piece of SQL has its `text`, which is safe as an operand, and its `kind`:
# "number", "logical", "text", "labelled", "date", "time" or "duration". SQL keeps those apart.

# `data` tells the types of columns that a fit of an earlier release did not record.
sql_context <- function(con, terms, data, call) {
  dialect <- dialect_of(con)
  forms <- column_forms(terms)
  unknown <- intersect(names(Filter(is.null, forms)), names(data))
  forms[unknown] <- lapply(as.list(data)[unknown], operand_form, is_code = FALSE)
  list(
    con = if (!isTRUE(dialect$ansi)) con, is_standard = is.null(con), dialect = dialect,
    forms = forms, limit = largest_sql_number, templates = new.env(), steps = new.env(), call = call
  )
}

fail_sql <- function(expr, context) {
  fail(c(
    "{.code {deparse1(expr, backtick = TRUE)}} cannot be written as SQL.",
    i = if (context$is_standard) "Dates and times need {.arg con}, as databases differ on them.",
    i = "Compute it as a plain column, and fit the model to that.",
    i = "{.fn as.function} exports this model as it is."
  ), "not_exportable", context$call)
}

sql_piece <- function(text, kind, ...) list(text = text, kind = kind, ...)

# A number that is NULL where R's is not finite.
sql_finite <- function(expr, context) {
  context <- with_limit(context, largest_sql_number)
  within_limit(sql_number(expr, context), context)
}

sql_number <- function(expr, context) {
  as_number_piece(translate_to_sql(expr, context, "number"), expr, context)
}

as_number_piece <- function(piece, expr, context) {
  if (piece$kind == "logical") {
    template <- context$dialect$indicator %||%
      sql_double("CASE WHEN %1$s THEN 1 WHEN NOT %1$s THEN 0 END", context)
    piece <- number_piece(sprintf(template, piece$text), 1, 1)
  }
  if (piece$kind == "number") piece else fail_sql(expr, context)
}

# A column of unknown kind is taken to be of the kind that is `expected`.
translate_to_sql <- function(expr, context, expected) {
  if (length(all.vars(expr)) == 0) {
    return(constant_sql(constant_value(expr), context) %||% fail_sql(expr, context))
  }
  if (is.name(expr)) {
    return(column_sql(as.character(expr), context, expected) %||% fail_sql(expr, context))
  }
  head <- sub("^(base|stats|haven)::", "", call_head(expr))
  operands <- as.list(expr)[-1]
  key <- paste(head, length(operands))
  piece <- if (key %in% paste(c("(", "I", "offset", "+", "as_factor", "zap_labels"), 1)) {
    translate_to_sql(operands[[1]], context, expected)
  } else if (!is.null(level_source(expr))) {
    # The numbers of a factor are its codes, which SQL does not know.
    if (expected != "number") c(translate_to_sql(level_source(expr), context, "text"), level = TRUE)
  } else if (head %in% c("as.numeric", "as.double")) {
    numeric_sql(operands, context)
  } else if (head == "difftime") {
    difftime_sql(as.list(match.call(difftime, expr)), context)
  } else if (key %in% c("+ 2", "- 2")) {
    sum_sql(expr, context)
  } else if (!any(nzchar(names(operands)))) {
    logic_sql(key, operands, context) %||% maths_sql(key, operands, context)
  }
  piece %||% fail_sql(expr, context)
}

constant_value <- function(expr) suppressWarnings(eval(expr, formula_scope()))

constant_sql <- function(value, context) {
  if (length(value) != 1) {
    NULL
  } else if (is_string(value)) {
    sql_piece(sql_text(value, context), "text", value = value)
  } else if (rlang::is_bool(value)) {
    sql_piece(if (value) "(1 = 1)" else "(1 = 0)", "logical")
  } else if (!is.null(time_kind(value))) {
    as_time_piece(constant_piece(as.double(value), context), time_form(value))
  } else if (is.numeric(value) || is.logical(value)) {
    constant_piece(as.double(value), context)
  }
}

column_sql <- function(name, context, expected) {
  form <- context$forms[[name]]
  kind <- switch(form$kind %||% expected,
    code = if (form$numeric) "number" else "text",
    factor = "text",
    numeric = ,
    spss = ,
    units = "number",
    form$kind %||% expected
  )
  dialect <- context$dialect
  column <- sql_name(name, context)
  if (kind == "number") {
    unchecked_piece(sql_double(column, context), context)
  } else if (kind == "logical") {
    sql_piece(sprintf(dialect$flag, column), kind)
  } else if (!kind %in% time_kinds) {
    sql_piece(column, kind, form = form)
  } else if (!is.null(dialect[[kind]])) {
    piece <- number_piece(sql_double(sprintf(dialect[[kind]], column), context), 1e20, 1e-20)
    if (kind == "duration" && is.null(dialect$keeps_unit)) {
      piece <- in_time_unit(piece, "secs", form$unit, context)
    }
    as_time_piece(piece, form)
  }
}

# A chain such as a + b - c is followed in a loop, as R's stack is too small for a long sum.
sum_sql <- function(expr, context) {
  parts <- list()
  signs <- character()
  while (rlang::is_call(expr, c("+", "-"), n = 2)) {
    parts <- c(expr[[3]], parts)
    signs <- c(call_head(expr), signs)
    expr <- expr[[2]]
  }
  parts <- c(expr, parts)
  context$limit <- context$limit / max(sum(lengths(lapply(parts, all.vars)) > 0), 1)
  pieces <- lapply(parts, translate_to_sql, context, "number")
  if (identical(signs, "-") && all(vapply(pieces, `[[`, "", "kind") == "date")) {
    days <- sql_sum(pieces, c("+", "-"), context)
    return(as_time_piece(days, list(kind = "duration", unit = "days")))
  }
  sql_sum(Map(as_number_piece, pieces, parts, list(context)), c("+", signs), context)
}

as_time_piece <- function(piece, form) {
  replace(piece, c("kind", "unit"), list(form$kind, form$unit))
}

in_time_unit <- function(piece, from, to, context) {
  if (from == to) {
    return(piece)
  }
  ratio <- sprintf("(%%s * %de0 / %de0)", seconds_in[[from]], seconds_in[[to]])
  number_piece(sprintf(ratio, piece$text), 1e30, 1e-30)
}

difftime_sql <- function(arguments, context) {
  unit <- arguments$units
  ends <- lapply(arguments[c("time1", "time2")], function(end) {
    if (is_string(end)) end <- as.POSIXct(end, arguments$tz %||% "")
    piece <- translate_to_sql(end, context, "time")
    switch(piece$kind,
      date = in_time_unit(piece, "days", "secs", context),
      time = piece
    )
  })
  if (isTRUE(unit %in% names(seconds_in)) && all(lengths(ends) > 0)) {
    difference <- in_time_unit(sql_sum(ends, c("+", "-"), context), "secs", unit, context)
    as_time_piece(difference, list(kind = "duration", unit = unit))
  }
}

# as.numeric() of a number or a time, of a duration in some `units`, or of a level's 15 digits.
numeric_sql <- function(operands, context) {
  x <- operands[[1]]
  if (rlang::is_call(x, "sprintf", n = 2) && identical(x[[2]], "%.15g")) {
    return(c(sql_number(x[[3]], context), level = TRUE))
  }
  piece <- translate_to_sql(x, context, "number")
  if (piece$kind == "duration") {
    piece <- in_time_unit(piece, piece$unit, c(operands[-1], piece$unit)[[1]], context)
  }
  if (piece$kind %in% time_kinds) piece$kind <- "number"
  as_number_piece(piece, x, context)
}
