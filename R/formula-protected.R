#' The paper's protected operators
#'
#' Formulas found with [nsgp_paper()] divide and take logarithms with these, which are defined for
#' every finite number. `protected_div(a, b)` is `sign(b) * a / (abs(b) + 1e-6)`, with the sign of
#' zero taken as 1, and `protected_log(a)` is `log(abs(a) + 1e-6)`.
#'
#' @param a,b Numeric vectors.
#' @return A numeric vector.
#' @examples
#' protected_div(1, c(-2, 0, 2))
#' protected_log(c(-1, 0, 1))
#' @export
protected_div <- function(a, b) {
  check_operand(a)
  check_operand(b)
  (1 - 2 * (b < 0)) * a / (abs(b) + 1e-6)
}

#' @rdname protected_div
#' @export
protected_log <- function(a) {
  check_operand(a)
  log(abs(a) + 1e-6)
}

check_operand <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is.numeric(x) && !is.logical(x)) fail_argument(x, "numeric", arg, call)
}
