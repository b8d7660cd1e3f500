# Columns whose numbers mean nothing without their attributes. A term records the form of each such
# column in training, as plain data, and all later data is brought to that form:
#   units      `unit`; becomes doubles in that unit
#   labelled   `codes` and their `labels`; becomes a factor
#   number     64-bit integers and partly labelled values; become doubles
#   factor     `levels` and `ordered`, which a computed term can see
#   date, time (with its `zone`), duration (with its `unit`)

# The columns that `terms` read, in the forms that they had in training.
read_columns <- function(terms, data, arg = "newdata", call = caller_env()) {
  needed <- term_columns(terms)
  data <- as_table(data, arg, call, needed)
  require_columns(data, needed, arg, call)
  columns <- .subset(data, needed)
  forms <- term_forms(terms)
  forms <- forms[match(needed, names(forms))]
  # Another package's function may need the class that it was written for.
  keeps_class <- needed %in% term_columns(terms[calls_a_package(terms)])
  for (k in which(vapply(columns, is.object, NA) | lengths(forms) > 0)) {
    columns[[k]] <- conform_column(columns[[k]], forms[[k]], needed[k], arg, call, keeps_class[k])
  }
  if (!l10n_info()$MBCS) {
    known <- unlist(lapply(terms, `[`, c("code", "levels")), use.names = FALSE)
    columns <- lapply(columns, respell, as.character(known))
  }
  new_table(columns, nrow(data))
}

term_forms <- function(terms) as.list(do.call(c, lapply(unname(terms), `[[`, "forms")))

calls_a_package <- function(terms) {
  found <- grepl("::", term_fields(terms, "code"), fixed = TRUE)
  replace(found, found, vapply(terms[found], is_computed, NA))
}

# Adds `forms` to the terms. A form that a term already has stays, since plain columns lack it.
# Labelled values in the columns `as_numbers` stay numbers.
with_column_forms <- function(terms, data, as_numbers = character()) {
  in_code <- term_columns(Filter(is_computed, terms))
  special <- as.list(data)[vapply(data, is.object, NA)]
  forms <- Map(column_form, special, names(special) %in% in_code, names(special) %in% as_numbers)
  known <- Filter(function(form) form$kind != "factor", term_forms(terms))
  forms <- c(known, Filter(Negate(is.null), forms))
  Map(function(term, own) {
    term$forms <- if (!all(is.na(own))) forms[own[!is.na(own)]]
    term
  }, terms, column_positions(terms, names(forms)))
}

column_form <- function(values, in_code, as_number) {
  if (!is.null(time_kind(values))) {
    time_form(values)
  } else if (inherits(values, "units")) {
    rlang::check_installed("units", "to read a column with units.")
    list(kind = "units", unit = as.character(units(values)))
  } else if (inherits(values, "haven_labelled")) {
    labelled_form(values, in_code || as_number)
  } else if (inherits(values, "integer64")) {
    list(kind = "number")
  } else if (is.factor(values) && in_code) {
    list(kind = "factor", levels = to_utf8(levels(values)), ordered = is.ordered(values))
  }
}

# Values are categories if all have labels. A scale with labels only at its ends is a number.
labelled_form <- function(values, as_number) {
  labels <- attr(values, "labels", exact = TRUE)
  codes <- unique(bare_codes(values))
  if (!as_number && length(labels) > 0 && all(codes %in% c(labels, NA))) {
    labels <- sort(labels[!is.na(labels) & !is_declared_missing(labels, values)], method = "radix")
    list(kind = "labelled", codes = unname(labels), labels = to_utf8(names(labels)))
  } else if (is.numeric(codes)) {
    list(kind = "number")
  }
}

is_declared_missing <- function(codes, values) {
  range <- attr(values, "na_range", exact = TRUE)
  listed <- codes %in% attr(values, "na_values", exact = TRUE)
  if (is.null(range)) listed else listed | (codes >= range[1] & codes <= range[2]) %in% TRUE
}

bare_codes <- function(values) {
  codes <- as.vector(unclass(values))
  replace(codes, is_declared_missing(codes, values), NA)
}

conform_column <- function(values, form, name, arg, call, keeps_class = FALSE) {
  kind <- form$kind %||% "plain"
  if (kind %in% time_kinds) {
    return(conform_time(values, form, name, arg, call))
  }
  if (kind == "units" && inherits(values, "units")) {
    values <- convert_units(values, form$unit, name, arg, call)
  }
  if (kind == "labelled") {
    as_labels(values, form)
  } else if (kind == "factor") {
    conform_factor(values, form, name)
  } else if (keeps_class) {
    values
  } else {
    without_number_class(values)
  }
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

convert_units <- function(values, unit, name, arg, call) {
  rlang::check_installed("units", "to read a column with units.", call = call)
  given <- as.character(units(values))
  if (identical(given, unit)) {
    return(values)
  }
  tryCatch(units::set_units(values, unit, mode = "standard"), error = function(cause) {
    problem <- sprintf("was in %s in training, but is in %s in `%s`", unit, given, arg)
    fail_column(name, problem, sprintf("Give it a unit that converts to %s.", unit), call)
  })
}

# The column's own labels come first, as another file may use other codes for them.
as_labels <- function(values, form) {
  if (is.factor(values) || is.list(values)) {
    return(values)
  }
  local_default_numbers()
  own <- attr(values, "labels", exact = TRUE)
  codes <- bare_codes(values)
  text <- c(names(own), form$labels)[match(codes, c(own, form$codes), incomparables = NA)]
  text[is.na(text)] <- as.character(codes[is.na(text)])
  as_levels(text, union(form$labels, observed_levels(text)))
}

# A new level has no place in an order.
conform_factor <- function(values, form, name) {
  if (!is.factor(values) && !is.character(values) && !all(is.na(values))) {
    return(values)
  }
  if (!l10n_info()$MBCS) values <- respell(values, form$levels)
  unseen <- setdiff(observed_levels(values), form$levels)
  if (!form$ordered) {
    return(as_levels(values, c(form$levels, unseen)))
  }
  if (length(unseen) > 0) warn_unseen_levels(stats::setNames(list(unseen), name))
  structure(as_levels(values, form$levels), class = c("ordered", "factor"))
}

# For each column that needs it, the call that makes a formula's text work on the user's own column.
column_casts <- function(terms) {
  forms <- term_forms(terms[!calls_a_package(terms)])
  casts <- Map(function(form, name) {
    switch(form$kind,
      units = ,
      number = call("as.numeric", as.name(name)),
      labelled = as.call(list(quote(haven::as_factor), as.name(name)))
    )
  }, forms, names(forms))
  Filter(Negate(is.null), casts[!duplicated(names(casts))])
}

# Assignments that bring the arguments of a stand-alone function to their forms.
conforming_lines <- function(terms) {
  forms <- term_forms(terms[!calls_a_package(terms)])
  forms <- forms[!duplicated(names(forms))]
  lines <- Map(function(form, x) {
    value <- switch(form$kind,
      units = bquote(as.numeric(units::set_units(.(x), .(form$unit), mode = "standard"))),
      number = bquote(replace(as.numeric(.(x)), is.na(.(x)), NA)),
      labelled = bquote(
        factor(as.vector(.(x)), .(c(form$codes, form$labels)), .(rep(form$labels, 2)))
      ),
      factor = bquote(factor(.(x), .(form$levels), ordered = .(form$ordered))),
      time = bquote(.POSIXct(as.POSIXct(.(x)), .(form$zone)))
    )
    if (!is.null(value)) call("<-", x, value)
  }, forms, lapply(names(forms), as.name))
  unname(Filter(Negate(is.null), lines))
}
