# Mathematical functions as SQL. As in sql-arithmetic.R, none can stop a query.

# `key` is a function's name and its number of operands. NULL if it is unknown.
maths_sql <- function(key, operands, context) {
  # An infinite operand matters only if the result may be infinite, or is finite all the same.
  own <- with_limit(context, if (is.finite(context$limit)) largest_sql_number else Inf)
  operand <- function(k) sql_number(operands[[k]], own)
  exact <- function(k) sql_number(operands[[k]], with_limit(context, Inf))
  rewritten <- function(expr) {
    names(operands) <- letters[seq_along(operands)]
    sql_number(do.call(substitute, list(expr, operands)), context)
  }
  head <- sub(" [0-9]+$", "", key)
  switch(key,
    `* 2` = sql_product(operand(1), operand(2), context),
    `/ 2` = sql_quotient(operand(1), exact(2), context),
    `^ 2` = {
      b <- exact(2)
      a <- if (isTRUE(b$value > 0)) operand(1) else exact(1)
      if (is.null(b$value)) sql_power(a, b, context) else sql_constant_power(a, b$value, context)
    },
    # SQLite's own minus would lose the sign of a zero.
    `- 1` = with_text(operand(1), "(-1e0 * %s)"),
    `abs 1` = with_text(operand(1), "ABS(%s)"),
    `floor 1` = ,
    `ceiling 1` = {
      a <- as_step(operand(1), context)
      number_piece(sql_whole(head, a, context), a$size + 1, 1)
    },
    `sin 1` = ,
    `cos 1` = ,
    `tan 1` = number_piece(sql_call(head, context, sql_finite(operands[[1]], context)$text), 1e20),
    `asin 1` = ,
    `acos 1` = {
      a <- as_step(exact(1), context)$text
      number_piece(case_sql(list(sprintf("ABS(%s) <= 1", a), sql_call(head, context, a))), 4)
    },
    `atan 1` = number_piece(sql_call(head, context, exact(1)$text), 2),
    `sqrt 1` = sql_sqrt(operand(1), context),
    `exp 1` = sql_exp(exact(1), context),
    `expm1 1` = near_zero(exact(1), "-", context, function(a) {
      with_text(sql_exp(a, context), "(%s - 1)")
    }),
    `log 1` = sql_log(operand(1), context),
    `log1p 1` = near_zero(operand(1), "+", context, function(a) {
      sql_log(with_text(a, "(1 + %s)"), context)
    }),
    `log 2` = rewritten(quote(log(a) / log(b))),
    `log2 1` = rewritten(quote(log(a) / log(2))),
    `log10 1` = rewritten(quote(log(a) / log(10))),
    `protected_log 1` = rewritten(quote(log(abs(a) + 1e-6))),
    `protected_div 2` = {
      b <- as_step(exact(2), context)
      away <- with_text(b, "(%1$s + CASE WHEN %1$s < 0 THEN -1e-6 ELSE 1e-6 END)")
      sql_quotient(operand(1), number_piece(away$text, b$size + 1, 1e-6), context)
    },
    `plogis 1` = sql_logistic(as_step(exact(1), context)$text, context),
    `tanh 1` = sql_tanh(as_step(exact(1), context)$text, context),
    `pnorm 1` = sql_normal(exact(1), context),
    `pmin 2` = sql_pick(exact(1), exact(2), "<=", context),
    `pmax 2` = sql_pick(exact(1), exact(2), ">=", context),
    `ifelse 3` = {
      test <- sql_logical(operands[[1]], context)
      template <- "CASE WHEN %3$s THEN %1$s WHEN NOT %3$s THEN %2$s END"
      either_piece(template, operand(2), operand(3), context, test)
    },
    `if_undefined 2` = {
      either_piece("COALESCE(%s, %s)", sql_finite(operands[[1]], context), operand(2), context)
    },
    `finite 1` = sql_finite(operands[[1]], context),
    `[ 2` = sql_lookup(operands[[1]], operands[[2]], context)
  )
}

# A step that keeps a number's size.
with_text <- function(piece, template) {
  number_piece(sprintf(template, piece$text), piece$size + 1)
}

either_piece <- function(template, a, b, context, ...) {
  text <- sprintf(template, a$text, b$text, ...)
  if (!is.null(a$value) && !is.null(b$value)) text <- sql_double(text, context)
  number_piece(text, max(a$size, b$size), min(a$least, b$least))
}

# Unlike LEAST() and GREATEST(), this is NULL if either is.
sql_pick <- function(a, b, sign, context) {
  template <- "CASE WHEN %1$s %3$s %2$s THEN %1$s WHEN %2$s %3$s %1$s THEN %2$s END"
  either_piece(template, as_step(a, context), as_step(b, context), context, sign)
}

# A constant by level: c(1.2, 3.4, 2.3)[match(g, c("a", "b"), 3L)].
sql_lookup <- function(values, position, context) {
  is_constant <- length(all.vars(values)) == 0 && rlang::is_call(position, "match")
  if (!is_constant || length(all.vars(position[-2])) > 0) {
    return(NULL)
  }
  values <- constant_value(values)
  levels <- constant_value(position[[3]])
  texts <- sql_literal(values, context)
  tests <- among_tests(position[[2]], as.list(levels), context)
  text <- rlang::inject(case_sql(
    !!!Map(list, tests, texts[seq_along(levels)]),
    otherwise = if (length(position) == 4) texts[constant_value(position[[4]])]
  ))
  number_piece(sql_double(text, context), max(abs(values)), min(abs(values[values != 0]), 1))
}

# SQLite may round to a 64-bit integer.
sql_whole <- function(name, a, context) {
  whole <- sql_double(sql_call(name, context, a$text), context)
  case_sql(list(sprintf("ABS(%s) < 5e15", a$text), whole), otherwise = a$text)
}

sql_sqrt <- function(a, context) {
  a <- as_step(a, context)
  number_piece(case_sql(
    list(paste(a$text, "< 0"), "NULL"),
    list(infinite_test(a, context), signed_infinity("1e0", context)),
    otherwise = sql_call("sqrt", context, a$text)
  ), if (a$size == Inf && context$limit == Inf) Inf else 1.4e154, 1e-162)
}

sql_exp <- function(a, context) {
  a <- as_step(a, context)
  limit <- log(min(context$limit, largest_sql_number))
  number_piece(case_sql(
    list(paste(a$text, "<", least_sql_exponent), "0e0"),
    list(sprintf("%s > %.7g", a$text, limit), signed_infinity("1e0", context)),
    otherwise = sql_call("exp", context, a$text)
  ), context$limit)
}

sql_log <- function(a, context) {
  a <- as_step(a, context)
  logarithm <- if (is.null(context$dialect[["log"]])) {
    sql_call("log", context, a$text)
  } else {
    sprintf(context$dialect[["log"]], a$text)
  }
  number_piece(case_sql(
    list(paste(a$text, "< 0"), "NULL"),
    list(paste(a$text, "= 0"), signed_infinity("-1e0", context)),
    list(infinite_test(a, context), signed_infinity("1e0", context)),
    otherwise = logarithm
  ), if (is.finite(context$limit)) 745 else Inf, 1e-17)
}

# Near zero, log1p(a) is 2a / (2 + a) and expm1(a) is 2a / (2 - a), to 11 digits.
near_zero <- function(a, sign, context, elsewhere) {
  a <- as_step(a, context)
  far <- elsewhere(a)
  near <- sprintf("2 * %1$s / (2 %2$s %1$s)", a$text, sign)
  text <- case_sql(list(sprintf("ABS(%s) < 1e-5", a$text), near), otherwise = far$text)
  number_piece(text, far$size)
}

sql_logistic <- function(x, context) {
  number_piece(case_sql(
    list(paste(x, "< -709.78"), "0e0"), list(paste(x, "> 40"), "1e0"),
    otherwise = sprintf("1 / (1 + %s)", sql_call("exp", context, paste("-", x)))
  ), 1)
}

sql_tanh <- function(x, context) {
  number_piece(case_sql(
    list(sprintf("ABS(%s) < 1e-5", x), x),
    list(paste(x, "< -20"), "-1e0"), list(paste(x, "> 20"), "1e0"),
    otherwise = sprintf("1 - 2 / (1 + %s)", sql_call("exp", context, paste("2 *", x)))
  ), 1)
}

# Few databases have the error function. The normal tail beyond z, times exp(z^2 / 2), is close to
# a polynomial in u = (4 - z) / (4 + z), which is fitted here.
sql_normal <- function(a, context) {
  nodes <- 0.095 + 0.905 * cos(pi * (0:80) / 80)
  ends <- 4 * (1 - nodes) / (1 + nodes)
  scaled <- exp(stats::pnorm(-ends, log.p = TRUE) + ends^2 / 2)
  coefficients <- qr.solve(outer(nodes, 17:0, `^`), scaled, tol = 1e-14)
  z <- as_step(a, context, 60)$text
  u <- as_step(number_piece(sprintf("(8 / (4 + ABS(%s)) - 1)", z)), context, 0)$text
  polynomial <- Reduce(function(sum, coefficient) {
    sprintf("(%s * %s + %s)", sum, u, coefficient)
  }, sprintf("%.16e", coefficients))
  tail <- paste(sql_call("exp", context, sprintf("-5e-1 * %1$s * %1$s", z)), "*", polynomial)
  number_piece(case_sql(
    list(paste(z, "< -37.5193"), "0e0"), list(paste(z, "> 9"), "1e0"),
    list(sprintf("ABS(%s) < 1e-20", z), "5e-1"),
    otherwise = sprintf("CASE WHEN %1$s > 0 THEN 1 ELSE 0 END - SIGN(%1$s) * %2$s", z, tail)
  ), 1)
}
