phi_format_version <- 1L

#' Use a model of interpretability
#'
#' Methods for the result of [fit_phi()]. Everything is in points of phi, from 0 to 100.
#'
#' `summary()` and `glance()` give two kinds of R2, on the training samples and on those held out:
#'
#' * `r_squared` and `r_squared_held_out` are the usual weighted R2. Judge a model by these.
#' * `paper_r_squared` and `paper_r_squared_held_out` follow the paper's analysis:
#'   `1 - mean((weight * residual)^2) / variance`, where a held-out residual takes the weights of
#'   the training samples. Weights below 1 make this larger than the usual R2.
#'
#' `mae_held_out` is the weighted mean absolute error of the held-out samples.
#'
#' @param object,x A model from [fit_phi()].
#' @param newdata Formulas, as text or calls, or a data frame of their features such as
#'   [formula_features()] returns. `NULL` means the training samples.
#' @param conf.int `TRUE` adds intervals from [confint()][confint.legible_phi].
#' @param conf.level A number between 0 and 1: the level of the intervals.
#' @param resamples A whole number: how many times to resample the respondents.
#' @param ... Must be empty.
#' @return
#' * `coef()`: the intercept and the four slopes, as a named vector.
#' * `predict()`, `fitted()` and `residuals()`: a numeric vector. Predictions are not clipped.
#' * `nobs()`: the number of samples.
#' * `tidy()`: a data frame of each `term`, its `estimate`, and its least and greatest value over
#'   the leave-one-out fits (`fold_min`, `fold_max`), with `conf.low` and `conf.high` if asked.
#' * `glance()`: a data frame of one row: `solver`, `weighting`, the measures above, and `nobs`.
#' * `augment()`: the samples, with `.fitted`, `.resid` and the prediction when `.held_out`.
#' * `summary()`: a list of the `coefficients` from `tidy()` and the `measures` from `glance()`.
#' @examples
#' set.seed(1)
#' model <- fit_phi(survey_samples(), solver = "sgd")
#' coef(model)
#' predict(model, "x * log(1 + y)")
#' tidy(model)
#' glance(model)
#' @name legible_phi
NULL

#' @rdname legible_phi
#' @export
coef.legible_phi <- function(object, ...) {
  rlang::check_dots_empty()
  check_phi_model(object)$coefficients
}

#' @rdname legible_phi
#' @export
predict.legible_phi <- function(object, newdata = NULL, ...) {
  rlang::check_dots_empty()
  call <- rlang::current_env()
  newdata <- newdata %||% check_phi_model(object)$samples
  if (!is.data.frame(newdata)) {
    newdata <- formula_features(newdata)
  } else if (nrow(newdata) > 0) {
    check_survey_table(newdata, survey_features, "formulas or their features", "newdata", call)
    check_feature_columns(newdata, "newdata", call)
  } else {
    return(numeric())
  }
  as.vector(phi_design(newdata) %*% coef(object))
}

#' @rdname legible_phi
#' @export
fitted.legible_phi <- function(object, ...) {
  rlang::check_dots_empty()
  predict(object)
}

#' @rdname legible_phi
#' @export
residuals.legible_phi <- function(object, ...) {
  rlang::check_dots_empty()
  100 * check_phi_model(object)$samples$phi - predict(object)
}

#' @rdname legible_phi
#' @export
nobs.legible_phi <- function(object, ...) {
  rlang::check_dots_empty()
  nrow(check_phi_model(object)$samples)
}

phi_design <- function(features) cbind(rep(1, nrow(features)), as.matrix(features[survey_features]))

check_phi_model <- function(model, call = caller_env()) {
  check_class(model, "legible_phi", "a model from fit_phi()", "object", call)
  check_format_version(model[["format_version"]], phi_format_version, "model of phi", call)
  terms <- names(published_phi)
  coefficients <- model[["coefficients"]]
  sound <- c(
    coefficients = identical(names(coefficients), terms) && all(numbers_within(-Inf)(coefficients)),
    solver = is_name_of(model[["solver"]], phi_solvers),
    weighting = is_name_of(model[["weighting"]], sample_weightings),
    samples = is_finite_table(model[["samples"]], c(survey_features, "phi", "weight")),
    folds = is_finite_table(model[["folds"]], terms) &&
      identical(nrow(model[["folds"]]), nrow(model[["samples"]])),
    expertise = is.null(model[["expertise"]]) || is_expertise_table(model[["expertise"]]),
    scores = is.null(model[["scores"]]) || is_score_table(model[["scores"]], model[["samples"]])
  )
  if (!all(sound)) {
    fail("This model of phi is damaged: see its {.field {names(sound)[!sound]}}.", "damaged", call)
  }
  model
}

is_name_of <- function(x, choices) is_string(x) && x %in% names(choices)

is_finite_table <- function(x, columns) {
  is_finite_column <- function(name) {
    length(x[[name]]) == nrow(x) && all(numbers_within(-Inf)(x[[name]]))
  }
  is.data.frame(x) && nrow(x) > 0 && all(vapply(columns, is_finite_column, NA))
}

is_expertise_table <- function(x) {
  is_finite_table(x, c("level", "respondents")) && is.character(x[["topic"]]) &&
    all(paste(x$topic, x$level) %in% expertise_wording()$key)
}

is_score_table <- function(x, samples) {
  is_finite_table(x, c("respondent", "score")) && is.integer(x[["sample"]]) &&
    all(x$sample %in% c(NA, seq_len(NROW(samples))))
}
