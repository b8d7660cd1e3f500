# A column's form is what it was in training, as plain data. All later data is brought to that form
# by the readers of input-readers.R. A term records the forms that its type does not tell:
#   numeric, logical, text
#   units      `unit`; becomes doubles in that unit
#   labelled   `codes` and their `labels`; becomes a factor
#   number     64-bit or large integers, and partly labelled values; become doubles
#   spss       numbers, of which some are declared missing
#   factor     `levels` and `ordered`, which a computed term can see
#   code       read only as factor(x); `numeric` or not
#   date, time (with its `zone`), duration (with its `unit`)

# The columns that `terms` read, in the forms that they had in training.
read_columns <- function(terms, data, arg = "newdata", call = caller_env()) {
  needed <- term_columns(terms)
  data <- as_table(data, arg, call, needed)
  require_columns(data, needed, arg, call)
  columns <- .subset(data, needed)
  if (!l10n_info()$MBCS) {
    known <- unlist(lapply(terms, `[`, c("code", "levels")), use.names = FALSE)
    columns <- lapply(columns, respell, as.character(known))
  }
  # An ordinary column needs no change, and read_predictors() checks its type.
  is_ordinary <- !vapply(columns, is.object, NA) | vapply(columns, is.factor, NA)
  special <- which(!is_ordinary | needed %in% names(term_forms(terms)))
  if (length(special) > 0) {
    forms <- column_forms(terms)
    keeps_class <- needed %in% package_columns(terms)
  }
  for (k in special) {
    columns[[k]] <- conform_column(columns[[k]], forms[[k]], needed[k], arg, call, keeps_class[k])
  }
  new_table(columns, nrow(data))
}

term_forms <- function(terms) as.list(do.call(c, lapply(unname(terms), `[[`, "forms")))

type_kinds <- c(numeric = "numeric", logical = "logical", factor = "text")

# The form of each of term_columns(terms), or NULL where none is known.
column_forms <- function(terms) {
  columns <- term_columns(terms)
  plain <- Filter(function(term) !is.null(term$type) && !is_matrix_term(term), terms)
  owned <- match(quote_name(columns), term_fields(plain, "code"))
  forms <- lapply(type_kinds, function(kind) list(kind = kind))[term_fields(plain, "type")[owned]]
  recorded <- term_forms(terms)
  found <- match(columns, names(recorded))
  forms[!is.na(found)] <- recorded[found[!is.na(found)]]
  stats::setNames(forms, columns)
}

# Another package's function, such as haven::as_factor(), may need the class of these columns.
package_columns <- function(terms) {
  term_columns(Filter(is_computed, terms[grepl("::", term_fields(terms, "code"), fixed = TRUE)]))
}

# Adds `forms` to the terms. A term's earlier form stays if reading drops it from the column, as
# the kept rows then lack it. Labelled values in the columns `as_numbers` stay numbers.
with_column_forms <- function(terms, data, as_numbers, call) {
  computed <- Filter(is_computed, terms)
  in_code <- term_columns(computed)
  are_codes <- vapply(terms, function(term) {
    is_computed(term) && is.name(level_source(parse_code(term$code)))
  }, NA)
  special <- as.list(data)[vapply(data, is.object, NA) | names(data) %in% in_code]
  forms <- Map(
    column_form, special, names(special), names(special) %in% in_code,
    names(special) %in% setdiff(in_code, term_columns(terms[!are_codes])),
    names(special) %in% as_numbers, list(call)
  )
  lasting <- c("units", "labelled", "number", "spss", time_kinds)
  known <- Filter(function(form) form$kind %in% lasting, term_forms(terms))
  forms <- c(known, Filter(Negate(is.null), forms))
  Map(function(term, own) {
    term$forms <- if (!all(is.na(own))) forms[own[!is.na(own)]]
    if (is_computed(term)) with_fixed_units(term, data, call) else term
  }, terms, column_positions(terms, names(forms)))
}

column_form <- function(values, name, in_code, is_code, as_number, call) {
  refuse_classed_matrix(values, name, call)
  if (!is.null(time_kind(values))) {
    time_form(values)
  } else if (inherits(values, "units")) {
    rlang::check_installed("units", "to read a column with units.")
    list(kind = "units", unit = unit_of(values))
  } else if (inherits(values, "haven_labelled")) {
    labelled_form(values, in_code || as_number)
  } else if (inherits(values, "integer64")) {
    list(kind = "number")
  } else if (in_code && is.atomic(values) && is.null(dim(values))) {
    operand_form(values, is_code)
  }
}

# The form of an ordinary column that a computed term reads.
operand_form <- function(values, is_code) {
  if (is.logical(values)) {
    list(kind = "logical")
  } else if (is_code && !is.ordered(values)) {
    list(kind = "code", numeric = is.numeric(values))
  } else if (is.factor(values)) {
    list(kind = "factor", levels = declared_levels(values), ordered = is.ordered(values))
  } else if (is.integer(values) && any(values %% 1e5 == 0 & values != 0, na.rm = TRUE)) {
    # paste() and the like spell these otherwise than the doubles that terms are computed on.
    list(kind = "number")
  } else if (is.character(values) || is.numeric(values)) {
    list(kind = if (is.numeric(values)) "numeric" else "text")
  }
}

# Values are categories if all have labels. A scale with labels only at its ends is a number.
labelled_form <- function(values, as_number) {
  labels <- attr(values, "labels", exact = TRUE)
  codes <- unique(bare_codes(values))
  if (!as_number && length(labels) > 0 && all(codes %in% c(labels, NA))) {
    as_values <- unname(labels)
    mostattributes(as_values) <- attributes(values)
    labels <- sort(labels[!is.na(bare_codes(as_values))], method = "radix")
    list(kind = "labelled", codes = unname(labels), labels = to_utf8(names(labels)))
  } else if (is.numeric(codes)) {
    list(kind = if (inherits(values, "haven_labelled_spss")) "spss" else "number")
  }
}

# Values that are declared missing become NA.
bare_codes <- function(values) {
  rlang::check_installed("haven", "to read labelled values.")
  as.vector(haven::zap_labels(values))
}

conform_column <- function(values, form, name, arg, call, keeps_class = FALSE) {
  kind <- form$kind %||% "unknown"
  if (kind == "units" && inherits(values, "units")) {
    values <- convert_units(values, form$unit, name, arg, call)
  }
  if (keeps_class && kind %in% c("unknown", "units", "number", "spss", "numeric")) {
    return(values)
  }
  if (kind == "unknown") {
    return(without_number_class(values))
  }
  read_in_form(values, form, name) %||% fail_column_type(values, kind, name, arg, call)
}

read_in_form <- function(values, form, name) {
  if (is.list(values) && !inherits(values, "POSIXlt")) {
    return(NULL)
  }
  local_default_numbers()
  if (form$kind == "factor" && !l10n_info()$MBCS) values <- respell(values, form$levels)
  read <- eval(reader_call(form, quote(values)))
  if (isTRUE(form$ordered) && !is.null(read)) {
    unseen <- setdiff(observed_levels(values), form$levels)
    if (length(unseen) > 0) warn_unseen_levels(stats::setNames(list(unseen), name))
  }
  read
}

without_number_class <- function(values) {
  if (inherits(values, "haven_labelled")) {
    bare_codes(values)
  } else if (inherits(values, c("units", "integer64")) && NCOL(values) == 1) {
    as_plain_double(values)
  } else {
    values
  }
}

# Survival times would otherwise pass for successes and failures.
refuse_classed_matrix <- function(values, name, call) {
  if (is.matrix(values) && length(setdiff(oldClass(values), plain_matrix_classes)) > 0 &&
    ncol(values) > 1) {
    fail(c(
      "{.code {name}} is a matrix of class {.cls {class(values)[1]}}, which cannot be read.",
      i = "Use its columns one by one. Write counts as {.code cbind(successes, failures)}.",
      i = "Write censored times with {.fn survival::Surv}."
    ), "column", call)
  }
}

plain_matrix_classes <- c("AsIs", "matrix", "array", "table", "xtabs", "Surv")
