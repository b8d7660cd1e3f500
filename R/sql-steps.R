# A guard repeats its operand, so text would grow exponentially with a formula's depth. A long
# operand therefore becomes a step: a value that a subquery computes once, and names. Steps are
# computed on every row, so none may be able to fail.

longest_repeated_sql <- 400
longest_sql <- 3e5

# The piece in a form that can be repeated.
as_step <- function(piece, context, longest = longest_repeated_sql) {
  if (nchar(piece$text) <= longest || is.null(context$dialect$steps)) {
    if (nchar(piece$text) > longest_sql) {
      fail(c(
        "This model is too deeply nested to be written in this dialect of SQL.",
        i = "Choose a simpler one, or use {.fn as.function}."
      ), "not_exportable", context$call)
    }
    return(piece)
  }
  steps <- context$steps
  steps$texts <- union(steps$texts, piece$text)
  piece$text <- paste0("legible_", match(piece$text, steps$texts))
  if (context$dialect$steps == "json") piece$text <- sql_double(piece$text, context)
  piece$unchecked <- NULL
  piece
}

# A whole expression, with the steps that it needs. Those of one stage do not need each other.
with_steps <- function(text, context) {
  force(text)
  texts <- context$steps$texts
  named_in <- function(text) {
    names <- regmatches(text, gregexpr("legible_[0-9]+", text))[[1]]
    intersect(seq_along(texts), as.double(sub("legible_", "", names)))
  }
  needs <- lapply(texts, named_in)
  needed <- named_in(text)
  for (k in rev(seq_along(texts))) if (k %in% needed) needed <- union(needed, needs[[k]])
  if (length(needed) == 0) {
    return(text)
  }
  stage <- integer(length(texts))
  for (k in sort(needed)) stage[k] <- max(stage[needs[[k]]], 0) + 1
  stages <- unname(split(sort(needed), stage[sort(needed)]))
  write <- if (context$dialect$steps == "json") json_steps else common_table_steps
  write(text, lapply(stages, function(k) stats::setNames(texts[k], paste0("legible_", k))), context)
}

# The dialect's `steps` ends each stage, and keeps the planner from writing it out again.
common_table_steps <- function(text, stages, context) {
  k <- seq_along(stages)
  values <- vapply(stages, function(own) paste(own, "AS", names(own), collapse = ",\n"), "")
  tables <- sprintf(
    "legible_stage%d AS (SELECT %s%s%s%s)", k, ifelse(k > 1, "*, ", ""), values,
    ifelse(k > 1, paste0(" FROM legible_stage", k - 1), ""), context$dialect$steps
  )
  tables <- paste(tables, collapse = ",\n")
  sprintf("(WITH %s\nSELECT %s FROM legible_stage%d)", tables, text, length(k))
}

# In MariaDB, JSON_TABLE() is the only table that can read the row of an outer query.
json_steps <- function(text, stages, context) {
  # JSON's numbers lose the sign of a zero, which a division by it may ask for.
  asks_sign <- any(grepl("ATAN2", c(text, unlist(stages)), fixed = TRUE))
  template <- if (asks_sign) "CONCAT(IF(ATAN2(%1$s, -1) < 0, '-', ''), ABS(%1$s))" else "%s"
  tables <- vapply(seq_along(stages), function(k) {
    own <- sprintf(template, stages[[k]])
    columns <- sprintf("%s VARCHAR(400) PATH '$[%d]'", names(stages[[k]]), seq_along(own) - 1)
    sprintf(
      "JSON_TABLE(JSON_ARRAY(%s), '$' COLUMNS (%s)) legible_stage%d",
      paste(own, collapse = ",\n"), toString(columns), k
    )
  }, "")
  # RAND() turns off the cache of a subquery's results, in which "a" and "A" may be one row.
  sprintf("(SELECT %s FROM\n%s WHERE RAND() < 2)", text, paste(tables, collapse = ",\n"))
}
