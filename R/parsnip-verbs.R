#' Explain and update fits made with tidymodels
#'
#' [explain()][explain.aweml] and [learn()][learn.aweml] work on a fitted workflow or parsnip model
#' of [averaged_rules()]. New rows are given raw, with the outcome under its own name, and go
#' through the workflow's preprocessing as it was trained. Explanations name the preprocessed
#' columns.
#'
#' @param x A fitted workflow or parsnip model.
#' @param newdata A data frame of raw rows. For `explain()`, `NULL` means the training rows.
#' @param ... Other arguments of [explain.aweml()] or [learn.aweml()].
#' @return `explain()` returns what it does for the fit itself. `learn()` returns `x`, updated.
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' rules <- parsnip::fit(averaged_rules("regression"), mpg ~ wt + hp, mtcars[1:25, ])
#' explain(learn(rules, mtcars[26:32, ]), mtcars[1, ])
#' @name legible_workflows
NULL

#' @rdname legible_workflows
#' @export
explain.workflow <- function(x, newdata = NULL, ...) {
  if (!is.null(newdata)) {
    newdata <- hardhat::forge(newdata, workflows::extract_mold(x)$blueprint)$predictors
  }
  explain(workflows::extract_fit_engine(x), newdata, ...)
}

#' @rdname legible_workflows
#' @export
explain.model_fit <- function(x, newdata = NULL, ...) explain(x$fit, newdata, ...)

#' @rdname legible_workflows
#' @export
learn.workflow <- function(x, newdata, ...) {
  rows <- forged_rows(newdata, workflows::extract_mold(x))
  x$fit$fit <- learn(workflows::extract_fit_parsnip(x), rows, ...)
  x
}

#' @rdname legible_workflows
#' @export
learn.model_fit <- function(x, newdata, ...) {
  if (inherits(x$fit, "aweml") && x$fit$blueprint$outcome$name == "..y") {
    predictors <- term_columns(x$fit$blueprint$predictors)
    newdata <- with_parsnip_outcome(newdata, predictors, "newdata")
  }
  x$fit <- learn(x$fit, newdata, ...)
  x
}
