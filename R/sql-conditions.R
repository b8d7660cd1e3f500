# Comparisons and logic as SQL, where NULL is R's NA.

sql_logical <- function(expr, context) {
  piece <- translate_to_sql(expr, with_limit(context, Inf), "logical")
  switch(piece$kind,
    logical = piece$text,
    number = sprintf("(%s <> 0)", piece$text),
    fail_sql(expr, context)
  )
}

# The test of a WHEN, for which NULL is as good as false.
sql_condition <- function(expr, context) {
  if (rlang::is_call(expr, "&")) {
    paste(vapply(as.list(expr)[-1], sql_condition, "", context), collapse = " AND ")
  } else if (rlang::is_call(expr, "%in%") && length(all.vars(expr[[3]])) == 0) {
    among_tests(expr[[2]], list(constant_value(expr[[3]])), context)
  } else if (rlang::is_call(expr, "is.finite")) {
    finite_test(expr[[2]], context)
  } else {
    sql_logical(expr, context)
  }
}

# `key` is a function's name and its number of operands. NULL if it is unknown.
logic_sql <- function(key, operands, context) {
  context <- with_limit(context, Inf)
  join <- function(sides, sign) sprintf("(%s %s %s)", sides[1], sign, sides[2])
  text <- switch(key,
    `& 2` = join(vapply(operands, sql_logical, "", context), "AND"),
    `| 2` = join(vapply(operands, sql_logical, "", context), "OR"),
    `! 1` = sprintf("(NOT %s)", sql_logical(operands[[1]], context)),
    `== 2` = equality_sql(operands, context),
    `!= 2` = sprintf("(NOT %s)", equality_sql(operands, context)),
    `< 2` = ,
    `<= 2` = ,
    `> 2` = ,
    `>= 2` = join(comparable_sql(operands, context), sub(" 2", "", key)),
    `%in% 2` = membership_sql(operands[[1]], operands[[2]], context),
    `is.finite 1` = never_null(finite_test(operands[[1]], context)),
    `is.na 1` = {
      piece <- translate_to_sql(operands[[1]], context, "text")
      if (piece$kind == "logical") piece <- as_number_piece(piece, operands[[1]], context)
      sprintf("(%s IS NULL)", piece$text)
    }
  )
  if (!is.null(text)) sql_piece(text, "logical")
}

# Two numbers, two dates, two times, or two durations in one unit.
comparable_sql <- function(operands, context) {
  pieces <- lapply(operands, translate_to_sql, context, "number")
  forms <- lapply(pieces, `[`, c("kind", "unit"))
  if (!pieces[[1]]$kind %in% time_kinds || !identical(forms[[1]], forms[[2]])) {
    pieces <- Map(as_number_piece, pieces, operands, list(context))
  }
  vapply(lapply(pieces, as_step, context, 5 * longest_repeated_sql), `[[`, "", "text")
}

equality_sql <- function(operands, context) {
  fixed <- Position(function(operand) length(all.vars(operand)) == 0, operands)
  value <- if (!is.na(fixed)) constant_value(operands[[fixed]])
  if (is_string(value) || (is_number(value) && is.finite(value))) {
    among_tests(operands[[3 - fixed]], list(value), context)
  } else {
    sprintf("(%s)", paste(comparable_sql(operands, context), collapse = " = "))
  }
}

# In R, a missing value is simply not in a set.
membership_sql <- function(x, set, context) {
  values <- if (length(all.vars(set)) == 0) constant_value(set)
  if (!is.null(values) && !anyNA(values)) {
    never_null(among_tests(x, list(values), context))
  }
}

never_null <- function(test) sprintf("(CASE WHEN %s THEN 1 ELSE 0 END = 1)", test)

finite_test <- function(x, context) {
  sprintf("ABS(%s) < %s", unchecked_text(sql_number(x, context)), infinity_sql(context))
}

# For each of `sets`, whether `expr` is one of its values, or NULL if it is missing.
among_tests <- function(expr, sets, context) {
  values <- unlist(sets)
  are_flags <- length(values) > 0 && all(values %in% c("FALSE", "TRUE"))
  expected <- if (are_flags) "logical" else if (is.numeric(values)) "number" else "text"
  piece <- translate_to_sql(expr, with_limit(context, Inf), expected)
  if (piece$kind == "logical" && is.numeric(values)) piece <- as_number_piece(piece, expr, context)
  test <- switch(piece$kind,
    logical = flag_test,
    number = number_test,
    labelled = ,
    text = if (!is.null(context$dialect$text)) text_test
  )
  if (is.null(test)) fail_sql(expr, context)
  vapply(sets, function(set) {
    sprintf("(%s)", paste(test(piece, set, context) %||% "1 = 0", collapse = " OR "))
  }, "")
}

flag_test <- function(piece, set, context) {
  tests <- c(`TRUE` = piece$text, `FALSE` = paste("NOT", piece$text))
  if (any(names(tests) %in% set)) tests[names(tests) %in% set]
}

# A level stands for every number that has its first 15 digits.
number_test <- function(piece, set, context) {
  set <- suppressWarnings(as.double(set))
  near <- if (isTRUE(piece$level)) set[is.finite(set) & set != round(set)] else double()
  exact <- setdiff(set[is.finite(set)], near)
  reach <- 0.5 * 10^(floor(log10(abs(near))) - 14)
  c(
    if (length(exact) > 0) sprintf("%s IN (%s)", piece$text, toString(sql_literal(exact, context))),
    if (length(near) > 0) {
      ends <- lapply(list(near - reach, near + reach), sql_literal, context)
      sprintf("%s BETWEEN %s AND %s", piece$text, ends[[1]], ends[[2]])
    }
  )
}

# A labelled column may hold labels or codes, which a database writes with or without ".0".
text_test <- function(piece, set, context) {
  set <- as.character(set)
  if (piece$kind == "labelled") {
    codes <- piece$form$codes[piece$form$labels %in% set]
    if (is.numeric(codes)) codes <- c(outer(sprintf("%.15g", codes), c("", ".0"), paste0))
    set <- union(set, setdiff(codes, piece$form$labels))
    piece$text <- sprintf(context$dialect$as_text, piece$text)
  }
  if (length(set) > 0) {
    listed <- sql_text(set, context)
    if (isTRUE(context$dialect$casts_levels)) listed <- sprintf(context$dialect$text, listed)
    sprintf("%s IN (%s)", sprintf(context$dialect$text, piece$text), toString(listed))
  }
}
