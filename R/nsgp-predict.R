#' Predict with formulas
#'
#' Evaluates the text of the chosen formula, or of other members of the front.
#'
#' New data is matched by name, and needs only the columns that the formulas use. A row gives `NA`
#' if a value that its formula uses is missing or is a level not seen in training, or if the formula
#' is undefined there. Unseen levels and undefined rows each give one warning. One message tells of
#' rows on which a variable lies beyond its training range by more than half of that range's width.
#'
#' @section Intervals:
#' A confidence interval is for the formula's value, and takes its shape as given; see
#' [confint.nsgp()]. It is symmetric on the scale of the link.
#'
#' A prediction interval is for a new outcome, and does not assume normal or even noise. Its ends
#' are quantiles of the training residuals, corrected for leverage as if each row had been left out,
#' and widened for the freedom of the search. Its width follows the size of the residuals along the
#' prediction and the formula's columns, where the rows show that it varies.
#'
#' Counts get the quantiles of their own distribution, unless they scatter more than it allows. For
#' successes and failures the interval is a share, and `newdata` must hold the outcome's columns,
#' whose total gives the trials. Two classes have only confidence intervals.
#'
#' @section New groups:
#' In a fit with a `group`, a group that was not in the training rows gets the typical (median)
#' value of each constant that differs, with a warning. Its intervals include the spread between the
#' known groups.
#'
#' Given some of its rows as `calibrate`, a new group gets constants of its own, while the shared
#' ones are held. The spread of the known groups serves as a normal prior, so one row moves the
#' constants a little, and many rows decide them. A template's limits hold for them, but the shapes
#' of [nsgp_constraints()] are not proved again.
#'
#' @param object A fit from [nsgp()].
#' @param newdata A data frame or matrix. By default, the rows that the fit kept.
#' @param which Row numbers of `front(object)`. By default, the chosen formula.
#' @param tau Instead of `which`: percentiles, above 0 and up to 100, of the validation front,
#'   counted from its most accurate member. Without validation rows the training front is used.
#' @param type `"response"` for the formula's value, which for two classes is the probability of the
#'   second, or `"link"` for the linear predictor. A binomial fit also has `"class"` and `"prob"`.
#' @param interval `"none"`, `"confidence"` or `"prediction"`.
#' @param level The share that an interval should cover, between 0 and 1.
#' @param data The data of the fit, if it was made with `keep_data = FALSE`. `predict()` needs it
#'   only for the intervals or the calibration of a formula other than the chosen one.
#' @param calibrate A data frame of rows of new groups, with their outcomes. Each counts once.
#' @param ... Must be empty.
#' @return `predict()`, `fitted()` and `residuals()` give a numeric vector, or a matrix with a
#'   column for each of several formulas. The last two cover the training and the validation share
#'   in their original order, without the rows that were dropped. `nobs()` counts the
#'   training rows.
#'
#'   For one formula, `"class"` gives a factor, `"prob"` a matrix with a column for each class, and
#'   an interval a matrix with the columns `fit`, `lwr` and `upr`.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' predict(fit, data.frame(speed = c(10, 20)))
#' predict(fit, data.frame(speed = c(10, 20)), which = 1:2)
#' predict(fit, data.frame(speed = c(10, 20)), interval = "prediction", level = 0.9)
#' summary(residuals(fit))
#' @export
predict.nsgp <- function(object, newdata = NULL, which = NULL, tau = NULL,
                         type = c("response", "link", "class", "prob"),
                         interval = c("none", "confidence", "prediction"), level = 0.95,
                         data = NULL, calibrate = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  formulas <- select_formulas(object, which, tau)
  given <- newdata %||% if (!is.null(data)) own_rows(object, data)
  request <- list(
    type = check_choice(type, c("response", "link", "class", "prob")),
    interval = check_choice(interval, c("none", "confidence", "prediction")),
    level = check_share(level), data = data,
    newdata = data_or_kept(given, object$data, "newdata")
  )
  check_request(request, object$family, length(formulas), has_level = !missing(level))
  rows <- as.integer(names(formulas))
  if (!is.null(calibrate)) {
    object <- calibrated_fit(object, rows, calibrate, data)
    formulas <- select_formulas(object, rows)
    # The calibrated fit has the uncertainty that `data` would give.
    if (can_measure(object["uncertainty"], select_member(object, rows))) request$data <- NULL
  }
  inputs <- formula_inputs(object, formulas, request$newdata)
  note_new_groups(object, inputs$groups)
  if (request$type == "link") formulas[] <- front_table(object)$predictor[rows]
  predicted <- report_undefined(evaluate_formulas(formulas, inputs))
  if (!is.null(newdata)) note_extrapolation(object, inputs)
  if (request$interval != "none") {
    return(predict_interval(object, select_member(object, rows), predicted, inputs, request))
  }
  switch(request$type,
    class = as_classes(predicted, object$blueprint$outcome),
    prob = as_probabilities(predicted, object$blueprint$outcome),
    predicted
  )
}

check_request <- function(request, family, n_formulas, has_level, call = caller_env()) {
  refuse <- function(wrong, problem) if (wrong) fail(problem, "argument", call)
  of_classes <- request$type %in% c("class", "prob")
  has_interval <- request$interval != "none"
  refuse(
    of_classes && !takes_classes(family),
    "{.arg type} can be {.val {request$type}} only for a binomial fit."
  )
  refuse(
    has_interval && (of_classes || (request$type == "link" && request$interval == "prediction")),
    "This {.arg interval} needs {.arg type} to be {.val response}, not {.val {request$type}}."
  )
  refuse(
    n_formulas > 1 && (of_classes || has_interval),
    "{.arg which} or {.arg tau} must pick one formula for classes, probabilities or intervals."
  )
  refuse(has_level && !has_interval, "{.arg level} needs an {.arg interval}.")
}

class_names <- function(outcome) {
  outcome$levels %||% if (isTRUE(outcome$trials)) c("failure", "success") else c("0", "1")
}

as_classes <- function(probabilities, outcome) {
  kind <- c(if (isTRUE(outcome$ordered)) "ordered", "factor")
  structure(1L + (probabilities > 0.5), levels = class_names(outcome), class = kind)
}

# Under the log link a formula can pass 1 on new rows.
as_probabilities <- function(probabilities, outcome) {
  second <- pmin(probabilities, 1)
  matrix(c(1 - second, second), ncol = 2, dimnames = list(NULL, class_names(outcome)))
}

#' @rdname predict.nsgp
#' @export
fitted.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  formulas <- select_formulas(object, which)
  predict_formulas(object, formulas, fitted_rows(object, data), "data")
}

#' @rdname predict.nsgp
#' @export
residuals.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  formulas <- select_formulas(object, which)
  data <- fitted_rows(object, data)
  observed <- observed_outcome(object$blueprint, data)
  observed - predict_formulas(object, formulas, data, "data")
}

#' @rdname predict.nsgp
#' @export
nobs.nsgp <- function(object, ...) {
  open_nsgp(object)$n_rows[["training"]]
}
