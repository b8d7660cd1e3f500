# A term is plain data: its `name` for people, the R `code` that computes it, and the `columns` that
# the code reads. No environment is kept. Training adds its `type` and, where they apply, `levels`,
# `ordered` with the whole `order`, `numbers`, `unit`, `time` and the `forms` of its columns. A
# fitter may add `fill`: the number, or the last of the `levels`, that stands in for a gap.

quote_name <- function(name) {
  odd <- !is_ascii(name)
  odd[!odd] <- make.names(name[!odd]) != name[!odd]
  name[odd] <- vapply(name[odd], function(one) deparse(as.name(one), backtick = TRUE), "")
  to_utf8(unname(name))
}

column_term <- function(name) list(name = name, code = quote_name(name), columns = name)

is_computed <- function(term) {
  # A name that was bare in one locale may need backticks in another.
  spellings <- c(term$columns, paste0("`", term$columns, "`"))
  length(term$columns) != 1 || !(term$code %in% spellings || term$code == quote_name(term$columns))
}

# Whether the user wrote the term as a column's name, whatever its code has become.
is_column_term <- function(term) {
  !is_computed(list(code = term$time$code %||% term$code, columns = term$columns))
}

# `outside` holds the values of the names that are not columns.
expression_term <- function(expr, outside, call) {
  if (is.name(expr)) {
    return(column_term(to_utf8(as.character(expr))))
  }
  local_default_numbers()
  name <- to_utf8(deparse1(expr, backtick = TRUE))
  if (rlang::is_call(expr, "Surv", ns = "")) expr[[1]] <- quote(survival::Surv)
  foreign <- Filter(Negate(is_standard_function), unique(called_functions(expr)))
  if (length(foreign) > 0) {
    fail(c(
      "The term {.code {name}} calls {.fn {foreign}}, which a saved fit could not find.",
      i = "Compute it as a column first, or write {.code package::name()}."
    ), call = call)
  }
  # The caller's values, such as `breaks` in `cut(x, breaks)`, are written into the term.
  outside <- outside[intersect(all.vars(expr), names(outside))]
  expr <- do.call(substitute, list(expr, lapply(outside, function(x) str2lang(exact_deparse(x)))))
  list(name = name, code = exact_deparse(expr), columns = to_utf8(all.vars(expr)))
}

is_standard_function <- function(name) {
  exists(name, baseenv()) || exists(name, getNamespaceInfo("stats", "exports"), inherits = FALSE)
}

caller_values <- function(names, env) mget(names, env, ifnotfound = list(NULL), inherits = TRUE)

is_plain_value <- function(value) is.atomic(value) && !is.null(value)

# The code of a value or a call, with 17 digits only where 15 would change it.
exact_deparse <- function(x) {
  local_default_numbers()
  code <- with_unicode_escapes(deparse1(x, backtick = TRUE))
  parsed <- str2lang(code)
  if (identical(if (is.language(x)) parsed else eval(parsed, baseenv()), x)) {
    return(code)
  }
  control <- c("keepNA", "keepInteger", "niceNames", "showAttributes", "digits17")
  with_unicode_escapes(deparse1(x, backtick = TRUE, control = control))
}

called_functions <- function(expr) {
  if (!is.call(expr)) {
    return(character())
  }
  head <- if (is.name(expr[[1]])) as.character(expr[[1]])
  c(head, unlist(lapply(as.list(expr)[-1], called_functions)))
}

term_columns <- function(terms) unique(as.character(unlist(lapply(terms, `[[`, "columns"))))

term_fields <- function(terms, field) vapply(terms, `[[`, "", field)

term_names <- function(terms) term_fields(terms, "name")

# For each term, the positions of its columns among `names`.
column_positions <- function(terms, names) {
  columns <- lapply(unname(terms), `[[`, "columns")
  owner <- factor(rep(seq_along(columns), lengths(columns)), seq_along(columns))
  unname(split(match(unlist(columns), names), owner))
}

# Calls `f(term, columns, ...)` for each term. Finding its columns by name would take time in
# proportion to the width of the table.
map_terms <- function(terms, data, f, ...) {
  if (length(terms) == 0) {
    return(list())
  }
  n_rows <- nrow(data)
  Map(function(term, own) {
    f(term, new_table(.subset(data, own), n_rows), ...)
  }, terms, column_positions(terms, names(data)))
}

evaluate_term <- function(term, data, call) {
  values <- if (is_computed(term)) {
    compute_term(term, data, call)
  } else {
    .subset2(data, term$columns)
  }
  if (!is.null(term$censoring)) values <- as_limits(values, term, call)
  if (isTRUE(term$trials)) as_counts(values, term$name, call) else values
}

is_matrix_term <- function(term) !is.null(term$trials %||% term$censoring)

compute_term <- function(term, data, call) {
  # The levels of factor(x) are its numbers as text.
  local_default_numbers()
  columns <- lapply(as.list(data)[term$columns], function(column) {
    if (is.integer(column) && !is.object(column)) as.double(column) else column
  })
  values <- tryCatch(
    suppressWarnings(eval(parse_code(term$code), columns, asNamespace("stats"))),
    error = function(cause) {
      fail("The term {.code {term$name}} cannot be computed.", call = call, parent = cause)
    }
  )
  refuse_classed_matrix(values, term$name, call)
  if (NROW(values) != nrow(data)) {
    fail("The term {.code {term$name}} must give one value for each row.", call = call)
  }
  values
}

# One value for each row: successes and failures become a share, and a duration a number.
term_values <- function(term, data, call) {
  plain_values(evaluate_term(term, data, call), term)
}

plain_values <- function(values, term) {
  if (isTRUE(term$trials)) {
    success_share(values)
  } else if (!is.null(term$censoring)) {
    censored_values(values, term)
  } else if (!is.null(term$time) && inherits(values, "difftime")) {
    term_numbers(term, values)
  } else {
    values
  }
}
