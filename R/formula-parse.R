# From R text or calls to the flat postfix form in which C++ takes formulas.

most_formula_nodes <- 10000
deepest_formula <- 1000

# Text, a call, a formula's right-hand side, or a list of those, as a list of expressions.
as_expressions <- function(x, arg = caller_arg(x), call = caller_env()) {
  force(arg)
  if (is.factor(x)) x <- as.character(x)
  if (is.call(x) || is.name(x)) x <- list(x)
  if (!is.vector(unclass(x)) || is.data.frame(x)) fail_argument(x, "text or calls", arg, call)
  unname(lapply(as.list(x), as_expression, arg, call))
}

as_expression <- function(x, arg, call) {
  if (is_string(x)) {
    x <- tryCatch(parse_code(x), error = function(cause) {
      problem <- "{.arg {arg}} holds {.val {abridge(x)}}, which is not one R expression."
      fail(problem, "formula", call, parent = cause)
    })
  } else if (!is.call(x) && !is.name(x) && !is_number(x)) {
    fail_argument(x, "text or calls", arg, call)
  }
  without_level_checks(if (rlang::is_call(x, "~")) x[[length(x)]] else x)
}

call_head <- function(expr) if (is.name(expr[[1]])) as.character(expr[[1]]) else deparse1(expr[[1]])

is_wrapper <- function(expr) {
  is.call(expr) && length(expr) == 2 && call_head(expr) %in% c("(", "+", "-", "as.numeric") &&
    !rlang::is_missing(expr[[2]])
}

# Parentheses, a unary plus and as.numeric() are not nodes, and a sign is part of its literal.
unwrap <- function(expr) {
  negations <- 0
  while (is_wrapper(expr)) {
    if (call_head(expr) == "-") {
      if (negations == 1) break
      negations <- 1
    }
    expr <- expr[[2]]
  }
  if (negations == 0) expr else if (is.numeric(expr)) -expr else call("-", expr)
}

# Calls that stand for one variable: I(...), indexing, and indicators such as (cyl == "6").
is_variable_call <- function(expr) {
  head <- call_head(expr)
  head %in% c("I", "$", "[", "[[", "::") ||
    (head == "==" && length(expr) == 3 && (is.atomic(expr[[2]]) || is.atomic(expr[[3]])))
}

# The nodes of an expression in postfix order, with their arities. It keeps its own stack, as R's
# is too small for a long sum.
flatten_expression <- function(expr, is_leaf_call, arg, call) {
  nodes <- list()
  arities <- integer()
  pending <- list(expr)
  depths <- 0
  top <- 1
  while (top > 0) {
    node <- unwrap(pending[[top]])
    depth <- depths[top]
    operands <- if (is.call(node) && !is_leaf_call(node)) as.list(node)[-1]
    check_node(node, operands, length(nodes), depth, arg, call)
    nodes[length(nodes) + 1] <- list(node)
    arities[length(nodes)] <- length(operands)
    slots <- top - 1 + seq_along(operands)
    pending[slots] <- operands
    depths[slots] <- depth + 1
    top <- top - 1 + length(operands)
  }
  list(nodes = rev(nodes), arities = rev(arities))
}

check_node <- function(node, operands, n_before, depth, arg, call) {
  if (n_before >= most_formula_nodes || depth > deepest_formula) {
    fail(paste(
      "{.arg {arg}} holds a formula beyond the limits of {format_count(most_formula_nodes)} nodes",
      "and a depth of {format_count(deepest_formula)}."
    ), "limit", call)
  }
  valid <- if (is.call(node)) {
    !call_head(node) %in% c("<-", "<<-", "=", "function", "~", "{", "for", "while", "repeat") &&
      !any(vapply(operands, rlang::is_missing, NA))
  } else {
    is.name(node) || ((is.numeric(node) || is.logical(node)) && length(node) == 1)
  }
  if (!valid) {
    problem <- "{.arg {arg}} holds {.code {abridge(deparse1(node))}}, which is not arithmetic."
    fail(problem, "formula", call)
  }
}

# Tokens for C++ (see src/bind/r_formula.h). `variable_of` gives a symbol's or leaf call's position.
expression_tokens <- function(exprs, is_leaf_call, variable_of, arg, call) {
  tokens <- lapply(exprs, function(expr) {
    flat <- flatten_expression(expr, is_leaf_call, arg, call)
    is_constant <- vapply(flat$nodes, is.atomic, NA)
    is_operation <- flat$arities > 0
    is_variable <- !is_constant & !is_operation
    symbol <- ifelse(is_constant, "constant", "variable")
    symbol[is_operation] <- vapply(flat$nodes[is_operation], operation_symbol, "")
    value <- double(length(symbol))
    value[is_constant] <- as.double(unlist(flat$nodes[is_constant]))
    value[is_variable] <- vapply(flat$nodes[is_variable], variable_of, 0)
    squares <- which(symbol == "^" & c(FALSE, utils::head(is_constant & value %in% 2, -1)))
    symbol[squares] <- "square"
    kept <- setdiff(seq_along(symbol), squares - 1)
    list(symbol = symbol[kept], value = value[kept])
  })
  symbols <- lapply(tokens, `[[`, "symbol")
  list(
    symbol = as.character(unlist(symbols)),
    value = as.double(unlist(lapply(tokens, `[[`, "value"))),
    length = lengths(symbols)
  )
}

as_utf8 <- function(text) {
  Encoding(text) <- "UTF-8"
  text
}

# Code that binds as tightly as a symbol, so that it can stand anywhere in a formula.
as_operand <- function(code) {
  expr <- str2lang(code)
  is_operator <- is.call(expr) && grepl("^[-+*/^<>=!&|:%]|^if$", call_head(expr))
  if (is_operator) paste0("(", code, ")") else code
}
