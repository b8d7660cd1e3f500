#' Tidy summaries of a front
#'
#' `tidy()` lists the formulas, `glance()` sums up the fit and one formula in a single row, and
#' `augment()` adds that formula's predictions to data.
#'
#' @param x A fit from [nsgp()].
#' @inheritParams front
#' @param which One row number of `front(x)`. By default, the chosen formula.
#' @param data,newdata The rows to predict; give either. By default, the rows that the fit kept.
#' @param ... Must be empty.
#' @return A data frame.
#'
#' * `tidy()`: the columns of [front()], after `which`, each formula's row of the training front.
#' * `glance()`: `formula`, `which`, `size`, `phi`, `train_mse`, `validation_mse`, `r.squared` (on
#'   the training rows), `objective`, `n_formulas`, `generations`, `evaluations` and `nobs`.
#' * `augment()`: the data with `.fitted` and, if it holds the outcome, `.resid`.
#' @seealso [coef.nsgp()] for the coefficients of one formula.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' tidy(fit)[c("which", "size", "train_mse", "chosen")]
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.nsgp <- function(x, on = c("training", "validation"), ...) {
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  members <- front(x, on)
  new_table(c(list(which = match(members$formula, front(x)$formula)), members), nrow(members))
}

#' @rdname tidy.nsgp
#' @export
glance.nsgp <- function(x, which = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  member <- select_member(x, which)
  data.frame(
    formula = member$formula, which = member$row,
    member[c("size", "phi", "train_mse", "validation_mse")],
    r.squared = if (x$outcome_variance > 0) 1 - member$train_mse / x$outcome_variance else NA_real_,
    objective = x$objective$name, n_formulas = nrow(front(x)),
    generations = max(0, x$history$generation), evaluations = max(0, x$history$evaluations),
    nobs = nobs(x)
  )
}

#' @rdname tidy.nsgp
#' @export
augment.nsgp <- function(x, data = NULL, newdata = NULL, which = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  formula <- select_member(x, which)$formula
  arg <- if (is.null(newdata)) "data" else "newdata"
  data <- data_or_kept(newdata %||% data, x$data)
  if (!is.data.frame(data)) data <- as_table(data, arg, rlang::current_env())
  predicted <- predict_formulas(x, formula, data, arg)
  outcome <- x$blueprint$outcome
  observed <- if (all(outcome$columns %in% names(data))) observed_outcome(x$blueprint, data, arg)
  data[[".fitted"]] <- predicted
  data[[".resid"]] <- if (!is.null(observed)) observed - predicted
  data
}
