#' Count the features of formulas
#'
#' Counts the four features on which phi, the model of interpretability, is scored.
#'
#' A formula is counted as it is written. Parentheses are not nodes. `x^2` has three nodes and is
#' non-arithmetic. A unary minus is an arithmetic operation, except on a number. An indicator such
#' as `(cyl == "6")` is one variable, and so is anything inside `I()`. [protected_div()] counts as
#' a division.
#'
#' A formula may have up to 10,000 nodes and a depth of 1,000. R's own parser stops at 50 nested
#' parentheses.
#'
#' @param x A character vector of R expressions, a call, or a list of calls.
#' @return A data frame with a row for each formula and these integer columns:
#' * `size`: variables, constants and operations.
#' * `n_ops`: operations.
#' * `n_nonarith`: operations other than `+`, `-`, `*` and `/`.
#' * `n_nested`: the most non-arithmetic operations on a path from the root to a leaf.
#' @seealso [phi_score()], [simplify_formula()]
#' @examples
#' formula_features(c("x + y", "sin(x) + cos(y)", "sin(x + cos(y))"))
#' formula_features(quote(a * x^2))
#' @export
formula_features <- function(x) {
  count_features(as_expressions(x))
}

count_features <- function(exprs, arg = "x", call = caller_env()) {
  flat <- lapply(exprs, flatten_expression, is_variable_call, arg, call)
  arities <- lapply(flat, `[[`, "arities")
  arithmetic <- lapply(flat, function(one) vapply(one$nodes, is_arithmetic_call, NA))
  counts <- cpp_count_features(
    as.integer(unlist(arities)), as.integer(unlist(arithmetic)), lengths(arities)
  )
  new_table(counts, length(exprs))
}
