#' The coefficients of a formula's terms
#'
#' Reads a formula as a sum of terms, as [lm()] would report it. Constants inside a term stay in its
#' name, at full precision, so each name is R code for that term. [confint.nsgp()] gives
#' intervals for both kinds of constant.
#'
#' A template's constants have their own names. A constant that differs by group has a value for
#' each, named like `b1[A]`.
#'
#' @param object A fit from [nsgp()].
#' @param which One row number of `front(object)`. By default, the chosen formula.
#' @param inner `TRUE` to add the fitted constants inside the terms, under the names that they have
#'   in [summary.nsgp()]. The result then matches `vcov()` and `confint()`.
#' @param ... Must be empty.
#' @return A named numeric vector. It has an `(Intercept)` if the formula has one.
#' @examples
#' set.seed(1)
#' coef(nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 30)))
#' @export
coef.nsgp <- function(object, which = NULL, inner = FALSE, ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  constants <- fitted_constants(object, select_member(object, which))
  constants <- constants[check_flag(inner) | constants$kind != "inner" | is_by_group(constants), ]
  stats::setNames(constants$value, constant_labels(constants))
}

fitted_constants <- function(fit, member) model_parameters(member_model(fit, member))

# The `lower` and `upper` bounds that a template sets for the constants with these names.
constant_bounds <- function(fit, names) {
  given <- fit[["template"]]$constants
  if (has_class_formulas(fit$family)) names <- without_class_number(names)
  rows <- match(names, given$name)
  list(
    lower = pmax(as.double(given$lower)[rows], -Inf, na.rm = TRUE),
    upper = pmin(as.double(given$upper)[rows], Inf, na.rm = TRUE)
  )
}

constant_labels <- function(constants) {
  labels <- replace(constants$name, constants$kind == "intercept", "(Intercept)")
  has_term <- constants$term != ""
  labels[has_term] <- vapply(lapply(constants$term[has_term], parse_code), exact_code, "")
  if (!is.null(constants[["class"]])) {
    labels[!has_term] <- without_class_number(labels[!has_term])
    labels <- paste(constants$class, labels, sep = ":")
  }
  differs <- is_by_group(constants)
  replace(labels, differs, sprintf("%s[%s]", constants$name, constants[["group"]] %||% "")[differs])
}
