# A term is plain data: its `name` for people, the R `code` that computes it, and the `columns` that
# the code reads. No environment is kept.

quote_name <- function(name) {
  vapply(name, function(one) deparse(as.name(one), backtick = TRUE), "", USE.NAMES = FALSE)
}

column_term <- function(name) list(name = name, code = quote_name(name), columns = name)

is_computed <- function(term) !identical(term$code, quote_name(term$columns))

expression_term <- function(expr, columns, env, call) {
  if (is.name(expr)) {
    return(column_term(as.character(expr)))
  }
  name <- deparse1(expr, backtick = TRUE)
  foreign <- setdiff(called_functions(expr), c(ls(baseenv()), getNamespaceExports("stats")))
  if (length(foreign) > 0) {
    fail(c(
      "The term {.code {name}} calls {.fn {foreign}}, which a saved fit could not find.",
      i = "Compute it as a column first, or write {.code package::name()}."
    ), call = call)
  }
  # The caller's values, such as `breaks` in `cut(x, breaks)`, are written into the term.
  outside <- Filter(is_plain_value, caller_values(setdiff(all.vars(expr), columns), env))
  expr <- do.call(substitute, list(expr, lapply(outside, function(x) str2lang(exact_code(x)))))
  list(name = name, code = exact_code(expr), columns = all.vars(expr))
}

caller_values <- function(names, env) mget(names, env, ifnotfound = list(NULL), inherits = TRUE)

is_plain_value <- function(value) is.atomic(value) && !is.null(value)

# The code of a value or a call, with 17 digits only where 15 would change it.
exact_code <- function(x) {
  code <- deparse1(x, backtick = TRUE)
  parsed <- str2lang(code)
  if (identical(if (is.language(x)) parsed else eval(parsed, baseenv()), x)) {
    return(code)
  }
  control <- c("keepNA", "keepInteger", "niceNames", "showAttributes", "digits17")
  deparse1(x, backtick = TRUE, control = control)
}

called_functions <- function(expr) {
  if (!is.call(expr)) {
    return(character())
  }
  head <- if (is.name(expr[[1]])) as.character(expr[[1]])
  c(head, unlist(lapply(as.list(expr)[-1], called_functions)))
}

term_columns <- function(terms) unique(as.character(unlist(lapply(terms, `[[`, "columns"))))

term_names <- function(terms) vapply(terms, `[[`, "", "name")

evaluate_term <- function(term, data, call) {
  values <- if (is_computed(term)) compute_term(term, data, call) else data[[term$columns]]
  if (isTRUE(term$trials)) as_counts(values, term$name, call) else values
}

compute_term <- function(term, data, call) {
  columns <- lapply(as.list(data)[term$columns], function(column) {
    if (is.integer(column) && !is.object(column)) as.double(column) else column
  })
  values <- tryCatch(
    suppressWarnings(eval(str2lang(term$code), columns, asNamespace("stats"))),
    error = function(cause) {
      fail("The term {.code {term$name}} cannot be computed.", call = call, parent = cause)
    }
  )
  if (NROW(values) != nrow(data)) {
    fail("The term {.code {term$name}} must give one value for each row.", call = call)
  }
  values
}

# One value for each row: successes and failures become the share of successes.
term_values <- function(term, data, call) {
  values <- evaluate_term(term, data, call)
  if (isTRUE(term$trials)) success_share(values) else values
}

# Terms such as scale(x) would silently mean something else on new data.
check_term_is_rowwise <- function(term, values, data, call) {
  if (!is_computed(term) || nrow(data) < 2) {
    return(invisible())
  }
  rows <- seq_len(min(nrow(data) %/% 2, 100))
  part <- tryCatch(
    term_values(term, data[rows, term$columns, drop = FALSE], call),
    legible_error = function(cause) values[rows]
  )
  if (!identical(as.character(part), as.character(values[rows]))) {
    fail(c(
      "The term {.code {term$name}} depends on the other rows, so it would change on new data.",
      i = "Compute it as a column first."
    ), call = call)
  }
}
