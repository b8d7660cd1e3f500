#' Fit on behalf of parsnip
#'
#' parsnip calls this to fit [symbolic_reg()] and [averaged_rules()]. It differs from calling the
#' fitter in three ways: `weights` is never a column's name, a `validation` data frame goes through
#' the workflow's preprocessing, and Ctrl-C is passed on, so that resampling stops.
#'
#' @param formula,data,weights As parsnip gives them. Integer weights are frequencies.
#' @param fitter `"nsgp"` or `"aweml"`.
#' @param ... Other arguments of the fitter.
#' @return What the fitter returns.
#' @keywords internal
#' @export
fit_for_parsnip <- function(formula, data, weights = NULL, fitter = c("nsgp", "aweml"), ...) {
  fitter <- check_choice(fitter, c("nsgp", "aweml"))
  arguments <- list(...)
  if (!all(rlang::have_name(arguments))) fail("Arguments in {.arg ...} need names.", "argument")
  if (is.data.frame(arguments$validation) || is.matrix(arguments$validation)) {
    arguments$validation <- as_parsnip_rows(arguments$validation, formula, data)
  }
  outcome <- if (fitter == "aweml" && identical(formula[[2]], quote(..y))) {
    setdiff(names(mold_being_fitted()$outcomes), names(data))
  }
  # Explanations name the outcome, and rows to learn hold it.
  if (length(outcome) == 1) {
    names(data)[names(data) == "..y"] <- outcome
    formula[[2]] <- as.name(outcome)
  }
  # By name, so that a backtrace does not print the data.
  given <- rlang::new_environment(c(list(formula = formula, data = data), arguments), topenv())
  fit_call <- rlang::call2(fitter, !!!rlang::syms(rlang::set_names(ls(given))))
  # parsnip turns frequency weights into integers, and any others into doubles.
  if (is.integer(weights) && !is.object(weights)) weights <- hardhat::frequency_weights(weights)
  if (!is.null(weights)) fit_call$weights <- weights
  fit <- suppressMessages(eval(fit_call, given), "legible_message_interrupted")
  # A search that was cut short must not be averaged with whole ones.
  if (identical(fit[["ending"]], "interrupt")) rlang::interrupt()
  fit
}

# Further rows in the shape of `data`, whose outcome parsnip may have renamed to `..y`.
as_parsnip_rows <- function(rows, formula, data, call = caller_env()) {
  if (!identical(formula[[2]], quote(..y)) || "..y" %in% colnames(rows)) {
    return(rows)
  }
  mold <- mold_being_fitted()
  if (is.null(mold)) {
    with_parsnip_outcome(rows, names(data), "validation", call)
  } else {
    forged_rows(rows, mold, call)
  }
}

forged_rows <- function(rows, mold, call) {
  forged <- forge_as_training(rows, mold$blueprint, call)
  columns <- c(forged$predictors, list(..y = forged$outcomes[[1]]))
  new_table(columns, nrow(rows))
}

with_parsnip_outcome <- function(rows, predictors, arg, call = caller_env()) {
  rows <- as_table(rows, arg, call)
  if ("..y" %in% names(rows)) {
    return(rows)
  }
  is_outcome <- !names(rows) %in% predictors
  if (sum(is_outcome) != 1) {
    fail(c(
      "{.arg {arg}} must hold the predictors and one more column, the outcome.",
      i = "Remove the other columns, or name the outcome {.field ..y}."
    ), "argument", call)
  }
  stats::setNames(rows, replace(names(rows), is_outcome, "..y"))
}

# A workflow tells its engine nothing of its preprocessing, so that is found among the callers.
mold_being_fitted <- function() {
  for (frame in if (isNamespaceLoaded("workflows")) rev(seq_len(sys.nframe()))) {
    if (identical(sys.function(frame), workflows::.fit_model)) {
      return(workflows::extract_mold(sys.frame(frame)$workflow))
    }
  }
}
