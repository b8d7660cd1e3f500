# Arithmetic as SQL, with R's results. Databases stop the whole query on a division by zero, an
# overflow or an underflow, so each operation first tests for those that can occur. NaN is NULL.
#
# An infinite step can have a finite result, as in exp(-1 / x) at 0. Where a database has no
# infinity, `largest_sql_number` stands for it. Where no later step can make it finite again, the
# context has a finite `limit`, and any result beyond that may be NULL instead.

largest_sql_number <- 1.79e308
least_sql_exponent <- -744.4

# `size` is at least the number's absolute value, and `least` at most that of any but zero.
number_piece <- function(text, size = Inf, least = 0) {
  list(text = text, kind = "number", size = if (is.na(size)) Inf else size, least = least)
}

constant_piece <- function(value, context) {
  text <- if (is.na(value)) {
    sql_double("NULL", context)
  } else if (is.infinite(value)) {
    signed_infinity(sign(value), with_limit(context, Inf))
  } else {
    sql_literal(value, context)
  }
  # Zero has no logarithm, and any small size gives it the right tests.
  size <- if (value %in% c(0, NA, NaN)) 1e-100 else abs(value)
  piece <- number_piece(text, size, min(size, largest_sql_number))
  c(piece, if (is.finite(value)) list(value = value))
}

# The result of arithmetic that is left to the database. Its NaN need not become NULL until a step
# other than a sum or a product reads it.
unchecked_piece <- function(text, context, ...) {
  checked <- sprintf(context$dialect$nan %||% "%s", text)
  c(number_piece(checked, ...), list(unchecked = text))
}

unchecked_text <- function(piece) piece$unchecked %||% piece$text

with_limit <- function(context, limit) replace(context, "limit", limit)

has_infinity <- function(context) !is.null(context$dialect$infinity)

infinity_sql <- function(context) {
  context$dialect$infinity %||% sql_literal(largest_sql_number, context)
}

signed_infinity <- function(sign, context) {
  if (is.finite(context$limit)) "NULL" else sprintf("(%s * %s)", sign, infinity_sql(context))
}

sign_sql <- function(piece, context) {
  if (is.null(piece$value)) sql_call("sign", context, piece$text) else sign(piece$value)
}

# A few digits will do, as the largest double is 0.4% above `largest_sql_number`.
sql_bound <- function(bound, context, digits = 4) {
  sprintf("%.*e%s", min(digits, 17) - 1, bound, context$dialect$number_suffix %||% "")
}

# NULL if the piece cannot be infinite.
infinite_test <- function(piece, context) {
  if (piece$size == Inf) sprintf("ABS(%s) >= %s", piece$text, infinity_sql(context))
}

# Each of `...` is a list of tests, any of which may hold, and the result if one does.
case_sql <- function(..., otherwise = NULL) {
  arms <- Filter(function(arm) length(arm[[1]]) > 0, list(...))
  if (length(arms) == 0) {
    return(otherwise)
  }
  arms <- vapply(arms, function(arm) {
    paste("WHEN", paste(arm[[1]], collapse = " OR "), "THEN", arm[[2]])
  }, "")
  paste(c("CASE", arms, if (!is.null(otherwise)) c("ELSE", otherwise), "END"), collapse = " ")
}

# NULL where the number is beyond the context's limit.
within_limit <- function(piece, context) {
  limit <- min(context$limit, largest_sql_number)
  if (piece$size <= limit) {
    return(piece)
  }
  # DuckDB would write the operand of each NULLIF() out twice.
  if (has_infinity(context) && is.null(context$dialect$nan)) {
    text <- sprintf("NULLIF(NULLIF(%1$s, %2$s), -%2$s)", piece$text, infinity_sql(context))
    return(number_piece(text, limit))
  }
  piece <- as_step(piece, context)
  bound <- context$dialect$infinity %||% sql_bound(limit, context)
  number_piece(sprintf("CASE WHEN ABS(%1$s) < %2$s THEN %1$s END", piece$text, bound), limit)
}

# Tests of whether the product of `pieces` to these `powers` is `over` the limit, which includes an
# infinite factor, or `under` the least double, and bounds on its `size` and `least`.
magnitude_tests <- function(pieces, powers, context) {
  logs_of <- function(bound) {
    log(pmax(pmin(vapply(pieces, `[[`, 0, bound), largest_sql_number), 2^-1074))
  }
  sizes <- logs_of("size")
  leasts <- logs_of("least")
  highest <- sum(pmax(powers * sizes, powers * leasts))
  lowest <- sum(pmin(powers * sizes, powers * leasts))
  varies <- vapply(pieces, function(piece) is.null(piece$value), NA)
  beyond <- function(side, exponent) {
    rest <- exponent - sum((powers * sizes)[!varies])
    magnitude_test(pieces[varies], powers[varies], side, rest, context)
  }
  limit <- min(context$limit, largest_sql_number)
  over <- if (highest > log(limit)) beyond(">=", log(limit))
  # The test of a lone factor holds for an infinite one too.
  if (is.null(over) || !identical(powers[varies] > 0, TRUE)) {
    over <- c(unlist(lapply(pieces[powers > 0], infinite_test, context)), over)
  }
  list(
    over = over, under = if (lowest < least_sql_exponent - 0.1) beyond("<", least_sql_exponent),
    size = if (length(over) > 0) context$limit else min(exp(highest), limit), least = exp(lowest)
  )
}

# Compares the size of a power, a product or a quotient with exp(`exponent`), without computing it.
magnitude_test <- function(pieces, powers, side, exponent, context) {
  absolute <- sprintf("ABS(%s)", vapply(pieces, `[[`, "", "text"))
  if (length(pieces) == 2) {
    # Products of square roots can neither overflow nor underflow.
    roots <- sql_call("sqrt", context, absolute)
    template <- if (powers[2] > 0) "%1$s * %2$s %3$s %4$s" else "%1$s %3$s %4$s * %2$s"
    sprintf(template, roots[1], roots[2], side, sql_bound(exp(exponent / 2), context))
  } else if (length(pieces) == 1) {
    bound <- min(exp(exponent / powers), largest_sql_number)
    digits <- 4 + max(0, ceiling(log10(abs(powers))))
    if (powers < 0) side <- chartr("<>", "><", side)
    paste(absolute, side, sql_bound(bound, context, digits))
  }
}

sql_product <- function(a, b, context) {
  if (has_infinity(context)) {
    text <- sprintf("(%s * %s)", unchecked_text(a), unchecked_text(b))
    return(unchecked_piece(text, context, a$size * b$size))
  }
  a <- as_step(a, context)
  b <- as_step(b, context)
  tests <- magnitude_tests(list(a, b), c(1, 1), context)
  sign <- sprintf("NULLIF(%s * %s, 0)", sign_sql(a, context), sign_sql(b, context))
  number_piece(case_sql(
    list(tests$over, signed_infinity(sign, context)),
    list(tests$under[context$dialect$underflow], sprintf("0e0 * %s * %s", a$text, b$text)),
    otherwise = sprintf("(%s * %s)", a$text, b$text)
  ), tests$size, tests$least)
}

sql_quotient <- function(a, b, context) {
  a <- as_step(a, context)
  b <- as_step(b, context)
  # Only atan2() tells the two signs of zero apart.
  sign <- sprintf(
    "NULLIF(%s, 0) * %s", sign_sql(a, context),
    sql_call("sign", context, sql_call("atan2", context, b$text, "-1e0"))
  )
  by_zero <- if (!isTRUE(b$value != 0)) paste(b$text, "= 0")
  quotient <- sprintf("(%s / %s)", a$text, b$text)
  if (has_infinity(context)) {
    text <- case_sql(list(by_zero, signed_infinity(sign, context)), otherwise = quotient)
    return(unchecked_piece(text, context))
  }
  tests <- magnitude_tests(list(a, b), c(1, -1), context)
  zero <- sprintf("0e0 * %s * %s", a$text, sign_sql(b, context))
  by_infinity <- case_sql(list(infinite_test(a, context), "NULL"), otherwise = zero)
  number_piece(case_sql(
    list(infinite_test(b, context), by_infinity),
    list(c(by_zero, tests$over), signed_infinity(sign, context)),
    list(tests$under[context$dialect$underflow], zero),
    otherwise = quotient
  ), if (is.null(by_zero)) tests$size else context$limit, tests$least)
}

# `signs` has "+" or "-" for each piece. The context's limit is that of one piece.
sql_sum <- function(pieces, signs, context) {
  add <- function(texts, signs) {
    paste0("(", sub("^[+] ", "", paste(signs, texts, collapse = " ")), ")")
  }
  sizes <- vapply(pieces, `[[`, 0, "size")
  large <- sizes > 1e290
  if (has_infinity(context)) {
    return(unchecked_piece(add(vapply(pieces, unchecked_text, ""), signs), context, sum(sizes)))
  }
  if (sum(large) <= 1 || is.finite(context$limit)) {
    if (sum(large) > 1) pieces <- lapply(pieces, within_limit, context)
    size <- sum(vapply(pieces, `[[`, 0, "size"))
    return(number_piece(add(vapply(pieces, `[[`, "", "text"), signs), size))
  }
  texts <- vapply(lapply(pieces, as_step, context), `[[`, "", "text")
  signed <- ifelse(signs == "+", texts, paste("-", texts))[large]
  bound <- largest_sql_number / sum(large)
  all_are <- function(texts, side, bound) {
    paste(texts, side, sql_bound(bound, context), collapse = " AND ")
  }
  # The small terms are added so that a NULL among them tells.
  infinity <- function(sign) add(c(infinity_sql(context), texts[!large]), c(sign, signs[!large]))
  number_piece(case_sql(
    list(all_are(sprintf("ABS(%s)", texts[large]), "<", bound), add(texts, signs)),
    list(all_are(signed, ">", -bound), infinity("+")),
    list(all_are(signed, "<", bound), infinity("-"))
  ))
}

sql_constant_power <- function(a, power, context) {
  if (power == 0) {
    return(constant_piece(1, context))
  }
  a <- as_step(a, context)
  tests <- magnitude_tests(list(a), power, context)
  is_odd <- abs(power) < 2^53 && power %% 2 == 1
  sign <- if (is_odd) sign_sql(a, context) else "1e0"
  number_piece(case_sql(
    list(if (power != round(power)) paste(a$text, "< 0"), "NULL"),
    list(if (power < 0) paste(a$text, "= 0"), signed_infinity("1e0", context)),
    list(tests$over, signed_infinity(sign, context)),
    list(c(if (power < 0) infinite_test(a, context), tests$under), paste("0e0 *", sign)),
    otherwise = sql_call("^", context, a$text, sql_literal(power, context))
  ), if (power < 0) context$limit else tests$size, tests$least)
}

sql_power <- function(a, b, context) {
  a <- as_step(a, context)
  b <- as_step(b, context)
  exact <- with_limit(context, Inf)
  absolute <- replace(a, "text", sprintf("ABS(%s)", a$text))
  logarithm <- if (is.null(a$value)) {
    sql_log(absolute, exact)
  } else {
    constant_piece(log(abs(a$value)), context)
  }
  exponent <- as_step(sql_product(b, logarithm, exact), context)$text
  is_fraction <- c(infinite_test(b, context), paste(b$text, "<>", sql_whole("floor", b, context)))
  sign <- sprintf(
    "CASE WHEN %s < 0 THEN %s ELSE 1e0 END", a$text, sql_call("^", context, "-1e0", b$text)
  )
  limit <- log(min(context$limit, largest_sql_number))
  number_piece(case_sql(
    list(paste(c(a$text, b$text), c("= 1", "= 0")), "1e0"),
    list(sprintf("%s < 0 AND (%s)", a$text, paste(is_fraction, collapse = " OR ")), "NULL"),
    list(sprintf("%s > %.7g", exponent, limit), signed_infinity(sign, context)),
    list(paste(exponent, "<", least_sql_exponent), paste("0e0 *", sign)),
    otherwise = sql_call("^", context, a$text, b$text)
  ), context$limit)
}
