#' Predict with an AWE-ML model
#'
#' @param object A fit from [aweml()].
#' @param newdata A data frame or matrix with the training columns, matched by name. The default is
#'   the training rows. An unseen level counts as missing, and a missing value meets no condition
#'   but `is.na()`.
#' @param type For a classifier, `"class"` (the default) or `"prob"`. For regression, `"numeric"`
#'   (the default) or `"sd"`: the standard deviation of the training outcomes behind the
#'   prediction, each counted by its rule's weight.
#' @inheritParams aweml
#' @param interval `"prediction"` adds limits within which a new outcome falls with probability
#'   `level`. They come from the model's errors on training rows that it was not shown, each
#'   relative to that row's `"sd"`, so they are wider where outcomes vary more, and lopsided where
#'   they are skewed. They hold on average over rows like the training rows, and [refit()] renews
#'   them. A fit on the slides' graph finds those errors by cross-validating its kept rows at each
#'   call.
#' @param level The probability, between 0 and 1.
#' @param weights For an interval, the weight of each new row, as in [predict.lm()]: numbers on the
#'   scale of the training weights, or the bare name of a column. Without them the interval is for
#'   a row like the training rows.
#' @param threshold For two classes, the probability from which the second is predicted. The default
#'   is the likelier class.
#' @param ... Must be empty.
#'
#' @return A factor with the training levels (`"class"`), a matrix with a column for each class
#'   (`"prob"`), or a numeric vector. There is one value or row for each row of `newdata`. An
#'   interval is a matrix with the columns `fit`, `lwr` and `upr`.
#' @examples
#' fit <- aweml(Species ~ ., iris)
#' predict(fit, iris[c(1, 51, 101), ])
#' predict(fit, iris[c(1, 51, 101), ], type = "prob")
#'
#' cars <- aweml(mpg ~ ., mtcars)
#' predict(cars, mtcars[1:3, ], interval = "prediction", level = 0.8)
#' @export
predict.aweml <- function(object, newdata = NULL, type = NULL, threads = NULL,
                          interval = c("none", "prediction"), level = 0.95, weights = NULL,
                          threshold = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_aweml(object)
  types <- if (is.null(aweml_classes(object))) c("numeric", "sd") else c("class", "prob")
  type <- check_choice(type %||% types[1], types, "type")
  interval <- check_choice(interval, c("none", "prediction"))
  check_aweml_interval(interval, type, level, !missing(level))
  run <- aweml_run(threads, "Predicting")
  check_class_threshold(threshold, type, aweml_classes(object))
  newdata <- data_or_kept(newdata, object[["data"]], "newdata")
  x <- read_aweml_features(object, newdata)
  weights <- read_interval_weights(rlang::enquo(weights), newdata, interval)
  predicted <- aweml_predictions(object, x, run)
  if (!is.null(threshold)) {
    reached <- round(predicted$prob[, 2], 12) >= threshold
    predicted$class[] <- aweml_classes(object)[1 + reached]
  }
  if (interval == "none") {
    return(predicted[[type]])
  }
  prediction_interval(object, predicted, level, weights, run)
}

check_aweml_interval <- function(interval, type, level, has_level, call = caller_env()) {
  if (interval == "none" && has_level) {
    fail("{.arg level} needs {.code interval = \"prediction\"}.", "argument", call)
  }
  if (interval != "none" && type != "numeric") {
    problem <- "{.arg interval} applies only to a regression's {.val numeric} prediction."
    fail(problem, "argument", call)
  }
  if (!is_number(level) || level <= 0 || level >= 1) {
    fail_argument(level, "a number between 0 and 1", "level", call)
  }
}

check_class_threshold <- function(threshold, type, classes, call = caller_env()) {
  if (is.null(threshold)) {
    return(invisible())
  }
  if (type != "class" || length(classes) != 2) {
    fail("{.arg threshold} applies only to predicting one of two classes.", "argument", call)
  }
  check_number(threshold, min = 0, max = 1, call = call)
}

read_interval_weights <- function(weights, newdata, interval, call = caller_env()) {
  if (rlang::quo_is_null(weights)) {
    return(NULL)
  }
  newdata <- as_table(newdata, "newdata", call)
  weights <- evaluate_weights(weights, newdata, call)
  if (!is.null(weights) && interval == "none") {
    fail("{.arg weights} needs {.code interval = \"prediction\"}.", "argument", call)
  }
  if (length(weights) == 1) weights <- rep(weights, nrow(newdata))
  weights <- check_weights(weights, nrow(newdata), call)
  if (any(weights == 0)) fail("The {.arg weights} of new rows must be positive.", "argument", call)
  weights
}

# Every type of prediction for the features `x`.
aweml_predictions <- function(fit, x, run, call = caller_env()) {
  sums <- in_aweml_core(awe_predict(aweml_model(fit), aweml_rows(x), run), call)
  classes <- aweml_classes(fit)
  if (is.null(classes)) {
    sums <- matrix(sums, nrow = 2)
    return(list(numeric = sums[1, ], sd = sqrt(sums[2, ])))
  }
  sums <- matrix(sums, ncol = length(classes), byrow = TRUE, dimnames = list(NULL, classes))
  divisor <- rowSums(sums)
  prob <- sums / divisor
  # Separate weights can leave every class with nothing.
  prob[divisor == 0, ] <- 1 / length(classes)
  # Rounding must not decide a tie.
  best <- max.col(round(prob, 12), ties.method = "first")
  kind <- c(if (isTRUE(fit$blueprint$outcome$ordered)) "ordered", "factor")
  list(class = structure(best, levels = classes, class = kind), prob = prob, divisor = divisor)
}

has_class_weights <- function(fit) {
  length(aweml_classes(fit)) > 2 && identical(fit$settings$multiclass, "per_class")
}
