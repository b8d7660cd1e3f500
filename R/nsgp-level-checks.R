# Bare arithmetic takes a new level for one of those that it does not name. So the text that users
# evaluate ends in a term that is 0 for the known levels, and NA for any other.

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
  is_scaled <- rlang::is_call(expr, "*", n = 2) && !rlang::is_missing(expr[[2]]) &&
    is.numeric(unwrap(expr[[2]]))
  is_link <- function(node) rlang::is_call(node, c("exp", "plogis", "pnorm"), n = 1)
  if (is_scaled) is_link(expr[[3]]) else is_link(expr)
}

without_level_checks <- function(expr) {
  unchecked <- function(sum) {
    has_check <- rlang::is_call(sum, "+", n = 2) && rlang::is_call(sum[[3]], "[", n = 2) &&
      identical(sum[[3]][[2]], quote(c(NA, 0)))
    if (has_check) sum[[2]] else sum
  }
  if (!ends_in_link(expr)) {
    return(unchecked(expr))
  }
  place <- if (length(expr) == 3) c(3, 2) else 2
  expr[[place]] <- unchecked(expr[[place]])
  expr
}
