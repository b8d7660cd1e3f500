# Bare arithmetic takes a new level for one of those that it does not name. So the text that users
# evaluate ends in a term that is 0 for the known levels, and NA for any other:
#   + c(NA, 0)[1 + (f %in% c("a", "b"))]

# The paper's method, and a fit stored by an earlier release, keep the text that they had.
with_level_checks <- function(texts, fit) {
  is_factor <- vapply(formula_terms(fit), function(term) term$type == "factor", NA)
  if (!isTRUE(fit[["checks_levels"]]) || !any(is_factor)) {
    return(texts)
  }
  as.character(Map(function(text, used) {
    terms <- without_group_term(formula_terms(fit)[used[is_factor[used]]], fit)
    if (length(terms) == 0) {
      return(text)
    }
    known <- raw_column_texts(exact_code(join_calls(presence_calls(terms, fit), "&")), terms)
    check <- sprintf(" + c(NA, 0)[1 + (%s)]", known)
    if (ends_in_link(parse_code(text))) {
      paste0(substr(text, 1, nchar(text) - 1), check, ")")
    } else {
      paste0(text, check)
    }
  }, texts, terms_used(fit, texts)))
}

# Such a formula stays a function of one sum.
ends_in_link <- function(expr) {
  if (rlang::is_call(expr, "*") && length(all.vars(expr[[2]])) == 0) expr <- expr[[3]]
  rlang::is_call(expr, c("exp", "plogis", "pnorm"), n = 1)
}

without_level_checks <- function(expr) {
  if (!"[" %in% all.names(expr)) {
    return(expr)
  }
  rewrite_calls(expr, function(node) {
    last <- if (rlang::is_call(node, "+", n = 2)) node[[3]]
    if (rlang::is_call(last, "[") && identical(last[[2]], quote(c(NA, 0)))) node[[2]] else node
  })
}
