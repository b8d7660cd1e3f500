#' Simplify formulas
#'
#' Folds constants, collects like terms and factors, and cancels inverse functions. The result is
#' never larger than the formula given. It equals that formula wherever the formula is defined, and
#' may be defined in more places: `x / x` becomes `1`. A function that is not among
#' the operators of [nsgp_control()] is kept, with its arguments simplified.
#'
#' @inheritParams formula_features
#' @return A character vector.
#' @examples
#' simplify_formula(c("x + x + x", "1 * x + (y - y)", "2 * 3 * a * b / a", "exp(x) * exp(y)"))
#' @export
simplify_formula <- function(x) {
  call <- rlang::current_env()
  vapply(as_expressions(x), simplify_expression, "", call)
}

simplify_expression <- function(expr, call) {
  original <- open_tokens(expr, call, function(operand) simplify_expression(operand, call))
  simpler <- cpp_simplify(original$tokens, length(original$names))
  texts <- vapply(list(original$tokens, simpler), print_tokens, "", original$names)
  # At equal size, x / 3 reads better than 0.3333333333333333 * x.
  sizes <- vapply(list(original$tokens, simpler), function(tokens) {
    tokens$length + sum(tokens$symbol == "square")
  }, 0)
  texts[order(sizes, nchar(texts), c(2, 1))[1]]
}

round_formula <- function(text, digits) {
  call <- rlang::current_env()
  round_expression <- function(expr) {
    parsed <- open_tokens(expr, call, round_expression)
    print_tokens(parsed$tokens, parsed$names, digits)
  }
  vapply(as_expressions(text), round_expression, "")
}

print_tokens <- function(tokens, names, digits = 17) {
  as_utf8(cpp_print_formulas(tokens, enc2utf8(names), digits))
}

# Tokens for a formula in any variables. A call that C++ does not know becomes a variable too,
# after `rewrite` has turned each of its arguments into text.
open_tokens <- function(expr, call, rewrite) {
  flatten_expression(expr, is_variable_call, "x", call)
  found <- new.env()
  found$names <- character()
  variable_of <- function(node) {
    code <- if (is.call(node) && !is_variable_call(node)) {
      rewrite_operands(node, rewrite)
    } else {
      as_operand(deparse1(node, backtick = TRUE))
    }
    found$names <- union(found$names, code)
    match(code, found$names)
  }
  is_opaque <- function(node) is.na(operation_symbol(node, protected = FALSE))
  tokens <- expression_tokens(list(expr), is_opaque, variable_of, "x", call)
  list(tokens = tokens, names = found$names)
}

rewrite_operands <- function(node, rewrite) {
  operands <- vapply(as.list(node)[-1], rewrite, "")
  head <- deparse1(node[[1]], backtick = TRUE)
  if (length(operands) == 2 && grepl("^[<>=!&|%]", call_head(node))) {
    sides <- vapply(operands, as_operand, "")
    return(sprintf("(%s %s %s)", sides[1], call_head(node), sides[2]))
  }
  tags <- rlang::names2(operands)
  operands[tags != ""] <- paste(quote_name(tags[tags != ""]), "=", operands[tags != ""])
  paste0(head, "(", paste(operands, collapse = ", "), ")")
}
