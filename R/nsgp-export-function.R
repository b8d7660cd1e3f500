#' Turn a formula into a function
#'
#' Gives a formula as a function in base R, at full precision. It holds no data and does not need
#' this package, so it can be saved or pasted elsewhere. The protected operators of [nsgp_paper()]
#' are written out.
#'
#' The function has an argument for each column that the formula reads, in the order of the fit's
#' predictors, and ignores further arguments. It also takes all the columns at once, as a data
#' frame, a list or one named vector. It reads them as [predict()] does, refuses those of the wrong
#' type, and gives the same values, with `NA` on the same rows. So offsets and the inverse of a link
#' are included, and for two classes it gives a probability.
#'
#' @param x A fit from [nsgp()].
#' @param which One row number of `front(x)`. By default, the chosen formula.
#' @param type `"response"` for the prediction, `"reasons"` for those of [reasons()], or `"prob"`
#'   for the chance of each of three or more classes.
#' @inheritParams reasons
#' @param ... Must be empty.
#' @return A function that returns a numeric vector, a matrix of chances, or a data frame of
#' reasons.
#' @seealso [formula_latex()], [nls_formula()], [coef.nsgp()]
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 30))
#' volume <- as.function(fit)
#' volume
#' volume(Girth = c(10, 12), Height = 80)
#' volume(head(trees))
#' @export
as.function.nsgp <- function(x, which = NULL, type = c("response", "reasons", "prob"), top = 3,
                             adverse = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  type <- check_exported_formula_type(type, x)
  reasons <- reason_request(type, top, !missing(top), adverse)
  member <- select_member(x, which)
  terms <- formula_predictors(x, member$formula)
  if (type == "reasons") {
    found <- formula_reasons(x, member, terms, adverse, rlang::current_env())
    return(standalone_function(terms, formula_reason_lines(found, reasons$top, terms)))
  }
  own <- own_names("value", terms)
  present <- lapply(presence_calls(terms, x), with_levels_by_value, terms)
  if (type == "prob") {
    return(standalone_function(terms, class_chance_lines(x, member, own$value, present, terms)))
  }
  usable <- join_calls(c(call("is.finite", own$value), present), "&")
  standalone_function(terms, list(
    call("<-", own$value, parse_code(member$formula)),
    if (length(terms) == 0) bquote(.(own$value) <- rep(.(own$value), .(row_count_call(terms)))),
    bquote(replace(as.numeric(.(own$value)), !.(call("(", usable)), NA))
  ))
}

# "prob" stands for the chances of three or more classes.
check_exported_formula_type <- function(type, fit, call = caller_env()) {
  types <- c("response", "reasons", if (family_spec(fit$family)$outcome == "classes") "prob")
  type <- check_choice(
    if (length(type) == 3) type[1] else type %||% "response", types, "type", call
  )
  if (type == "response" && has_class_formulas(fit$family)) "prob" else type
}

class_chance_lines <- function(fit, member, value, present, terms) {
  scores <- class_formulas(parse_code(member$formula))
  columns <- lapply(unname(scores %||% class_chance_calls(fit, member)), function(own) {
    bquote(rep_len(as.numeric(.(own)), .(row_count_call(terms))))
  })
  usable <- join_calls(c(bquote(is.finite(rowSums(.(value)))), present), "&")
  names <- bquote(list(NULL, .(vector_call(fit$blueprint$outcome$levels))))
  c(
    call("<-", value, as.call(c(quote(cbind), columns))),
    bquote(.(value)[!.(call("(", usable)), ] <- NA),
    if (!is.null(scores)) bquote(
      .(value) <- proportions(exp(.(value) - apply(.(value), 1, max)), 1)
    ),
    bquote(structure(.(value), dimnames = .(names)))
  )
}
