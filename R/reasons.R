#' The main reasons against each row, in words
#'
#' Lists what pushes each row's prediction most towards an adverse outcome, in words that can go in
#' a letter, such as `"Income is at most 100"`.
#'
#' | model | a reason is | in order of |
#' | --- | --- | --- |
#' | a [rulebook] | a rule that the row meets | its weight times its distance from the baseline |
#' | other [aweml()] fits | the strongest condition on a feature | the feature's contribution |
#' | a formula | a feature that is high, low or at some level | the feature's contribution |
#'
#' Of a rulebook's rules on the same columns, only the first is given. A bound that `increasing` or
#' `decreasing` says is in the row's favour is left out. For a rulebook or a formula,
#' [to_sql()] and [as.function()] give the same reasons with `type = "reasons"`.
#'
#' @param fit A fit from [aweml()] or [nsgp()].
#' @param newdata A data frame. The default is the training rows.
#' @param top The most reasons for a row.
#' @param adverse The outcome that counts against a row. For a classifier it is a class, by default
#'   the second of two. For a number it is `"high"` (the default) or `"low"`.
#' @param ... Must be empty.
#' @return A data frame with a row for each row of `newdata`, and the character columns `reason_1`,
#'   `reason_2` and so on, strongest first. They are `NA` where a row has fewer reasons.
#' @seealso [explain()] for the figures behind them.
#' @examples
#' book <- aweml(mpg ~ wt + hp + qsec, mtcars, method = "rulebook")
#' reasons(book, mtcars[c(5, 15), ], top = 2, adverse = "low")
#' @export
reasons <- function(fit, newdata = NULL, top = 3, adverse = NULL, ...) UseMethod("reasons")

# The `column` of the prediction that is adverse, and the `sign` of an adverse change in it.
check_adverse <- function(adverse, classes, call = caller_env()) {
  if (is.null(classes)) {
    side <- check_choice(adverse %||% "high", c("high", "low"), "adverse", call)
    return(list(column = 1L, sign = if (side == "high") 1 else -1))
  }
  if (is.null(adverse) && length(classes) > 2) {
    fail("{.arg adverse} must name one of the classes {.val {classes}}.", "argument", call)
  }
  adverse <- adverse %||% classes[length(classes)]
  if (is.atomic(adverse) && length(adverse) == 1) adverse <- as.character(adverse)
  adverse <- check_choice(check_string(adverse, "adverse", call), classes, "adverse", call)
  list(column = match(adverse, classes), sign = 1)
}

# The table of reasons() from candidates: the `row` of each, its `words`, and how far it moves the
# prediction towards the adverse outcome. Ties keep their order.
top_reasons <- function(row, words, push, n_rows, top) {
  kept <- which(push > 0)
  kept <- kept[order(row[kept], -push[kept])]
  rank <- sequence(tabulate(row[kept], n_rows))
  columns <- lapply(seq_len(top), function(k) {
    replace(rep(NA_character_, n_rows), row[kept[rank == k]], words[kept[rank == k]])
  })
  new_table(stats::setNames(columns, paste0("reason_", seq_len(top))), n_rows)
}

# A number is high or low against its `reference`. Anything else is named.
reason_words <- function(name, value, reference = NULL) {
  state <- if (is.numeric(value)) ifelse(value > reference, "high", "low") else as.character(value)
  sprintf("%s is %s", name, ifelse(is.na(state), "missing", state))
}
