# A formula's reasons against a row.

#' @rdname reasons
#' @param which,data For a formula, as in [explain.nsgp()].
#' @export
reasons.nsgp <- function(fit, newdata = NULL, top = 3, # nolint: object_name_linter.
                         adverse = NULL, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  fit <- open_nsgp(fit)
  top <- check_count(top, max = 100)
  sign <- adverse_sign(fit, adverse)
  member <- adverse_contrast(fit, select_member(fit, which), adverse, rlang::current_env())
  found <- formula_contributions(fit, newdata, member, data)
  words <- Map(feature_words, names(found$columns), found$columns, found$typical)
  push <- as.vector(sign * found$moved)
  push[which(push <= found$negligible)] <- 0
  words <- as.character(unlist(words, use.names = FALSE))
  top_reasons(as.vector(row(found$moved)), words, push, nrow(found$moved), top)
}

# 1 if a higher linear predictor counts against a row, or else -1.
adverse_sign <- function(fit, adverse, call = caller_env()) {
  if (has_class_formulas(fit$family)) {
    return(1)
  }
  classes <- if (takes_classes(fit$family)) class_names(fit$blueprint$outcome)
  adverse <- check_adverse(adverse, classes, call)
  is_first_class <- !is.null(classes) && adverse$column == 1
  adverse$sign * (if (is_first_class) -1 else 1) * sign(link_slope(1, fit$family))
}

# `typical` is the column's entry of typical_values().
feature_words <- function(name, values, typical) {
  if (typical$is_category) {
    text <- if (is.numeric(values)) sprintf("%.15g", values) else values
    reason_words(name, replace(text, is.na(values), NA))
  } else if (inherits(values, c("Date", "POSIXt"))) {
    reason_words(name, ifelse(values > typical$values, "late", "early"))
  } else {
    reason_words(name, as.double(values), as.double(typical$values))
  }
}
