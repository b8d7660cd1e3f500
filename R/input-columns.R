# Checks on single columns, shared by training data and new data.

fail_column <- function(name, problem, remedy, call) {
  fail(c("Column {.val {name}} {problem}.", i = "{remedy}"), "column", call)
}

# "numeric" (which covers times), "logical" or "factor" (which covers text).
column_type <- function(values, name, call) {
  if (!is.null(time_kind(values))) {
    return("numeric")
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
  } else if (is.numeric(values)) {
    "numeric"
  } else {
    problem <- sprintf("has the unsupported class <%s>", class(values)[1])
    fail_column(name, problem, "Convert it with as.numeric() or factor(), or remove it.", call)
  }
}

as_plain_double <- function(values) {
  if (is.double(values) && is.null(attributes(values))) {
    values
  } else if (inherits(values, "integer64")) {
    rlang::check_installed("bit64", "to read 64-bit integers.")
    # The warning is that whole numbers beyond 2^53 are rounded.
    as.vector(suppressWarnings(bit64::as.double.integer64(values)))
  } else {
    as.double(if (isS4(values)) values else unclass(values))
  }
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
    remedy <- if (all(grepl("^[0-9]{4}-[0-9]{2}-[0-9]{2}", distinct, useBytes = TRUE))) {
      "If these are dates, convert them with as.Date() or as.POSIXct()."
    } else {
      sprintf("Remove it, as in `y ~ . - %s`, or group its values.", quote_name(name))
    }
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
