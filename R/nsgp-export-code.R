#' A formula as one line of R
#'
#' Gives a formula at full precision, as text to evaluate in a table's columns: in `with()`,
#' `dplyr::mutate()` or a script of your own. It is the `formula` of [front()], but gives `NA` where
#' [predict()] does for a missing value or a level that training did not have. Bare arithmetic would
#' take such a level for one of those that it does not name.
#'
#' Where the formula is undefined, the text gives `NaN` or an infinite value. It does not check the
#' columns' types, as [as.function.nsgp()] does.
#'
#' @param fit A fit from [nsgp()], or a [workflow][legible_workflows] that holds one.
#' @param which One row number of `front(fit)`. By default, the chosen formula.
#' @return A string.
#' @seealso [formula_latex()], [to_sql()]
#' @examples
#' set.seed(1)
#' fit <- nsgp(len ~ dose + supp, ToothGrowth, control = nsgp_control(generations = 10))
#' code <- formula_code(fit)
#' code
#' eval(str2lang(code), data.frame(dose = 1, supp = c("OJ", "VC", "milk")))
#' @export
formula_code <- function(fit, which = NULL) {
  fit <- open_nsgp(engine_of(fit))
  text <- select_member(fit, which)$formula
  # A missing number stays missing in arithmetic.
  terms <- Filter(
    function(term) term$type != "numeric" || is_computed(term), formula_predictors(fit, text)
  )
  present <- presence_calls(terms, fit)
  if (length(present) == 0) {
    return(text)
  }
  test <- raw_column_texts(exact_code(join_calls(present, "&")), terms)
  if (has_class_formulas(fit$family)) {
    sprintf("%s * ifelse(%s, 1, NA)", text, test)
  } else {
    sprintf("ifelse(%s, %s, NA)", test, text)
  }
}
