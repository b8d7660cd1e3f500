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
#' A confidence interval is for the true curve. After a search it includes doubt about the form. The
#' exponents that were rounded are set free, and the chosen formula is averaged with its rivals by
#' how well the data supports each. So the band widens where they disagree, above all beyond the
#' data, and need not be centred on the prediction. A rival is left out where `newdata` lacks its
#' columns. A template without holes, [nsgp_paper()] and a search of no generations take the form as
#' given, as `se.fit` and [confint.nsgp()] do.
#'
#' Intervals keep within the family's range and the `bounds` and `through` points of
#' [nsgp_constraints()]. Where the formula itself leaves that range, they are `NA`, with a warning.
#'
#' A prediction interval is for a new outcome, and does not assume normal or even noise. Its ends
#' are quantiles of the training residuals, corrected for leverage as if each row had been left out,
#' and widened for the freedom of the search. Its width follows the size of the residuals along the
#' prediction and the formula's columns, where the rows show that it varies. The new rows' `weights`
#' scale it. By default they are computed as the fit's were, if those said how precise a row is and
#' `newdata` has their columns. Otherwise the interval is for a row of unknown weight.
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
#'   second, or `"link"` for the linear predictor. A fit to classes also has `"class"` and `"prob"`,
#'   and one to censored times `"survival"` and `"median"`: see [legible_outcomes].
#' @param times For `type = "survival"`: the times at which to give each row's chance of no event.
#' @param interval `"none"`, `"confidence"` or `"prediction"`.
#' @param level The share that an interval should cover, between 0 and 1.
#' @param data The data of the fit, if it was made with `keep_data = FALSE`. `predict()` needs it
#'   only for the intervals or the calibration of a formula other than the chosen one.
#' @param calibrate A data frame of rows of new groups, with their outcomes. Each counts once.
#' @param threshold For `type = "class"`: the probability from which a row gets the second class.
#'   By default, a row gets the likelier one.
#' @param se.fit `TRUE` for a list like that of [predict.glm()], with each prediction's standard
#'   error. That takes the formula's shape as given.
#' @param na.action A function, such as [na.omit()], for the rows that lack a value which the
#'   formula uses. By default they give `NA`.
#' @param weights For a prediction interval, the weights or trials of the new rows: numbers, an
#'   expression in their columns, or a one-sided formula, as in [predict.lm()].
#' @param ... Must be empty.
#' @return `predict()` and `fitted()` give a numeric vector, or a matrix with a
#'   column for each of several formulas. `fitted()` covers the training and the validation share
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
#' @export
predict.nsgp <- function(object, newdata = NULL, which = NULL, tau = NULL,
                         type = c("response", "link", "class", "prob", "survival", "median"),
                         interval = c("none", "confidence", "prediction"), level = 0.95,
                         data = NULL, calibrate = NULL, threshold = NULL,
                         se.fit = FALSE, na.action = stats::na.pass, # nolint: object_name_linter.
                         weights = NULL, times = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  formulas <- select_formulas(object, which, tau)
  given <- newdata %||% if (!is.null(data)) own_rows(object, data)
  request <- list(
    type = check_choice(type, eval(formals(predict.nsgp)$type)),
    interval = check_choice(interval, c("none", "confidence", "prediction")),
    level = check_share(level), data = data, times = times,
    newdata = data_or_kept(given, object$data, "newdata"), has_errors = check_flag(se.fit),
    threshold = if (!is.null(threshold)) check_number(threshold, 0, 1)
  )
  check_request(request, object$family, length(formulas), has_level = !missing(level))
  # The kept rows lack the columns of their weights.
  needs_own <- all(is.null(newdata), request$interval == "prediction")
  request$weights <- new_weights(rlang::enquo(weights), request) %||%
    if (needs_own) own_precisions(object, data)
  rows <- as.integer(names(formulas))
  if (!is.null(calibrate)) {
    object <- calibrated_fit(object, rows, calibrate, data)
    formulas <- select_formulas(object, rows)
    # The calibrated fit has the uncertainty that `data` would give.
    if (can_measure(object["uncertainty"], select_member(object, rows))) request$data <- NULL
  }
  if (!missing(na.action)) {
    request$newdata <- as_table(request$newdata, "newdata", rlang::current_env())
    kept <- rows_after_na_action(object, formulas, request$newdata, na.action)
    request$newdata <- take_rows(request$newdata, kept)
    request$weights <- request$weights[kept]
  }
  inputs <- formula_inputs(object, formulas, request$newdata)
  note_new_groups(object, inputs$groups)
  own <- family_spec(object$family)$predictions[[request$type]]
  is_linear <- any(request$type == "link", !is.null(own))
  if (is_linear) formulas[] <- front_table(object)$predictor[rows]
  predicted <- report_undefined(evaluate_formulas(formulas, inputs))
  if (!is.null(newdata)) note_extrapolation(object, inputs)
  result <- if (!is.null(own)) {
    own(object, select_member(object, rows), predicted, request, rlang::current_env())
  } else if (request$interval != "none") {
    predict_interval(object, select_member(object, rows), predicted, inputs, request)
  } else {
    switch(request$type,
      class = as_classes(predicted, object$blueprint$outcome, request$threshold),
      prob = as_probabilities(predicted, object$blueprint$outcome),
      predicted
    )
  }
  if (!request$has_errors) {
    return(result)
  }
  c(list(fit = result), prediction_errors(object, select_member(object, rows), inputs, request))
}

rows_after_na_action <- function(fit, formulas, newdata, action, call = caller_env()) {
  if (is_string(action)) action <- get0(action, asNamespace("stats"), "function")
  if (!is.function(action)) fail_argument(action, "a function, such as na.omit", "na.action", call)
  absent <- without_input_notes(formula_inputs(fit, formulas, newdata, call = call))$absent
  rows <- data.frame(row = replace(seq_len(nrow(newdata)), unlist(absent), NA))
  as.integer(rownames(action(rows)))
}

# `weights` is a quosure of one number, a number for each row, or a one-sided formula for those.
new_weights <- function(weights, request, call = caller_env()) {
  if (rlang::quo_is_null(weights)) {
    return(NULL)
  }
  newdata <- as_table(request$newdata, "newdata", call)
  values <- evaluate_weights(weights, newdata, call)
  if (rlang::is_formula(values, lhs = FALSE)) {
    values <- evaluate_weights(rlang::as_quosure(values), newdata, call)
  }
  if (!is.null(values) && request$interval != "prediction") {
    fail("{.arg weights} needs {.code interval = \"prediction\"}.", "argument", call)
  }
  check_new_weights(if (length(values) == 1) rep(values, nrow(newdata)) else values, newdata, call)
}

# A row whose weight is missing gets no interval.
check_new_weights <- function(weights, newdata, call) {
  absent <- which(is.na(unclass(weights)))
  if (length(absent) > 0) weights <- replace(unclass(weights), absent, 1)
  weights <- check_weights(weights, nrow(newdata), call)
  if (!is.null(weights)) replace(weights, absent, NA)
}

own_precisions <- function(fit, data, call = caller_env()) {
  if (is.null(fit$split[["weights"]] %||% fit$split[["weights_code"]])) {
    return(NULL)
  }
  input <- reread_training(fit, data, call)
  part <- whole_part(input$split, input)
  part$trials %||% if (part$evidence$kind == "relative") part$weights
}

# A new group has none, as its constants are not estimates.
prediction_errors <- function(fit, member, inputs, request, call = caller_env()) {
  uncertainty <- member_uncertainty(fit, member, request$data, call = call)
  model <- c(member_model(fit, member), uncertainty["centre"])
  eta <- as.vector(evaluate_formulas(member$predictor, inputs))
  if (!is.null(model$group)) eta[is.na(group_positions(model$group, inputs$columns))] <- NA
  known <- which(!is.na(eta))
  columns <- model_inputs(model, inputs$columns, known)
  errors <- replace(eta, known, predictor_errors(model, columns, length(known), uncertainty$root))
  if (request$type == "response" && length(known) > 0) {
    errors <- errors * abs(link_slope(eta, fit$family))
  }
  list(se.fit = errors, df = uncertainty$t_df, residual.scale = uncertainty$sigma)
}

check_request <- function(request, family, n_formulas, has_level, call = caller_env()) {
  refuse <- function(problem, ...) if (all(...)) fail(problem, "argument", call)
  spec <- family_spec(family)
  is_own <- request$type %in% names(spec$predictions)
  types <- c(
    "response", "link", if (spec$takes_classes) c("class", "prob"), names(spec$predictions)
  )
  is_derived <- is_own || !request$type %in% c("response", "link")
  has_interval <- request$interval != "none"
  refuse(
    "{.arg type} cannot be {.val {request$type}} for this fit, only {.or {.val {unique(types)}}}.",
    !request$type %in% types
  )
  refuse(
    "{.arg interval} cannot be {.val prediction} for {spec$words}.",
    request$interval == "prediction", spec$outcome %in% c("classes", "times")
  )
  refuse(
    "This {.arg interval} needs {.arg type} to be {.val response}, not {.val {request$type}}.",
    has_interval, !is_own, request$type != "response",
    is_derived || request$interval == "prediction"
  )
  refuse(
    "{.arg which} or {.arg tau} must pick one formula for classes, probabilities or intervals.",
    n_formulas > 1, is_derived || has_interval
  )
  refuse(
    "{.arg se.fit} needs one formula's value, with {.arg type} {.val response} or {.val link}.",
    isTRUE(request$has_errors), is_derived || n_formulas > 1 || has_class_formulas(family)
  )
  refuse(
    "{.arg times} and {.code type = \"survival\"} go together.",
    is.null(request$times) == (request$type == "survival")
  )
  refuse(
    "{.arg threshold} needs {.code type = \"class\"}.",
    !is.null(request$threshold), request$type != "class"
  )
  refuse("{.arg level} needs an {.arg interval}.", has_level, !has_interval)
}

class_names <- function(outcome) {
  outcome$levels %||% if (isTRUE(outcome$trials)) c("failure", "success") else c("0", "1")
}

as_classes <- function(probabilities, outcome, threshold = NULL) {
  kind <- c(if (isTRUE(outcome$ordered)) "ordered", "factor")
  is_second <- if (is.null(threshold)) probabilities > 0.5 else probabilities >= threshold
  structure(1L + is_second, levels = class_names(outcome), class = kind)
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
nobs.nsgp <- function(object, ...) {
  open_nsgp(object)$n_rows[["training"]]
}
