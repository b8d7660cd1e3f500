#' Classify or regress with a weighted average of rules
#'
#' Averaged Weights for Explainable Machine Learning (AWE-ML) predicts with a weighted average of
#' training-set means. Each mean is taken over the rows that meet a rule, such as
#' `2.45 < Petal.Length <= 4.75 & Sepal.Width > 3`. The weights are worked out for each new row,
#' and they are its explanation.
#'
#' Rules are grown one condition at a time. A condition is a range, a value such as `cars == 2`, a
#' set or a range of levels, or `is.na(x)` where missingness tells something. A missing value meets
#' no other condition, so nothing is imputed. Since a prediction is an average of training outcomes,
#' it never leaves their range.
#'
#' Where the ratio of two measurements tells more than the two do separately, rules can use it, as
#' in `weight / height > 0.45`. `aweml_control(max_ratios = 0)` keeps rules to single columns.
#'
#' @section Methods:
#' * `"bayes"` pools the rules of many randomised trees. It drops those that differ from their
#'   parent no more than chance would, and merges those that cover nearly the same rows. A rule's
#'   weight follows from its precision, its size and how far it lies from the baseline. How much
#'   each of these counts is learnt from training rows that are left out of the rules, and is
#'   calibrated so that classes are predicted at their rates. The fit depends on no seed, and not on
#'   the order of rows or columns. A level or flag that is too rare for the trees gets a rule of its
#'   own where its rows clearly differ. [aweml_control()] can ask for the slides' graph and fixed
#'   weighting instead.
#' * `"rulebook"` is a whole model in at most 40 rules, each with one fixed weight. See [rulebook].
#' * `"literal"` is the Bayesian model as the slides write it: weights are precisions alone, and
#'   each rule passes up its posterior precision.
#' * `"heuristic"` is the authors' older model, for classification only.
#'
#' @param x,y A data frame or matrix of predictors and the outcome, or a formula and a data frame.
#'   A numeric outcome is regressed; a factor, text or a logical is classified. See [legible_input].
#' @param method `"bayes"`, `"rulebook"`, `"heuristic"` or `"literal"`.
#' @param control Settings from [aweml_control()].
#' @param weights Case weights: a non-negative number for each row, or the bare name of a column.
#'   They are counts: 2 counts a row twice, and 0 leaves it out.
#' @param threads The number of threads, which never changes the result. The default is the option
#'   `legible.threads`, or else at most 2.
#' @param keep_data Whether to keep the training rows, which [rule_table()], [refit()] and
#'   [fitted()] use when they are given none.
#' @param formula,data A model formula and a data frame, when given by name.
#'
#' @return A fit of class `aweml`. It is plain data, so [saveRDS()] stores it whole.
#' @references Agarwal, S., Wong, J. and De La Cruz, A. *Designing for Interpretability and
#'   Adaptability by Using Weighted Averages* (slides). Sandia National Laboratories.
#' @seealso [predict.aweml()], [explain.aweml()], [rule_table()], [learn.aweml()], [tune_aweml()]
#'   and `vignette("aweml", package = "legible")`.
#' @examples
#' fit <- aweml(Species ~ ., iris)
#' fit
#' predict(fit, iris[c(1, 71), ], type = "prob")
#' explain(fit, iris[71, ], top = 5)
#'
#' # Regression, with missing values left as they are
#' ozone <- aweml(Ozone ~ ., airquality)
#' predict(ozone, airquality[5:6, ])
#' predict(ozone, airquality[5:6, ], interval = "prediction")
#' @export
aweml <- function(x = NULL, y = NULL, method = c("bayes", "heuristic", "literal", "rulebook"),
                  control = aweml_control(), weights = NULL, threads = NULL, keep_data = TRUE,
                  formula = NULL, data = NULL) {
  method <- check_choice(method, aweml_methods)
  control <- check_aweml_control(control)
  keep_data <- check_flag(keep_data)
  run <- aweml_run(threads, "Growing rules")
  training <- read_training(
    x, y, formula, data, rlang::enquo(weights),
    classes = TRUE, drop_incomplete = FALSE, keep_data = keep_data
  )
  warn_of_ignored_settings(changed_settings(control), method, is.factor(training$y))
  warn_of_outlier(training)
  train_aweml(training, method, control, run, keep_data)
}

aweml_methods <- c("bayes", "heuristic", "literal", "rulebook")

# `training` comes from read_training().
train_aweml <- function(training, method, control, run, keep_data, call = caller_env()) {
  features <- unname(which(vapply(training$x, is_varying, NA)))
  rows <- aweml_rows(training$x[features], training$y, training$weights, call)
  settings <- resolve_aweml_settings(control, method, is.factor(rows$y), call)
  warn_if_weights_are_shares(rows, settings)
  engine <- choose_engine(method, control)
  used <- if (engine == "graph") seq_along(features) else order_by_content(rows)
  if (length(used) > settings$max_features) used <- screen_features(rows, used, settings, run, call)
  rows$columns <- rows$columns[used]
  ratios <- find_aweml_ratios(rows, settings, run, call)
  rows$columns <- with_ratios(rows$columns, ratios)
  fit <- new_aweml(list(
    engine = engine, control = control, settings = settings, blueprint = training$blueprint,
    features = features[used], ratios = ratios, first_classes = rows$classes,
    level_weights = weigh_levels(training$x, training$weights),
    freshness = c(fitted = 1, left = 1) * sum(rows$weights), n_rows = rows$n, keep_data = keep_data,
    data = if (keep_data) training$data, weights = if (keep_data) training$weights
  ))
  train <- list(pool = train_pool, rulebook = train_rulebook, graph = train_graph)[[engine]]
  train(fit, rows, run, call)
}

train_graph <- function(fit, rows, run, call) {
  cuts <- lapply(find_gaps(rows, fit$settings, run, call), cuts_in_gaps)
  fit$graphs <- list(in_aweml_core(awe_grow(rows, cuts, fit$settings, run), call, fit$settings))
  fit$origin <- fit$graphs[[1]]$checksum
  fit
}

# Those of the columns `used` that are best on their own. A graph ranks them on its own bins.
screen_features <- function(rows, used, settings, run, call) {
  rows$columns <- rows$columns[used]
  settings$bin_penalty <- as.double(is.null(settings$binning))
  if (is.null(settings$binning)) settings[c("nbins", "binning")] <- list(4L, "quantile")
  cuts <- lapply(find_gaps(rows, settings, run, call), cuts_in_gaps)
  used[in_aweml_core(awe_screen(rows, cuts, settings), call) + 1L]
}

# An order of the columns that follows from their values, so that neither their names nor their
# places change the model. Names only break ties.
order_by_content <- function(rows) {
  total <- sum(rows$weights)
  above <- as.double(rows$y) > sum(as.double(rows$y) * rows$weights) / total
  keys <- vapply(rows$columns, function(values) {
    values <- as.double(unclass(values))
    values[is.na(values)] <- -0.5
    weighted <- sign(values) * log1p(abs(values)) * rows$weights
    signif(c(sum(abs(weighted)), sum(weighted[above]), sum(weighted * values)) / total, 9)
  }, numeric(3))
  order(-keys[1, ], keys[2, ], keys[3, ], as.character(names(rows$columns)), method = "radix")
}

# A constant column would only add longer routes to the same rules.
is_varying <- function(values) {
  values <- unclass(values)
  if (anyNA(values)) !all(is.na(values)) else any(values != values[1])
}

warn_if_weights_are_shares <- function(rows, settings) {
  total <- sum(rows$weights)
  if (total < 5 * settings$min_rows && total < rows$n / 2) {
    caution(c(
      "The weights sum to {signif(total, 3)}, so few rules or none have enough rows.",
      i = "Weights are counts of rows. Rescale them, for example to a mean of 1."
    ), "small_weights")
  }
}

# Every rule that holds a wild outcome hands it on to the other rows that meet the rule.
warn_of_outlier <- function(training) {
  y <- training$y
  if (is.factor(y) || length(y) < 20) {
    return(invisible())
  }
  usual <- stats::quantile(y, c(0.05, 0.5, 0.95), names = FALSE)
  far <- abs(y - usual[2])
  squares <- (far / max(far))^2
  wild <- which(far > 20 * (usual[3] - usual[1]) & squares > 0.1 * sum(squares))
  if (length(wild) > 0 && usual[3] > usual[1]) {
    usual <- signif(usual, 3)
    caution(c(
      "The outcome is extreme in {cli::qty(length(wild))}row{?s} {training$rows[wild]}.",
      i = "It is {signif(y[wild], 6)} there, and mostly {usual[1]} to {usual[3]}.",
      i = "It will sway many predictions. Correct or remove it, or model the outcome's logarithm."
    ), "outlier")
  }
}
