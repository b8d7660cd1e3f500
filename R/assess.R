#' How well a model does on rows that it has not seen
#'
#' Measures a formula, an AWE-ML model or a rulebook on `newdata`. Without new rows it
#' cross-validates: the whole fit, with its search, is repeated without each fold of the training
#' rows, and predicts that fold. Each measure has an interval, and stands beside those of a linear
#' model of all the predictors and of a constant, which are fitted to the same rows.
#'
#' Copies, clusters and stretches of a formula's series are held out together (see
#' [legible_weights]), and the intervals allow for them. Cross-validated intervals are 30% wider, as
#' the folds share their training rows. The folds run on the current `future::plan()`, and
#' [set.seed()] fixes the result for any plan. Rows with no outcome or no prediction are left out,
#' and counted.
#'
#' @section Measures:
#' | `metric` | is |
#' | --- | --- |
#' | `rmse`, `mae` | the root mean squared error, and the mean absolute error |
#' | `rsq` | 1 minus the mean squared error over the variance of the outcome |
#' | `loss` | the mean loss of a formula's [family][legible_families], if not squared error |
#' | `coverage_50`, `_80`, `_95` | the share of outcomes inside those prediction intervals |
#' | `auc` | the chance that a row of a class gets a higher probability of it than another row |
#' | `log_loss`, `brier` | the mean of minus the log probability, and of its squared error |
#' | `accuracy` | the share of rows whose class is the likeliest |
#' | `calibration_slope` | the slope of outcomes on predictions, or on their log odds |
#'
#' A slope under 1 means that the predictions are too extreme. With three or more classes, `auc` and
#' the slope set each class against the rest, and `brier` is summed over the classes.
#'
#' @section Drift:
#' A column's `shift` is the largest difference between the new and the training rows in the share
#' that lies below some value, has one level, or is missing. It has `drifted` if that is at least
#' 0.1, and more than chance would give in any column at 5%.
#'
#' @param fit A fit from [nsgp()] or [aweml()]. Without its rows (`keep_data = FALSE`) it needs
#'   `newdata`, and gets neither simple models nor drift. A fitted workflow also needs `newdata`.
#' @param newdata `NULL`, or a data frame of new rows with their outcomes.
#' @param folds The number of folds. By default 10, or 5 from 1,000 rows on.
#' @param level The confidence level of the intervals, between 0 and 1.
#' @param weights,cluster For the rows of `newdata`, as in [legible_weights]. The fit's own
#'   `cluster` column is used if they have it.
#' @param threads The number of threads for each fit. By default 1 on a parallel plan.
#' @param x,object The result of `assess()`.
#' @param what `"metrics"`, `"calibration"` or `"drift"`.
#' @param ... `plot()` passes its arguments on to `autoplot()`. Other dots must be empty.
#' @return A list of class `legible_assessment`, which prints and knits as a report. `plot()` draws
#'   the calibration curve, and `tidy()` gives one of three data frames:
#'
#' * `"metrics"`: each `metric` with its `estimate`, `lower` and `upper`, and the estimates of the
#'   `linear` model and the `constant`.
#' * `"calibration"`: for rows with like predictions, the mean `predicted` and `observed` value,
#'   with `lower` and `upper`. For a quantile, `observed` is the share below the prediction.
#' * `"drift"`: each `column` with its `shift`, `p.value`, whether it has `drifted`, and the
#'   `change` in words. It has no rows without `newdata`.
#' @examples
#' set.seed(1)
#' fit <- aweml(factor(am) ~ wt + hp, mtcars)
#' assess(fit, folds = 4)
#'
#' fit <- nsgp(Ozone ~ Temp + Wind, airquality[1:92, ], control = nsgp_control(generations = 30))
#' report <- assess(fit, airquality[93:153, ])
#' report
#' tidy(report)
#' plot(report)
#' @export
assess <- function(fit, newdata = NULL, folds = NULL, level = 0.95, weights = NULL, cluster = NULL,
                   threads = NULL) {
  call <- rlang::current_env()
  level <- check_share(level)
  threads <- check_threads(threads %||% if (future_workers() > 0) 1)
  model <- open_assessed(engine_of(fit), call)
  weights <- rlang::enquo(weights)
  training <- kept_rows(model, call)
  if (is.null(newdata)) {
    check_can_resample(fit, training, !rlang::quo_is_null(weights) || !is.null(cluster), call)
    usual <- if (training$evidence$observations < 1000) 10 else 5
    folds <- check_count(folds %||% usual, 2, 1000, "folds")
    return(new_legible_assessment(model, cross_validate(model, training, folds, threads), level))
  }
  if (!is.null(folds)) fail("Give {.arg newdata} or {.arg folds}, not both.", "argument")
  newdata <- as_table(newdata, "newdata", call)
  source <- list(data = newdata, weights = evaluate_weights(weights, newdata, call))
  source <- with_cluster(source, cluster %||% cluster_column(model, newdata), call)
  source$data <- engine_rows(fit, newdata, outcome = TRUE)
  new <- assessed_rows(model, source, "newdata", call)
  held <- predict_held_out(model, training, new, threads)
  new_legible_assessment(
    model, list(rows = new, parts = list(held)), level,
    drift = if (!is.null(training)) column_drift(training, new, model$blueprint)
  )
}

open_assessed <- function(fit, call) {
  check_class(fit, c("nsgp", "aweml"), "a fit from nsgp() or aweml()", "fit", call)
  if (inherits(fit, "nsgp")) open_nsgp(fit, "fit", call) else open_aweml(fit, "fit", call)
}

check_can_resample <- function(fit, training, describes_rows, call) {
  refuse <- function(wrong, ...) if (wrong) fail(c(...), "argument", call)
  refuse(
    describes_rows, "{.arg weights} and {.arg cluster} describe the rows of {.arg newdata}.",
    i = "The training rows keep those of the fit."
  )
  refuse(
    inherits(fit, "workflow"), "A workflow needs {.arg newdata}.",
    i = "To repeat its preprocessing too, use {.fn tune::fit_resamples}."
  )
  refuse(
    is.null(training), "This fit did not keep its training rows.",
    i = "Pass {.arg newdata}, or fit with {.code keep_data = TRUE}."
  )
}

# `held` has the `rows` that were predicted, and the `parts` that predict_held_out() gave.
new_legible_assessment <- function(fit, held, level, drift = NULL, call = caller_env()) {
  cases <- held_cases(held$rows, held$parts, call)
  family <- fit[["family"]]
  measures <- lapply(cases$predicted, measure_predictions, cases, family)
  is_book <- identical(fit[["settings"]]$method, "rulebook")
  structure(class = "legible_assessment", list(
    format_version = 1L,
    model = if (inherits(fit, "nsgp")) "formula" else if (is_book) "rulebook" else "AWE-ML",
    outcome = fit$blueprint$outcome$name, level = level, family = family,
    linear = held$parts[[1]]$linear, folds = held$folds, n_rows = cases$n_rows,
    n_clusters = length(unique(cases$evidence$cluster)), n_left_out = cases$n_left_out,
    metrics = metric_table(measures, cases, level, held$folds),
    gain = gain_over_simple(measures, cases, level, held$folds),
    calibration = calibration_table(cases, family, level), drift = drift
  ))
}
