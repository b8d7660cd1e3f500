# Reading further data against what a fit remembers of its training data.

# The predictors of `terms`, as doubles and factors. With `unseen = "missing"` an unseen level
# becomes NA, with one warning; with "add" it is appended to the factor's levels. A computed term
# that is undefined or infinite on a row is NaN there.
read_predictors <- function(terms, data, unseen = "missing", arg = "newdata", call = caller_env()) {
  data <- read_columns(terms, data, arg, call)
  # Most terms are a plain column of finite numbers, and a call for each would be most of the time.
  columns <- .subset(data, match(term_fields(terms, "code"), quote_name(names(data))))
  is_plain <- term_fields(terms, "type") == "numeric" & lengths(lapply(columns, attributes)) == 0 &
    vapply(columns, is.numeric, NA) & lengths(lapply(terms, `[[`, "time")) == 0 &
    lengths(lapply(terms, `[[`, "fill")) == 0
  is_plain[is_plain] <- is.finite(vapply(columns[is_plain], sum, 0, 0, na.rm = TRUE))
  columns[is_plain] <- lapply(columns[is_plain], as.double)
  columns[!is_plain] <- map_terms(terms[!is_plain], data, read_term, arg, call)
  names(columns) <- term_names(terms)
  if (unseen == "missing") {
    known <- lapply(terms, `[[`, "levels")
    grown <- which(lengths(lapply(columns, attr, "levels")) > lengths(known))
    if (length(grown) > 0) {
      warn_unseen_levels(Map(setdiff, lapply(columns[grown], levels), known[grown]))
      columns[grown] <- Map(as_levels, columns[grown], known[grown])
    }
  }
  new_table(columns, nrow(data))
}

# The outcome, from `y` if that is given. New classes are appended to the levels; NA stays NA.
read_outcome <- function(term, data, y = NULL, arg = "newdata", call = caller_env()) {
  values <- plain_values(outcome_values(term, data, y, arg, call), term)
  conform_values(values, term, if (is.null(y)) arg else "y", call)
}

outcome_values <- function(term, data, y, arg, call) {
  if (is.null(y)) {
    values <- evaluate_term(term, read_columns(list(term), data, arg, call), call)
    return(if (is.null(term$censoring)) without_infinity(values, term) else values)
  }
  if (inherits(y, "Surv")) fail_censored("y", call)
  refuse_classed_matrix(y, "y", call)
  if (NCOL(y) != 1 + isTRUE(term$trials) || NROW(y) != nrow(as_table(data, arg, call, NA))) {
    fail("{.arg y} must have one value for each row of {.arg {arg}}.", call = call)
  }
  if (isTRUE(term$trials)) {
    return(as_counts(y, "y", call))
  }
  form <- if (!is_computed(term)) term$forms[[1]]
  conform_column(if (is.data.frame(y)) y[[1]] else y, form, term$name, "y", call)
}

read_term <- function(term, data, arg, call) {
  values <- evaluate_term(term, data, call)
  read <- conform_values(without_infinity(values, term), term, arg, call)
  if (is.null(term[["fill"]])) read else replace(read, is.na(as.vector(values)), term$fill)
}

without_infinity <- function(values, term) {
  if (is_computed(term) && is.numeric(values)) values[is.infinite(values)] <- NaN
  values
}

conform_values <- function(values, term, arg, call) {
  type <- time_kind(values) %||% column_type(values, term$name, call)
  if (type != term$type && !all(is.na(values))) {
    fail_column_type(values, type_kinds[[term$type]], term$name, arg, call)
  }
  if (term$type != "numeric") {
    return(as_levels(values, union(term$levels, observed_levels(values))))
  }
  values <- as_plain_double(values)
  check_no_infinity(values, term$name, call)
  values
}

warn_unseen_levels <- function(unseen) {
  if (length(unseen) > 0) {
    caution("Levels not seen in training count as missing: {list_levels(unseen)}.", "unseen_level")
  }
}

list_levels <- function(levels) {
  paste(names(levels), "=", vapply(levels, function(x) abridge(encodeString(x, quote = "\"")), ""))
}

# The rows that a verb works on: those given, or else those the fit kept.
data_or_kept <- function(data, kept, arg = "data", call = caller_env()) {
  data %||% kept %||% fail(c(
    "This fit did not keep its training rows.",
    i = "Pass {.arg {arg}}, or fit with {.code keep_data = TRUE}."
  ), "argument", call)
}

# Whether a stored blueprint still has the shape that the readers rely on.
is_blueprint <- function(blueprint) {
  if (!is.list(blueprint) || !is.list(blueprint$predictors)) {
    return(FALSE)
  }
  terms <- c(list(blueprint$outcome), blueprint$predictors, blueprint$offsets, blueprint$strata)
  every <- function(values, test) all(vapply(values, test, NA))
  field <- function(name) lapply(terms, `[[`, name)
  if (!every(terms, is.list)) {
    return(FALSE)
  }
  texts <- c(field("name"), field("code"), field("type"))
  type <- unlist(field("type"))
  levels <- field("levels")
  described <- c(unlist(field("forms"), FALSE), field("time")[lengths(field("time")) > 0])
  all(lengths(texts) == 1, !anyNA(texts), type %in% c("numeric", "logical", "factor")) && all(
    every(c(texts, field("columns")), is.character),
    (type == "numeric") != vapply(levels, is.character, NA),
    every(levels[type != "numeric"], function(own) !anyDuplicated(own)),
    every(described, function(form) is.list(form) && isTRUE(form$kind %in% names(column_readers)))
  )
}
