# Checks on tables and on single columns, shared by training data and new data.

as_table <- function(x, arg, call) {
  if (isS4(x) && inherits(x, "Matrix")) x <- as.matrix(x)
  if (is.data.frame(x)) {
    table <- new_table(as.list(x), nrow(x))
  } else if (is.matrix(x)) {
    columns <- lapply(seq_len(ncol(x)), function(j) unname(x[, j]))
    names(columns) <- colnames(x) %||% sprintf("x%d", seq_len(ncol(x)))
    table <- new_table(columns, nrow(x))
  } else {
    fail_argument(x, "a data frame or a matrix", arg, call)
  }
  names(table) <- to_utf8(as.character(names(table)))
  table
}

# In the C locale an accent is read as bytes of no known encoding. Converting would rewrite them as
# <c3><a9>, and a formula's text would no longer match the user's data.
to_utf8 <- function(text) {
  converted <- enc2utf8(text)
  if (l10n_info()$MBCS) {
    return(converted)
  }
  bytes <- Encoding(text) == "unknown" & is.na(iconv(text, "", "UTF-8"))
  replace(converted, bytes, text[bytes])
}

# Unlike data.frame(), this neither copies columns nor repairs names.
new_table <- function(columns, n_rows) {
  attributes(columns) <- list(
    names = as.character(names(columns)), class = "data.frame", row.names = .set_row_names(n_rows)
  )
  columns
}

take_rows <- function(table, rows) {
  if (length(rows) == nrow(table)) table else new_table(table[rows, , drop = FALSE], length(rows))
}

check_column_names <- function(names, call) {
  if (anyNA(names) || any(names == "")) {
    fail(c("A column has no name.", i = "Name it, or remove it."), call = call)
  }
  reserved <- grep("^[.][.]([.]|[0-9]+)$", names, value = TRUE)
  if (length(reserved) > 0) {
    fail(c("R reserves the column name {.val {reserved}}.", i = "Rename it."), call = call)
  }
  marked <- names[Encoding(as.character(names)) == "UTF-8"]
  unwritable <- marked[is.na(iconv(marked, "UTF-8", ""))]
  if (length(unwritable) > 0) {
    fail_column(
      unwritable[1], "has a name that R cannot use in this locale",
      "Start R in a UTF-8 locale, for example with LANG=C.UTF-8, or rename it.", call
    )
  }
}

require_columns <- function(data, needed, arg, call) {
  absent <- setdiff(needed, names(data))
  if (length(absent) > 0) {
    fail("{.arg {arg}} lacks {cli::qty(absent)}the column{?s} {.val {absent}}.", call = call)
  }
  repeated <- intersect(needed, names(data)[duplicated(names(data))])
  if (length(repeated) > 0) {
    fail(c(
      "{.arg {arg}} has duplicate columns named {.val {repeated}}.",
      i = "Rename them, for example with {.fn make.unique}."
    ), call = call)
  }
}

fail_column <- function(name, problem, remedy, call) {
  fail(c("Column {.val {name}} {problem}.", i = "{remedy}"), "column", call)
}

# "numeric", "logical" or "factor" (which covers text).
column_type <- function(values, name, call) {
  if (inherits(values, c("Date", "POSIXt", "difftime"))) {
    remedy <- "Convert it to a number with as.numeric(), such as days since a start, or remove it."
    fail_column(name, "holds dates or times", remedy, call)
  }
  if (is.list(values)) {
    fail_column(name, "is a list column", "Unnest it into plain columns, or remove it.", call)
  }
  if (NCOL(values) != 1) {
    fail_column(name, "is a matrix", "Split it into plain columns, or remove it.", call)
  }
  if (is.factor(values) || is.character(values)) {
    "factor"
  } else if (is.logical(values)) {
    "logical"
  } else if (is.numeric(values) && !inherits(values, "integer64")) {
    "numeric"
  } else {
    problem <- sprintf("has the unsupported class <%s>", class(values)[1])
    fail_column(name, problem, "Convert it with as.numeric() or factor(), or remove it.", call)
  }
}

as_plain_double <- function(values) {
  if (is.double(values) && is.null(attributes(values))) values else as.double(unclass(values))
}

check_no_infinity <- function(values, name, call) {
  # The sum finds the common case without allocating.
  if (!is.finite(sum(values, na.rm = TRUE)) && any(is.infinite(values))) {
    problem <- sprintf("has %s infinite value(s)", format_count(sum(is.infinite(values))))
    fail_column(name, problem, "Replace Inf with NA or a finite value, or remove those rows.", call)
  }
}

# Text that is not really a set of categories would fit without complaint and mean nothing.
check_is_categorical <- function(values, name, call) {
  present <- as.character(values[!is.na(values)])
  distinct <- unique(present)
  if (looks_like_numbers(distinct, declared = is.factor(values))) {
    example <- encodeString(distinct[is_number_text(distinct)][1], quote = "\"")
    remedy <- paste(
      "Convert it with as.numeric(), after sub(\",\", \".\", x) for decimal commas,",
      "or with factor() if the values are categories."
    )
    fail_column(name, paste("holds numbers stored as text, such as", example), remedy, call)
  }
  if (length(present) >= 10 && length(distinct) > 0.9 * length(present)) {
    problem <- sprintf(
      "looks like an ID: it has %s distinct values in %s rows",
      format_count(length(distinct)), format_count(length(present))
    )
    remedy <- sprintf("Remove it, as in `y ~ . - %s`, or group its values.", quote_name(name))
    fail_column(name, problem, remedy, call)
  }
}

is_number_text <- function(text) {
  grepl("^ *[-+$]?([0-9][0-9., ]*|[.,][0-9]+)([eE][-+]?[0-9]+)? *%? *$", text, useBytes = TRUE)
}

# A few whole numbers, such as "4", "6" and "8", are taken as codes. A factor was declared to be
# categories, so only many levels with decimal commas count against it.
looks_like_numbers <- function(distinct, declared) {
  numbers <- distinct[is_number_text(distinct)]
  if (length(numbers) < 0.8 * length(distinct)) {
    return(FALSE)
  }
  many <- length(numbers) > 10
  if (declared) many && any(grepl(",", numbers)) else many || any(grepl("[.,]", numbers))
}

# Sorted without regard to locale, so that a seed gives the same fit everywhere.
observed_levels <- function(values) {
  if (is.factor(values)) {
    observed <- levels(values)[tabulate(values, nlevels(values)) > 0]
    to_utf8(observed[!is.na(observed)])
  } else {
    observed <- to_utf8(unique(as.character(values)))
    observed[order(enc2utf8(observed), na.last = NA, method = "radix")]
  }
}

as_levels <- function(values, levels) {
  codes <- if (is.factor(values)) {
    match(levels(values), levels)[as.integer(values)]
  } else {
    match(as.character(values), levels)
  }
  structure(codes, levels = levels, class = "factor")
}
