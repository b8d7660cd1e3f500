# Rewriting R expressions, and writing them as code.

# Unlike substitute(), this leaves a function alone when a column shares its name.
cast_symbols <- function(expr, casts) {
  if (is.call(expr)) {
    as.call(c(expr[[1]], lapply(as.list(expr)[-1], cast_symbols, casts)))
  } else {
    (if (is.name(expr)) casts[[as.character(expr)]]) %||% expr
  }
}

# Applies `rewrite` to every call, innermost first.
rewrite_calls <- function(expr, rewrite) {
  if (!is.call(expr)) {
    return(expr)
  }
  for (k in which(vapply(as.list(expr), is.call, NA))) {
    expr[[k]] <- rewrite_calls(expr[[k]], rewrite)
  }
  rewrite(expr)
}

qualify_calls <- function(expr, functions, package) {
  rewrite_calls(expr, function(node) {
    if (call_head(node) %in% functions) node[[1]] <- call("::", as.name(package), node[[1]])
    node
  })
}

without_parentheses <- function(expr) {
  while (rlang::is_call(expr, "(")) expr <- expr[[2]]
  expr
}

vector_call <- function(values) as.call(c(quote(c), as.list(unname(values))))

# Code at full precision that still writes 0.306, and not 0.30599999999999999.
exact_code <- function(expr) {
  rlang::local_options(OutDec = ".", scipen = 0)
  code <- with_unicode_escapes(deparse1(expr, backtick = TRUE, control = "digits17"))
  found <- gregexpr("\\b[0-9]+[.][0-9]{10,}(e[-+][0-9]+)?", code)
  regmatches(code, found) <- lapply(regmatches(code, found), function(long) {
    short <- sprintf("%.15g", as.numeric(long))
    ifelse(as.numeric(short) == as.numeric(long), short, long)
  })
  code
}

join_calls <- function(calls, operator) Reduce(function(a, b) call(operator, a, b), calls)
