# From a model formula to terms. A term is plain data: its `name` for people, the R `code` that
# computes it, and the `columns` that the code reads. No environment is kept.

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
  # Single values from the caller, such as `k` in `I(k * x)`, are written into the term.
  outside <- mget(setdiff(all.vars(expr), columns), env, ifnotfound = list(NULL), inherits = TRUE)
  outside <- Filter(function(value) is.atomic(value) && length(value) == 1, outside)
  expr <- do.call(substitute, list(expr, outside))
  code <- deparse1(expr, backtick = TRUE)
  if (!identical(str2lang(code), expr)) {
    code <- deparse1(expr, backtick = TRUE, control = c("keepNA", "niceNames", "digits17"))
  }
  list(name = name, code = code, columns = all.vars(expr))
}

called_functions <- function(expr) {
  if (!is.call(expr)) {
    return(character())
  }
  head <- if (is.name(expr[[1]])) as.character(expr[[1]])
  c(head, unlist(lapply(as.list(expr)[-1], called_functions)))
}

# The right-hand side as expressions. Both models find interactions themselves, so `a * b` and
# `a:b` just name `a` and `b`. stats::terms() is avoided: it overflows on thousands of columns.
listed_expressions <- function(expr, dot, call) {
  listed <- list()
  removed <- list()
  pending <- list(expr)
  while (length(pending) > 0) {
    expr <- pending[[1]]
    pending <- pending[-1]
    operator <- listing_operator(expr, call)
    if (identical(expr, quote(.))) {
      listed <- c(listed, lapply(dot, as.name))
    } else if (operator %in% c("+", "*", ":", "/", "(", "%in%")) {
      pending <- c(as.list(expr)[-1], pending)
    } else if (operator == "^") {
      pending <- c(list(expr[[2]]), pending)
    } else if (operator == "-") {
      if (!rlang::is_call(expr[[length(expr)]], ":")) {
        removed <- c(removed, listed_expressions(expr[[length(expr)]], dot, call))
      }
      pending <- c(as.list(expr)[-c(1, length(expr))], pending)
    } else if (is.language(expr)) {
      listed <- c(listed, list(expr))
    }
  }
  labels <- vapply(listed, deparse1, "")
  listed[!duplicated(labels) & !labels %in% vapply(removed, deparse1, "")]
}

listing_operator <- function(expr, call) {
  operator <- if (is.call(expr)) deparse1(expr[[1]]) else ""
  if (operator %in% c("offset", "|")) {
    fail("{.arg formula} lists predictors only, so not {.code {deparse1(expr)}}.", call = call)
  }
  operator
}

formula_terms <- function(formula, data, exclude, call) {
  if (length(formula) != 3) {
    fail("{.arg formula} needs an outcome on its left, as in {.code y ~ .}.", call = call)
  }
  env <- environment(formula) %||% baseenv()
  dot <- setdiff(names(data), c(all.vars(formula[[2]]), exclude))
  check_column_names(if ("." %in% all.names(formula[[3]])) dot, call)
  # A misspelt name after a minus sign would otherwise leave its column in the model.
  unknown <- setdiff(all.vars(formula), c(".", names(data)))
  require_columns(data, unknown[!vapply(unknown, exists, NA, envir = env)], "data", call)
  listed <- listed_expressions(formula[[3]], dot, call)
  listed <- Filter(function(expr) !identical(expr, formula[[2]]), listed)
  list(
    outcome = expression_term(formula[[2]], names(data), env, call),
    predictors = lapply(listed, expression_term, names(data), env, call)
  )
}

term_columns <- function(terms) unique(as.character(unlist(lapply(terms, `[[`, "columns"))))

term_names <- function(terms) vapply(terms, `[[`, "", "name")

evaluate_term <- function(term, data, call) {
  if (!is_computed(term)) {
    return(data[[term$columns]])
  }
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

# Terms such as scale(x) would silently mean something else on new data.
check_term_is_rowwise <- function(term, values, data, call) {
  if (!is_computed(term) || nrow(data) < 2) {
    return(invisible())
  }
  rows <- seq_len(min(nrow(data) %/% 2, 100))
  part <- tryCatch(
    evaluate_term(term, data[rows, term$columns, drop = FALSE], call),
    legible_error = function(cause) values[rows]
  )
  if (!identical(as.character(part), as.character(values[rows]))) {
    fail(c(
      "The term {.code {term$name}} depends on the other rows, so it would change on new data.",
      i = "Compute it as a column first."
    ), call = call)
  }
}
