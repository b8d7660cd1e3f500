# Terms on columns with units, and on differences of times. Such a term is computed once on its
# columns as they come, as lm() would do. Each conversion that this involves is then written into
# its code, which from then on needs only plain numbers and means the same on any rows.

unit_of <- function(values) as.character(units(values))

convert_units <- function(values, unit, name, arg, call) {
  rlang::check_installed("units", "to read a column with units.", call = call)
  given <- unit_of(values)
  if (identical(given, unit)) {
    return(values)
  }
  tryCatch(units::set_units(values, unit, mode = "standard"), error = function(cause) {
    problem <- sprintf("was in %s in training, but is in %s in `%s`", unit, given, arg)
    fail_column(name, problem, sprintf("Give it a unit that converts to %s.", unit), call)
  })
}

with_fixed_units <- function(term, data, call) {
  kinds <- vapply(term$forms, `[[`, "", "kind")
  if (!any(kinds %in% c("units", "time", "date"))) {
    return(term)
  }
  columns <- as.list(read_columns(list(term), data, "data", call))
  measured <- names(kinds)[kinds == "units"]
  columns[measured] <- Map(function(values, form) {
    units::set_units(as.double(values), form$unit, mode = "standard")
  }, columns[measured], term$forms[measured])
  expr <- parse_code(term$code)
  fixed <- tryCatch(suppressWarnings(fix_units(expr, columns)$expr), error = function(cause) {
    fail("The term {.code {term$name}} cannot be computed.", call = call, parent = cause)
  })
  if (!identical(fixed, expr)) {
    # The casts keep a later fit of this code from converting again.
    casts <- lapply(stats::setNames(nm = measured), function(x) call("as.numeric", as.name(x)))
    term$code <- exact_deparse(cast_symbols(fixed, casts))
  }
  term
}

# Functions whose operands the units package brings to the unit of the first.
like_unit_functions <- c("+", "-", "<", "<=", ">", ">=", "==", "!=", "pmin", "pmax", "%%", "%/%")

# The `expr` for plain numbers, and its `value` with units.
fix_units <- function(expr, columns) {
  evaluate <- function(expr, values = columns) eval(expr, values, asNamespace("stats"))
  if (!is.call(expr) || !any(all.vars(expr) %in% names(columns))) {
    return(list(expr = expr, value = evaluate(expr)))
  }
  varying <- which(vapply(as.list(expr), function(x) any(all.vars(x) %in% names(columns)), NA))
  varying <- setdiff(varying, 1)
  operands <- in_like_units(lapply(as.list(expr)[varying], fix_units, columns), expr)
  values <- stats::setNames(lapply(operands, `[[`, "value"), paste0(".operand", varying))
  step <- expr
  step[varying] <- lapply(names(values), as.name)
  expr[varying] <- lapply(operands, `[[`, "expr")
  if (!any(vapply(values, inherits, NA, "units"))) {
    value <- evaluate(step, values)
    return(list(expr = with_time_unit(expr, values, value), value = value))
  }
  plain <- try(evaluate(step, lapply(values, without_number_class)), silent = TRUE)
  # A bare number beside a quantity, as in x > 5, is taken to be in its unit.
  value <- tryCatch(evaluate(step, values), error = function(cause) {
    if (inherits(plain, "try-error")) stop(cause) else plain
  })
  if (identical(expr[[1]], quote(units::set_units)) || rlang::is_call(expr, "drop_units")) {
    expr <- in_unit(operands[[1]], if (inherits(value, "units")) unit_of(value))$expr
  } else if (rlang::is_call(expr, c("*", "/")) && inherits(value, "units")) {
    # The units package cancels like units, as in km / m.
    ratio <- as.double(value) / plain
    expr <- rescaled(expr, c(ratio[is.finite(ratio)], 1)[1], 0)
  }
  list(expr = expr, value = value)
}

in_like_units <- function(operands, expr) {
  measured <- which(vapply(operands, function(operand) inherits(operand$value, "units"), NA))
  if (length(measured) == 0) {
    return(operands)
  }
  unit <- unit_of(operands[[measured[1]]]$value)
  if (rlang::is_call(expr, c("sin", "cos", "tan")) && units::ud_are_convertible(unit, "rad")) {
    unit <- "rad"
  } else if (!rlang::is_call(expr, like_unit_functions)) {
    return(operands)
  }
  replace(operands, measured, lapply(operands[measured], in_unit, unit))
}

in_unit <- function(operand, unit) {
  if (is.null(unit) || unit == unit_of(operand$value)) {
    return(operand)
  }
  convert <- function(x) units::set_units(x, unit, mode = "standard")
  ends <- as.double(convert(units::set_units(0:1, unit_of(operand$value), mode = "standard")))
  value <- convert(operand$value)
  if (!isTRUE(all.equal(as.double(value), ends[1] + diff(ends) * as.double(operand$value)))) {
    stop("Convert ", deparse1(operand$expr), " to ", unit, " first.", call. = FALSE)
  }
  list(expr = rescaled(operand$expr, diff(ends), ends[1]), value = value)
}

rescaled <- function(expr, scale, shift) {
  if (abs(scale - 1) > 1e-12) expr <- call("*", signif(scale, 15), expr)
  if (shift != 0) call("+", expr, signif(shift, 15)) else expr
}

# R chooses the unit of a difference of times by its smallest value, unless it is told one.
with_time_unit <- function(expr, operands, value) {
  if (!inherits(value, "difftime")) {
    return(expr)
  }
  if (rlang::is_call(expr, "-") && any(vapply(operands, inherits, NA, "POSIXt"))) {
    expr[[1]] <- quote(difftime)
  }
  unit <- if (rlang::is_call(expr, "difftime")) match.call(difftime, expr)$units %||% "auto"
  if (identical(unit, "auto")) expr$units <- units(value)
  expr
}
