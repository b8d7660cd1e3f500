# A formula's text must give its predictions on the user's columns as they came, whatever their
# classes and whatever the options.

raw_column_texts <- function(texts, terms) {
  casts <- column_casts(terms)
  numbered <- Filter(function(term) !is.null(term[["numbers"]]), terms)
  touched <- c(names(casts), term_columns(numbered))
  if (length(touched) == 0) {
    return(texts)
  }
  vapply(texts, function(text) {
    expr <- parse_code(text)
    if (!any(all.vars(expr) %in% touched)) {
      return(text)
    }
    expr <- cast_symbols(with_levels_by_value(expr, numbered), casts)
    exact_code(rewrite_calls(expr, function(node) {
      is_cast <- function(x) rlang::is_call(x, "as.numeric", n = 1)
      if (is_cast(node) && is_cast(node[[2]])) node[[2]] else node
    }))
  }, "", USE.NAMES = FALSE)
}

# For each column that needs it, the call that reads it.
column_casts <- function(terms) {
  forms <- term_forms(terms)
  forms <- forms[!names(forms) %in% package_columns(terms)]
  casts <- Map(function(form, name) {
    switch(form$kind,
      units = ,
      number = call("as.numeric", as.name(name)),
      spss = bquote(as.numeric(haven::zap_labels(.(as.name(name))))),
      labelled = as.call(list(quote(haven::as_factor), as.name(name)))
    )
  }, forms, names(forms))
  Filter(Negate(is.null), casts[!duplicated(names(casts))])
}

# R adds and multiplies integers as integers, which overflow at 2^31. So `a * b` of two integer
# columns is written `1 * a * b`.
guard_integer_overflow <- function(texts, data) {
  whole <- names(Filter(function(column) is.integer(column) && !is.object(column), data))
  exact <- c(whole, names(Filter(is.logical, data)))
  widen <- function(node) {
    may_overflow <- rlang::is_call(node, c("+", "-", "*"), n = 2) && may_be_whole(node, exact) &&
      any(all.vars(node) %in% whole)
    if (may_overflow) node[[2]] <- call("*", 1, node[[2]])
    node
  }
  vapply(texts, function(text) {
    expr <- if (length(whole) > 0) parse_code(text)
    guarded <- if (any(all.vars(expr) %in% whole)) rewrite_calls(expr, widen) else expr
    if (identical(guarded, expr)) text else exact_code(guarded)
  }, "", USE.NAMES = FALSE)
}

# Whether R may give an integer or a logical value, if these `columns` are such.
may_be_whole <- function(expr, columns) {
  if (!is.call(expr)) {
    return(is.integer(expr) || (is.name(expr) && as.character(expr) %in% columns))
  }
  head <- call_head(expr)
  if (head %in% c("+", "-", "*", "(", "abs", "pmin", "pmax")) {
    # From the right, so that a long sum is seldom followed to its start.
    return(is.na(Position(function(one) !may_be_whole(one, columns), rev(as.list(expr)[-1]))))
  }
  head %in% c("==", "!=", "<", ">", "%in%", "is.na") ||
    (head == "ifelse" && any(vapply(as.list(expr)[-(1:2)], may_be_whole, NA, columns)))
}

is_widened <- function(node) rlang::is_call(node, "*", n = 2) && identical(node[[2]], 1)

# The reverse of these, by which two spellings of one variable are compared.
without_casts <- function(expr) {
  if (!any(c("as.numeric", "as_factor", "*", spelling_functions) %in% all.names(expr))) {
    return(expr)
  }
  rewrite_calls(levels_by_value(expr, level_source), function(node) {
    if (is_widened(node)) {
      return(node[[3]])
    }
    if (!rlang::is_call(node, c("as.numeric", "as_factor", "zap_labels"))) {
      return(node)
    }
    inner <- node[[2]]
    is_rounding <- rlang::is_call(inner, "sprintf", n = 2) && identical(inner[[2]], "%.15g")
    if (is_rounding) inner[[3]] else inner
  })
}

# Texts for display, in which a factor of numbers is written as the user wrote it.
with_written_factors <- function(texts, terms) {
  for (term in Filter(function(term) !is.null(term[["numbers"]]), terms)) {
    texts <- gsub(term$code, term$name, texts, fixed = TRUE)
  }
  texts
}
