# Physical units as the engine takes them: a vector with the exponents of up to 7 base units, and
# last the logarithm of the unit's size in those.

most_dimensions <- 7

# NULL if units play no part. Otherwise the `vectors` of the variables and then of the linear
# predictor, and the `symbols` that the user wrote them in, as the columns of a matrix.
settle_units <- function(given, setup, call) {
  terms <- c(setup$blueprint$predictors, list(setup$blueprint$outcome))
  if (isFALSE(given) || (is.null(given) && !has_own_units(terms, setup$control))) {
    return(NULL)
  }
  rlang::check_installed("units", "to read units.", call = call)
  if (setup$control$standardize) {
    fail(c(
      "{.arg units} need {.code standardize = FALSE}.",
      i = "A z-score has no unit."
    ), "argument", call)
  }
  texts <- unit_texts(if (is.character(given)) given, terms, call)
  distinct <- !duplicated(texts)
  powers <- Map(parse_unit, texts[distinct], term_names(terms)[distinct], list(call))
  symbols <- symbol_vectors(unique(unlist(lapply(rev(unname(powers)), names))), call)
  vectors <- lapply(powers, function(own) {
    drop(symbols[, match(names(own), colnames(symbols)), drop = FALSE] %*% own)
  })
  vectors <- unname(vectors[match(texts, texts[distinct])])
  link <- setup$family$link %||% "identity"
  outcome <- vectors[[length(terms)]] * switch(link, identity = 1, inverse = -1, sqrt = 0.5, 0)
  list(vectors = c(vectors[setup$variables$term], list(outcome)), symbols = symbols)
}

# The unit that a term brings with it, or NULL.
own_unit <- function(term) {
  if (term$type != "numeric" || isTRUE(term$trials)) {
    return("1")
  }
  unit <- term$time$unit %||% term[["unit"]]
  if (isTRUE(unit %in% names(unit_symbols))) unit_symbols[[unit]] else unit
}

has_own_units <- function(terms, control) {
  outcome <- terms[[length(terms)]]
  search_method(control)$takes_knowledge && !control$standardize &&
    identical(outcome$forms[[1]]$kind, "units") && all(lengths(lapply(terms, own_unit)) > 0)
}

unit_texts <- function(given, terms, call) {
  names <- term_names(terms)
  unknown <- setdiff(names(given), names)
  if (length(unknown) > 0) {
    fail(c(
      "{.arg units} names {.val {unknown}}, which {?is/are} not in the model.",
      i = "The outcome and the predictors are {.val {rev(names)}}."
    ), "argument", call)
  }
  own <- vapply(terms, function(term) own_unit(term) %||% NA_character_, "")
  stated <- unname(c(given, NA_character_)[match(names, names(given))])
  for (k in which(own != stated)) {
    as_written <- lapply(c(own[k], stated[k]), parse_unit, names[k], call)
    if (!identical(as_written[[1]], as_written[[2]])) {
      fail(c(
        "{.arg units} has {.val {names[k]}} in {stated[k]}, but its column is in {own[k]}.",
        i = "Leave it out of {.arg units}, or convert the column."
      ), "argument", call)
    }
  }
  texts <- ifelse(is.na(own), stated, own)
  if (anyNA(texts)) {
    fail(c(
      "{.arg units} lacks the unit of {.val {names[is.na(texts)]}}.",
      i = "Write {.val 1} for a pure number."
    ), "argument", call)
  }
  texts
}

# The symbols above and below the line, or NULL. Versions of the units package disagree on "m**2",
# "m.s-1", "m/", "m^0.5" and "10 m", so those are respelt or refused here.
unit_sides <- function(text) {
  text <- trimws(gsub("**", "^", gsub("\u00b7", ".", text), fixed = TRUE))
  times <- if (grepl("[*/^(]", text)) "*" else " "
  text <- gsub("(?<=[[:alnum:])])[ .]+(?=[[:alpha:]])", times, text, perl = TRUE)
  # The units package evaluates the text, so nothing that looks like a call may reach it.
  is_plain <- nchar(text) <= 200 && !grepl("[^-*/^( ] *[(]|[`\"'{$@;=<]|\\[", text)
  is_unclear <- grepl("[.]|(^|[*/(]) *[*/)]|[*/] *$|^[0-9]+[ *]|[-^[:alpha:]][(]?[0-9]{3}", text)
  if (!is_plain || is_unclear) {
    return(NULL)
  }
  refuse <- function(cause) NULL
  unit <- tryCatch(units::as_units(text), error = refuse, warning = refuse)
  if (!identical(as.double(unit), 1)) {
    return(NULL)
  }
  lapply(unclass(units(unit))[c("numerator", "denominator")], enc2utf8)
}

# The exponent of each symbol in a unit.
parse_unit <- function(text, name, call) {
  sides <- unit_sides(text)
  if (is.null(sides)) {
    fail(c(
      "The unit of {.val {name}}, {.val {text}}, is not one that the units package knows.",
      i = "Write it as in {.val km/h} or {.val kg m-2}. See {.fn units::valid_udunits}."
    ), "argument", call)
  }
  symbols <- sort(setdiff(unlist(sides), "1"), method = "radix")
  vapply(symbols, function(symbol) sum(sides[[1]] == symbol) - sum(sides[[2]] == symbol), 0)
}

# The dimensions that a named unit may have, simplest first.
si_dimensions <- function() {
  usual <- expand.grid(m = -3:3, kg = -1:1, s = -4:4, A = -2:2, K = 0, mol = 0, cd = 0)
  rare <- expand.grid(m = c(0, -2, -3), kg = 0, s = 0:-1, A = 0, K = 0:1, mol = 0:1, cd = 0:1)
  all <- as.matrix(rbind(usual, rare))
  all[order(rowSums(abs(all))), ]
}

# The units package says only whether two units convert, so a symbol's dimension is found by asking.
# One that matches none, such as a currency, becomes a base of its own.
symbol_vectors <- function(symbols, call) {
  known <- si_dimensions()
  found <- list()
  for (symbol in symbols) {
    found[[symbol]] <- in_bases(symbol, known)
    if (is.null(found[[symbol]])) {
      known <- rbind(cbind(known, 0), c(double(ncol(known)), 1))
      colnames(known)[ncol(known)] <- symbol
      found[[symbol]] <- list(exponents = known[nrow(known), ], size = 1)
    }
  }
  bases <- unique(unlist(lapply(found, function(one) names(which(one$exponents != 0)))))
  if (length(bases) > most_dimensions) {
    fail("{.arg units} span over {most_dimensions} dimensions: {.val {bases}}.", "argument", call)
  }
  vapply(found, function(one) {
    exponents <- unname(one$exponents[bases])
    exponents[is.na(exponents)] <- 0
    c(exponents, double(most_dimensions - length(bases)), log(one$size))
  }, double(most_dimensions + 1))
}

# A symbol may be a number, or start with one, as in L/(100km).
in_bases <- function(symbol, known) {
  name <- sub("^[0-9]+", "", symbol)
  multiple <- if (name == symbol) 1 else as.double(sub("[^0-9].*", "", symbol))
  if (name == "") name <- "1"
  for (row in seq_len(nrow(known))) {
    base <- power_text(known[row, ])
    # A unit converts to its reciprocal too, so it is the ratio that is asked about. A logarithmic
    # unit, such as dB, has no ratios.
    ratio <- sprintf("(%s)/(%s)", name, base)
    if (!tryCatch(units::ud_are_convertible(ratio, "1"), error = function(cause) FALSE)) next
    given <- units::set_units(c(0, 1), name, mode = "standard")
    ends <- as.double(units::set_units(given, base, mode = "standard"))
    if (ends[1] == 0) {
      return(list(exponents = known[row, ], size = multiple * ends[2]))
    }
  }
}

# Named exponents as text, such as "kg*m/s^2".
power_text <- function(exponents) {
  exponents <- signif(exponents[abs(exponents) > 1e-7], 3)
  side <- function(powers) {
    paste0(names(powers), ifelse(powers == 1, "", sprintf("^%g", powers)), collapse = "*")
  }
  below <- -exponents[exponents < 0]
  paste0(
    if (any(exponents > 0)) side(exponents[exponents > 0]) else "1",
    if (length(below) > 0) sprintf(if (length(below) > 1) "/(%s)" else "/%s", side(below))
  )
}
