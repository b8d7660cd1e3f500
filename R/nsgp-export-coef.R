#' The coefficients of a formula's terms
#'
#' Reads a formula as a sum of terms, as [lm()] would report it. Constants inside a term stay in its
#' name, at full precision, so each name is R code for that term. [nls_formula()] leads to
#' standard errors for both kinds of constant.
#'
#' @param object A fit from [nsgp()].
#' @param which One row number of `front(object)`. By default, the chosen formula.
#' @param ... Must be empty.
#' @return A named numeric vector. It has an `(Intercept)` if the formula has one.
#' @examples
#' set.seed(1)
#' coef(nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 30)))
#' @export
coef.nsgp <- function(object, which = NULL, ...) {
  rlang::check_dots_empty()
  summands <- split_summands(str2lang(select_member(object, which)$formula))
  names <- vapply(summands, function(summand) {
    if (is_intercept(summand)) {
      return("(Intercept)")
    }
    exact_code(with_leading_factor(summand$shape, NULL))
  }, "")
  stats::setNames(vapply(summands, `[[`, 0, "coefficient"), names)
}

# Code at full precision that still writes 0.306, and not 0.30599999999999999.
exact_code <- function(expr) {
  code <- deparse1(expr, backtick = TRUE, control = "digits17")
  found <- gregexpr("\\b[0-9]+[.][0-9]{10,}(e[-+][0-9]+)?", code)
  regmatches(code, found) <- lapply(regmatches(code, found), function(long) {
    short <- sprintf("%.15g", as.numeric(long))
    ifelse(as.numeric(short) == as.numeric(long), short, long)
  })
  code
}

# The terms of a sum, each as its signed `coefficient` and its `shape`, whose leftmost factor is 1.
split_summands <- function(expr) {
  summands <- list()
  while (rlang::is_call(expr, c("+", "-"), n = 2)) {
    summands <- c(list(as_summand(expr[[3]], if (call_head(expr) == "-") -1 else 1)), summands)
    expr <- expr[[2]]
  }
  c(list(as_summand(expr, 1)), summands)
}

as_summand <- function(expr, sign) {
  if (is.numeric(expr)) {
    list(coefficient = sign * expr, shape = 1)
  } else if (rlang::is_call(expr, "-", n = 1)) {
    as_summand(expr[[2]], -sign)
  } else if (rlang::is_call(expr, c("*", "/"))) {
    summand <- as_summand(expr[[2]], sign)
    expr[[2]] <- summand$shape
    list(coefficient = summand$coefficient, shape = expr)
  } else {
    list(coefficient = sign, shape = call("*", 1, expr))
  }
}

is_intercept <- function(summand) is.numeric(summand$shape)

# A shape with `factor` in place of its leading 1. NULL drops the 1 wherever it can.
with_leading_factor <- function(shape, factor) {
  if (!is.call(shape)) {
    return(factor %||% 1)
  }
  if (is.null(factor) && is.numeric(shape[[2]]) && call_head(shape) == "*") {
    return(shape[[3]])
  }
  shape[[2]] <- with_leading_factor(shape[[2]], factor)
  shape
}
