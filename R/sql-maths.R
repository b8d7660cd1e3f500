# Arithmetic as SQL. Where R gives NaN or Inf a database may stop the whole
# query, so each operand is kept within its function's domain, or becomes NULL.

# PostgreSQL also stops on underflow. Below this, exp() is taken as 0, and the
# square of what is left is still a number.
least_sql_exponent <- -345

# `key` is a function's name and its number of operands. NULL if it is unknown.
maths_sql <- function(key, operands, context) {
  number <- function(k) sql_number(operands[[k]], context)
  delayedAssign("a", number(1))
  delayedAssign("b", number(2))
  apply_function <- function(name, ...) sql_function(name, context, ...)
  head <- sub(" [0-9]+$", "", key)
  text <- switch(key,
    `+ 2` = ,
    `- 2` = ,
    `* 2` = sprintf("(%s %s %s)", a, head, b),
    `- 1` = sprintf("(- %s)", a),
    `/ 2` = sql_divide(a, b),
    `^ 2` = sql_power(a, b, operands[[2]], context),
    `as.numeric 1` = ,
    `as.double 1` = a,
    `abs 1` = ,
    `sin 1` = ,
    `cos 1` = ,
    `tan 1` = ,
    `atan 1` = ,
    `floor 1` = ,
    `ceiling 1` = apply_function(head, a),
    `sqrt 1` = apply_function("sqrt", sql_only_if(a, ">= 0")),
    `exp 1` = sql_exp(a, context),
    `log 1` = sql_log(a, context),
    `log 2` = sql_divide(sql_log(a, context), sql_log(b, context)),
    `log2 1` = sql_divide(sql_log(a, context), sql_literal(log(2))),
    `log10 1` = sql_divide(sql_log(a, context), sql_literal(log(10))),
    `log1p 1` = sql_log(sprintf("(1 + %s)", a), context),
    `protected_log 1` = sql_log(sprintf("(ABS(%s) + 1e-6)", a), context),
    `protected_div 2` = sprintf(
      "(%1$s / (%2$s + CASE WHEN %2$s < 0 THEN -1e-6 ELSE 1e-6 END))", a, b
    ),
    `plogis 1` = sql_logistic(a, context),
    `tanh 1` = sprintf(
      "(2 * %s - 1)", sql_logistic(sprintf("(2 * %s)", a), context)
    ),
    `pnorm 1` = sql_normal(a, context),
    `pmin 2` = sql_pick(a, b, "<="),
    `pmax 2` = sql_pick(a, b, ">="),
    `[ 2` = sql_lookup(operands[[1]], operands[[2]], context),
    `ifelse 3` = sprintf(
      "(CASE WHEN %1$s THEN %2$s WHEN NOT %1$s THEN %3$s END)",
      sql_logical(operands[[1]], context), b, number(3)
    )
  )
  if (!is.null(text)) sql_piece(text)
}

# An R function of pieces of SQL, in the connection's dialect.
sql_function <- function(name, context, ...) {
  expr <- as.call(c(as.name(name), lapply(list(...), dbplyr::sql)))
  con <- context$con %||% dbplyr::simulate_dbi()
  as.character(dbplyr::translate_sql(!!expr, con = con))
}

# A constant by group: c(1.2, 3.4, 2.3)[match(g, c("a", "b"), 3L)].
sql_lookup <- function(values, position, context) {
  if (!rlang::is_call(values, "c") || !rlang::is_call(position, "match", n = 3)) {
    return(NULL)
  }
  values <- vapply(as.list(values)[-1], sql_number, "", context)
  levels <- unlist(as.list(position[[3]])[-1]) %||% position[[3]]
  tests <- vapply(levels, sql_among, "", expr = position[[2]], context = context)
  sprintf(
    "(CASE %s WHEN %s IS NOT NULL THEN %s END)",
    paste("WHEN", tests, "THEN", values[seq_along(tests)], collapse = " "),
    translate_to_sql(position[[2]], context, "text")$text, values[position[[4]]]
  )
}

sql_only_if <- function(x, test) {
  sprintf("(CASE WHEN %1$s %2$s THEN %1$s END)", x, test)
}

sql_divide <- function(a, b) sprintf("(%s / NULLIF(%s, 0))", a, b)

# Unlike LEAST() and GREATEST(), this is NULL if either is.
sql_pick <- function(a, b, sign) {
  sprintf(
    "(CASE WHEN %1$s %3$s %2$s THEN %1$s WHEN %2$s %3$s %1$s THEN %2$s END)",
    a, b, sign
  )
}

sql_exp <- function(x, context) {
  sprintf(
    "(CASE WHEN %1$s < %2$d THEN 0 WHEN %1$s < 709.78 THEN %3$s END)",
    x, least_sql_exponent, sql_function("exp", context, x)
  )
}

sql_log <- function(x, context) {
  logarithm <- function(x) sql_function("log", context, x)
  text <- logarithm(sql_only_if(x, "> 0"))
  # The base of SQLite's LOG() depends on how it was built.
  if (inherits(context$con, "SQLiteConnection")) {
    text <- sprintf("(%s / %s)", text, logarithm(sql_literal(exp(1))))
  }
  text
}

sql_power <- function(base, exponent, code, context) {
  is_number_code <- all(all.names(code) %in% c("(", "-"))
  power <- if (is_number_code) eval(code, baseenv())
  text <- if (is.null(power)) {
    sprintf(paste(
      "CASE WHEN %1$s > 0 OR (%1$s = 0 AND %2$s >= 0)",
      "OR (%1$s < 0 AND %2$s = FLOOR(%2$s)) THEN %1$s END"
    ), base, exponent)
  } else if (power != round(power)) {
    sql_only_if(base, if (power > 0) ">= 0" else "> 0")
  } else if (power < 0) {
    sprintf("NULLIF(%s, 0)", base)
  } else {
    base
  }
  sql_function("^", context, text, exponent)
}

sql_logistic <- function(x, context) {
  sprintf(
    paste(
      "(CASE WHEN %1$s < %2$d THEN 0 WHEN %1$s > 40 THEN 1",
      "ELSE 1 / (1 + %3$s) END)"
    ),
    x, least_sql_exponent, sql_function("exp", context, sprintf("(- %s)", x))
  )
}

# Few databases have the error function. The normal tail beyond z, times
# exp(z^2 / 2), is close to a polynomial in u = (4 - z) / (4 + z), which is
# fitted here. Subqueries name z and u, or each would be written out many times.
sql_normal <- function(x, context) {
  degree <- 13
  u <- 0.15 + 0.85 * cos(pi * (0:60) / 60)
  z <- 4 * (1 - u) / (1 + u)
  scaled <- exp(stats::pnorm(-z, log.p = TRUE) + z^2 / 2)
  coefficients <- qr.solve(outer(u, degree:0, `^`), scaled, tol = 1e-14)
  polynomial <- Reduce(function(sum, coefficient) {
    sprintf("(%s * u + %s)", sum, coefficient)
  }, sprintf("%.14e", coefficients))
  tail <- paste(sql_exp("(-0.5 * z * z)", context), "*", polynomial)
  sprintf(paste(
    "(SELECT CASE WHEN z > 0 THEN 1 ELSE 0 END",
    "+ CASE WHEN z > 0 THEN -1 ELSE 1 END * %s",
    "FROM (SELECT z, (4 - ABS(z)) / (4 + ABS(z)) AS u",
    "FROM (SELECT %s AS z) AS operand) AS scaled)"
  ), tail, x)
}
