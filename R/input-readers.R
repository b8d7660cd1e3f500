# How a column of each form is read. predict() calls these, and as.function() copies them into the
# function that it writes, so they use only base R and the packages of the classes that they meet.
# Each gives NULL for a column that it cannot read.

as_number <- function(x, unit = NULL) {
  if (inherits(x, "units") && !is.null(unit)) x <- units::set_units(x, unit, mode = "standard")
  if (inherits(x, "integer64")) x <- suppressWarnings(bit64::as.double.integer64(x))
  if (inherits(x, "haven_labelled")) x <- haven::zap_labels(x)
  if (NCOL(x) == 1 && (is.numeric(x) || all(is.na(x)))) as.double(x)
}

as_flag <- function(x) {
  if (NCOL(x) == 1 && (is.logical(x) || all(is.na(x)))) as.logical(x)
}

as_text <- function(x) {
  if (inherits(x, "haven_labelled")) x <- haven::zap_labels(x)
  if (NCOL(x) == 1 && (is.factor(x) || is.character(x) || all(is.na(x)))) x
}

# A new level has no place in an order.
as_category <- function(x, levels, ordered) {
  if (is.factor(x) || is.character(x) || all(is.na(x))) {
    factor(x, if (ordered) levels else union(levels, as.character(x)), ordered = ordered)
  }
}

# The x of factor(x), which may come as numbers or as text. As there, 15 digits tell numbers apart.
as_code <- function(x, numeric) {
  if (inherits(x, "integer64")) x <- suppressWarnings(bit64::as.double.integer64(x))
  if (inherits(x, "haven_labelled")) x <- haven::zap_labels(x)
  if (is.numeric(x) && !numeric) {
    ifelse(is.na(x), NA_character_, sprintf("%.15g", x))
  } else if (is.numeric(x)) {
    x[is.nan(x)] <- NA
    fractions <- which(x != round(x))
    replace(as.double(x), fractions, as.double(sprintf("%.15g", x[fractions])))
  } else if (is.atomic(x)) {
    numbers <- suppressWarnings(as.double(as.character(x)))
    if (numeric && all(is.na(numbers) == is.na(x))) numbers else x
  }
}

# The column's own labels come first, as another file may use other codes for them.
as_label <- function(x, codes, labels) {
  own <- attr(x, "labels", exact = TRUE)
  if (inherits(x, "haven_labelled")) x <- haven::zap_labels(x)
  if (is.factor(x)) {
    x
  } else if (is.atomic(x)) {
    text <- c(names(own), labels)[match(x, c(own, codes), incomparables = NA)]
    text[is.na(text)] <- as.character(x[is.na(text)])
    factor(text, union(labels, text))
  }
}

# Subclasses, such as hms and IDate, are dropped, as their methods may be absent later.
as_date <- function(x) {
  if (inherits(x, "Date") || (is.logical(x) && all(is.na(x)))) .Date(as.double(unclass(x)))
}

as_time <- function(x, zone) {
  if (inherits(x, "POSIXt") || (is.logical(x) && all(is.na(x)))) .POSIXct(as.double(x), zone)
}

as_duration <- function(x, unit) {
  if (is.logical(x) && all(is.na(x))) x <- .difftime(x, unit)
  if (inherits(x, "difftime")) {
    .difftime(as.double(.difftime(as.double(unclass(x)), units(x)), units = unit), unit)
  }
}

# For each kind of form: its reader, what it was in training, and how to convert to that.
column_readers <- list(
  numeric = c("as_number", "numeric", "as.numeric"),
  number = c("as_number", "numeric", "as.numeric"),
  spss = c("as_number", "numeric", "as.numeric"),
  units = c("as_number", "numeric", "units::set_units"),
  logical = c("as_flag", "logical", "as.logical"),
  text = c("as_text", "a factor or text", "as.character"),
  factor = c("as_category", "a factor", "factor"),
  code = c("as_code", "categories", "factor"),
  labelled = c("as_label", "labelled", "haven::labelled"),
  date = c("as_date", "a date", "as.Date"),
  time = c("as_time", "a time", "as.POSIXct"),
  duration = c("as_duration", "a duration", "as.difftime")
)

# The call that reads `column`, a name. A form's fields are its reader's arguments.
reader_call <- function(form, column) {
  as.call(c(as.name(column_readers[[form$kind]][1]), column, form[names(form) != "kind"]))
}

fail_column_type <- function(values, kind, name, arg, call) {
  reader <- column_readers[[kind]]
  problem <- sprintf("was %s in training, but is <%s> in `%s`", reader[2], class(values)[1], arg)
  fail_column(name, problem, sprintf("Convert it with %s().", reader[3]), call)
}
