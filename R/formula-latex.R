#' Write formulas in LaTeX
#'
#' Typesets formulas with fractions, roots and powers. The result needs no LaTeX package.
#'
#' Names such as `alpha` become Greek letters, and `x1` gets a subscript. Any other name or level is
#' kept as text, whatever its characters; under pdfLaTeX, one outside the Latin and Greek alphabets
#' shows as its Unicode number. An indicator is written in square brackets, and the protected
#' operators of [nsgp_paper()] as `pdiv` and `plog`. A long fraction or root is written along the
#' line, so that it can break. A formula may have 10,000 nodes, nested up to 100 deep.
#'
#' @param x A fit from [nsgp()] or [nsgp_ode()], or formulas as text or calls. A model formula such
#'   as `y ~ a / b` becomes an equation.
#' @param which For a fit: row numbers of `front(x)`. By default, the chosen formula.
#' @param digits Significant digits for the numbers, from 1 to 17. By default a fit's formulas are
#'   rounded as they are printed, and other numbers are left as they are.
#' @param names For a fit: `TRUE` to write every fitted constant by name, as in [summary.nsgp()],
#'   or `FALSE` to write numbers. By default, only a template's constants have names. A constant
#'   that differs by group always has one, with the group as a subscript.
#' @return A character vector of class `Latex`, with mathematics for each formula and no dollar
#'   signs around it. A fit's formulas are equations for its outcome or, with classes, for the
#'   probability of the second.
#' @seealso [toLatex.nsgp()] for a table of the front.
#' @examples
#' formula_latex("2.5e-7 * x1^2 / sqrt(1 + alpha)")
#' formula_latex(period ~ 2 * pi * sqrt(length / g))
#'
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 30))
#' formula_latex(fit)
#' @export
formula_latex <- function(x, which = NULL, digits = NULL, names = NULL) {
  if (is_wrapped(x)) {
    fail(c(
      "{.arg x} must be the model itself, not a workflow or a parsnip fit.",
      i = "Use {.fn extract_fit_engine}. Its formula speaks of the columns that the recipe makes."
    ), "argument")
  }
  if (inherits(x, "nsgp_ode")) {
    return(structure(system_latex(x, which, digits, names), class = "Latex"))
  }
  if (inherits(x, "nsgp")) {
    x <- open_nsgp(x)
    members <- select_members(x, which)
    outcome <- predicted_latex(x)
    latex <- members_latex(x, members, digits, if (!is.null(names)) check_flag(names))
    return(structure(paste(outcome, "=", latex), class = "Latex"))
  }
  if (!is.null(names)) fail("{.arg names} applies only to a fit from {.fn nsgp}.", "argument")
  if (!is.null(which)) fail("{.arg which} applies only to a fit from {.fn nsgp}.", "argument")
  structure(plain_latex(x, digits), class = "Latex")
}

# Formulas without a fit, each after its left side if it has one.
plain_latex <- function(x, digits, call = caller_env()) {
  if (is.call(x) || is.name(x)) x <- list(x)
  to_latex <- function(exprs) typeset_formulas(exprs, digits, columns = FALSE, call)
  latex <- to_latex(as_expressions(x, "x", call))
  for (k in seq_along(latex)) {
    given <- if (is_string(x[[k]])) parse_code(x[[k]]) else x[[k]]
    if (rlang::is_call(given, "~", n = 2)) latex[k] <- paste(to_latex(given[[2]]), "=", latex[k])
  }
  latex
}

predicted_latex <- function(fit, call = caller_env()) {
  outcome <- fit$blueprint$outcome
  if (has_class_formulas(fit$family)) {
    sprintf("\\Pr(%s = k)", typeset_formulas(outcome$code, NULL, columns = TRUE, call))
  } else if (has_own_likelihood(fit$family)) {
    sprintf("\\textrm{%s}", escape_latex(predicted_name(fit)))
  } else {
    outcome_latex(outcome, call)
  }
}

# The formula for a class gives its probability.
outcome_latex <- function(outcome, call = caller_env()) {
  expr <- parse_code(outcome$code)
  if (outcome$type == "factor") expr <- call("==", expr, outcome$levels[2])
  if (isTRUE(outcome$trials)) {
    return("\\Pr(\\mathrm{success})")
  }
  latex <- typeset_formulas(list(expr), NULL, columns = TRUE, call)
  if (outcome$type == "numeric") latex else sprintf("\\Pr(%s)", latex)
}

members_latex <- function(fit, members, digits, names, call = caller_env()) {
  typeset <- function(text, digits) {
    each <- function(formulas) typeset_formulas(formulas, digits, TRUE, call)
    if (has_class_formulas(fit$family)) class_latex(fit, parse_code(text), each) else each(text)
  }
  vapply(seq_len(nrow(members)), function(row) {
    member <- members[row, ]
    model <- member_model(fit, member)
    is_named <- model$constants$role != "fixed" & (names %||% (model$constants$kind == "named"))
    if (!any(is_named) && is.null(model$group) && is.null(fit[["template"]])) {
      text <- if (is.null(digits)) member$label else member$formula
      return(typeset(text, digits))
    }
    expr <- hold_constants(model, !is_named & !is_by_group(model$constants))$expr
    text <- with_group_subscripts(exact_code(with_plain_signs(expr)), model)
    typeset(with_inverse_link(text, fit$family), digits %||% 4)
  }, "")
}

# Writes a + -2 * x as a - 2 * x.
with_plain_signs <- function(expr) {
  negated <- function(node) {
    if (is.numeric(node)) {
      return(if (node < 0) -node)
    }
    first <- if (rlang::is_call(node, c("*", "/"))) negated(node[[2]])
    if (!is.null(first)) as.call(list(node[[1]], first, node[[3]]))
  }
  rewrite_calls(expr, function(node) {
    right <- if (rlang::is_call(node, c("+", "-"), n = 2)) negated(node[[3]])
    if (is.null(right)) node else call(setdiff(c("+", "-"), call_head(node)), node[[2]], right)
  })
}
