#' Predict with an AWE-ML model
#'
#' @param object A fit from [aweml()].
#' @param newdata A data frame or matrix with the training columns, matched by name. The default is
#'   the training rows. A missing value or an unseen level meets no condition.
#' @param type For a classifier, `"class"` (the default) or `"prob"`. For regression, `"numeric"`
#'   (the default) or `"sd"`: the standard deviation of the training outcomes behind the
#'   prediction, each counted by its rule's weight.
#' @inheritParams aweml
#' @param ... Must be empty.
#'
#' @return A factor with the training levels (`"class"`), a matrix with a column for each class
#'   (`"prob"`), or a numeric vector. There is one value or row for each row of `newdata`.
#' @examples
#' fit <- aweml(Species ~ ., iris)
#' predict(fit, iris[c(1, 51, 101), ])
#' predict(fit, iris[c(1, 51, 101), ], type = "prob")
#' @export
predict.aweml <- function(object, newdata = NULL, type = NULL, threads = NULL, ...) {
  rlang::check_dots_empty()
  check_aweml(object)
  types <- if (is.null(aweml_classes(object))) c("numeric", "sd") else c("class", "prob")
  type <- check_choice(type %||% types[1], types, "type")
  run <- aweml_run(threads, "Predicting")
  x <- read_aweml_features(object, data_or_kept(newdata, object[["data"]], "newdata"))
  aweml_predictions(object, x, run)[[type]]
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
  length(aweml_classes(fit)) > 2 && fit$settings$multiclass == "per_class"
}
