# What differs between databases, beyond the quoting and the names of functions that dbplyr knows.
# The texts are templates for sprintf().
#   double, indicator   a number, and a condition, as a double
#   text                text that equals only the very same text; NULL if there is no way
#   casts_levels        whether literals need that too
#   as_text, join       a column of numbers or text as text, and two texts as one
#   refused_text        a pattern for text that no literal is sure to stand for
#   hex_text            whether text that has a backslash is written as its bytes
#   flag                a logical column as a condition
#   date, time, duration   days or seconds since 1970, and seconds
#   keeps_unit          whether a duration is instead a number in the unit that it had in R
#   log                 where dbplyr's will not do: SQLite may lack LN(), and LOG() has either base
#   infinity            its literal, where arithmetic gives it and does not stop the query
#   nan                 a number as NULL if it is NaN, where a column can hold that
#   underflow           whether a result that rounds to zero stops the query
#   steps               how a value is named for reuse (see sql-steps.R)
#   ansi                whether standard quoting and names serve
#   text_prefix, number_suffix   for literals

other_sql <- list(
  double = "CAST(%s AS DOUBLE PRECISION)", text = "%s", flag = "(CAST(%s AS INTEGER) <> 0)",
  as_text = "CAST(%s AS VARCHAR(300))", join = "CONCAT(%s, %s)", underflow = TRUE,
  refused_text = "\\\\", hex_text = FALSE, tested = FALSE
)

sql_dialect <- function(..., like = other_sql) utils::modifyList(like, list(...))

standard_sql <- sql_dialect(
  indicator = "CAST(CAST(%s AS INTEGER) AS DOUBLE PRECISION)", refused_text = NULL,
  join = "(%s || %s)", log = "LOG10(%s) / 4342944819032518e-16", steps = " LIMIT 1", tested = TRUE
)

postgres_sql <- sql_dialect(
  text = "CAST(%s AS TEXT) COLLATE \"C\"", date = "CAST(%s AS DATE) - DATE '1970-01-01'",
  time = "EXTRACT(EPOCH FROM %s)", duration = "EXTRACT(EPOCH FROM %s)",
  nan = "NULLIF(%s, 'NaN')", log = NULL, steps = " OFFSET 0", like = standard_sql
)

# SQLite has no type for dates. RSQLite writes them as numbers, and other programs as text.
sqlite_sql <- sql_dialect(
  double = "CAST(%s AS REAL)", indicator = "CAST(%s AS REAL)", text = "%s COLLATE BINARY",
  date = "CASE TYPEOF(%1$s) WHEN 'text' THEN JULIANDAY(DATE(%1$s)) - 2440587.5 ELSE %1$s END",
  time = paste(
    "CASE TYPEOF(%1$s) WHEN 'text' THEN ROUND((JULIANDAY(%1$s) - 2440587.5) * 86400, 3)",
    "ELSE %1$s END"
  ),
  duration = "CASE TYPEOF(%1$s) WHEN 'text' THEN NULL ELSE %1$s END", keeps_unit = TRUE,
  log = "LOG(%s) / LOG(2718281828459045e-15)", infinity = "9e999", like = standard_sql
)

duckdb_sql <- sql_dialect(
  double = "CAST(%s AS DOUBLE)", indicator = "CAST(%s AS DOUBLE)",
  text = "CAST(%s AS VARCHAR) COLLATE \"binary\"", infinity = "CAST('Infinity' AS DOUBLE)",
  steps = "", ansi = TRUE, like = postgres_sql
)

mariadb_sql <- sql_dialect(
  double = "CAST(%s AS DOUBLE)", indicator = "CAST(%s AS DOUBLE)", flag = "(%s <> 0)",
  text = "CAST(CONVERT(%s USING utf8mb4) AS BINARY)", casts_levels = TRUE,
  as_text = "CONVERT(%s USING utf8mb4)",
  date = "DATEDIFF(%s, '1970-01-01')", duration = "TIME_TO_SEC(%s)",
  time = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', %s) / 1e6", underflow = FALSE, steps = "json",
  hex_text = TRUE, log = NULL, join = "CONCAT(%s, %s)", like = standard_sql
)

mysql_sql <- sql_dialect(tested = FALSE, like = mariadb_sql)

# These read 'it''s' as two texts, and may join them without the apostrophe.
hive_sql <- sql_dialect(
  double = "CAST(%s AS DOUBLE)", as_text = "CAST(%s AS STRING)", refused_text = "[\\\\'\n]"
)

spark_sql <- sql_dialect(nan = "NANVL(%s, NULL)", like = hive_sql)

# Oracle takes empty text for NULL, and ignores trailing spaces unless one side is a VARCHAR2.
oracle_sql <- sql_dialect(
  double = "CAST(%s AS BINARY_DOUBLE)", text = "CAST(%s AS VARCHAR2(4000))", refused_text = "^$",
  nan = "NANVL(%s, NULL)", number_suffix = "d"
)

# By the class of the connection. The first that fits applies.
sql_dialects <- list(
  RedshiftConnection = sql_dialect(nan = postgres_sql$nan),
  PqConnection = postgres_sql, PostgreSQL = postgres_sql,
  PostgreSQLConnection = postgres_sql, SQLiteConnection = sqlite_sql,
  duckdb_connection = duckdb_sql, MySQLConnection = mysql_sql, MySQL = mysql_sql,
  MariaDBConnection = mariadb_sql,
  # SQL Server ignores trailing spaces under every collation.
  `Microsoft SQL Server` = sql_dialect(
    text = "(CAST(%s AS NVARCHAR(4000)) + '.') COLLATE Latin1_General_BIN2", casts_levels = TRUE,
    text_prefix = "N", refused_text = NULL
  ),
  Oracle = oracle_sql, OraConnection = oracle_sql,
  `Spark SQL` = spark_sql, spark_connection = spark_sql, Hive = hive_sql, Impala = hive_sql,
  BigQueryConnection = sql_dialect(
    double = "CAST(%s AS FLOAT64)", nan = "IF(IS_NAN(%1$s), NULL, %1$s)", like = hive_sql
  ),
  ACCESS = sql_dialect(text = NULL), Teradata = sql_dialect(text = NULL)
)

dialect_of <- function(con) {
  if (is.null(con)) {
    return(standard_sql)
  }
  known <- Filter(function(class) inherits(con, class), names(sql_dialects))
  dialect <- c(sql_dialects[known], list(other_sql))[[1]]
  if (!dialect$tested) {
    notify(c(
      "SQL for {.cls {class(con)[1]}} has not been tested on such a database.",
      i = "Compare its results with {.fn predict} before relying on it."
    ), "untested_dialect")
    # Where dbplyr knows no better it casts to a decimal type, which would round.
    cast <- function_template("as.double", 1, con)
    if (!grepl("NUMERIC|NUMBER|DECIMAL", cast)) dialect$double <- cast
  }
  dialect
}

# An R function in the connection's dialect, as a template for sprintf().
function_template <- function(name, n_operands, con) {
  operands <- lapply(sprintf("%%%d$s", seq_len(n_operands)), dbplyr::sql)
  expr <- as.call(c(as.name(name), operands))
  as.character(dbplyr::translate_sql(!!expr, con = con %||% dbplyr::simulate_dbi()))
}

sql_call <- function(name, context, ...) {
  templates <- context$templates
  templates[[name]] <- templates[[name]] %||% function_template(name, ...length(), context$con)
  sprintf(templates[[name]], ...)
}

sql_double <- function(text, context) sprintf(context$dialect$double, text)

# A literal with an exponent is a double. One without is a decimal or an integer, which overflows.
sql_literal <- function(numbers, context) {
  text <- sprintf(ifelse(is_safe_at_15_digits(numbers), "%.15g", "%.17g"), numbers)
  text <- paste0(text, ifelse(grepl("e", text), "", "e0"), context$dialect$number_suffix)
  # Two minus signs in a row would start a comment.
  ifelse(startsWith(text, "-"), paste0("(", text, ")"), text)
}

# Parsers disagree on text that lies almost half-way between two doubles.
is_safe_at_15_digits <- function(numbers) {
  digits <- sprintf("%.24e", abs(numbers))
  rest <- as.double(paste0("0.", substr(digits, 17, 26)))
  gap <- pmin(rest, 1 - rest) * 10^(as.double(substring(digits, 28)) - 14)
  gap <= 0.49 * 2^(ceiling(log2(abs(numbers))) - 53)
}

sql_text <- function(text, context) {
  dialect <- context$dialect
  refused <- unlist(lapply(dialect$refused_text, grep, text, useBytes = TRUE))
  if (length(refused) > 0) fail_sql(text[refused[1]], context)
  quoted <- paste0(dialect$text_prefix, quote_for(text, DBI::dbQuoteString, context))
  in_hex <- dialect$hex_text & grepl("\\", text, fixed = TRUE, useBytes = TRUE)
  bytes <- vapply(enc2utf8(text[in_hex]), function(own) paste(charToRaw(own), collapse = ""), "")
  replace(quoted, in_hex, sprintf("_utf8mb4 X'%s'", bytes))
}

sql_name <- function(name, context) quote_for(dbplyr::ident(name), DBI::dbQuoteIdentifier, context)

# A driver knows its own quoting. dbplyr's simulated connections have none.
quote_for <- function(x, quote, context) {
  con <- context$con %||% DBI::ANSI()
  as.character(if (isS4(con)) {
    quote(con, as.character(unclass(x)))
  } else {
    dbplyr::escape(x, parens = FALSE, collapse = NULL, con = con)
  })
}

# SQLite reads "x" as text if there is no such column. Standard SQL has no way to raise an error but
# to cause one.
with_column_check <- function(text, terms, context) {
  columns <- setdiff(term_columns(terms), unlist(lapply(terms, `[[`, "levels")))
  if (!context$is_standard || length(columns) == 0) {
    return(text)
  }
  tests <- sprintf(
    "CAST(%s AS VARCHAR(300)) = %s", sql_name(columns, context), sql_text(columns, context)
  )
  sprintf(paste0(
    "CASE /* This overflows if SQLite takes the name of an absent column for text. */\n",
    "WHEN ABS(-9223372036854775807 - CASE WHEN %s THEN 1 ELSE 0 END) > 0 THEN\n%s END"
  ), paste(tests, collapse = " OR "), text)
}
