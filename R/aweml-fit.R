#' Classify or regress with a weighted average of rules
#'
#' Averaged Weights for Explainable Machine Learning (AWE-ML) predicts with a weighted average of
#' training-set means. Each mean is taken over the rows that meet a rule, such as
#' `2.45 < Petal.Length <= 4.75 & Sepal.Width > 3`, so the rules and their weights are the
#' explanation. `aweml(y ~ ., data)` needs no tuning, and takes factors and missing values as they
#' are. For a whole model on one page, add `method = "rulebook"`.
#'
#' A condition is a range, a value, a set of levels or `is.na(x)`. A missing value meets no other
#' condition, so nothing is imputed. Rules can also use the ratio of two measurements, where that
#' tells more than the two do separately. A prediction never leaves the range of the training
#' outcomes.
#'
#' @section Methods:
#' * `"bayes"`, the default, is the most accurate. It pools the rules of many randomised trees, and
#'   weighs them so that smooth effects add up and probabilities are calibrated.
#' * `"rulebook"` has at most 40 rules, and can be exported as an R function or as SQL.
#'   See [rulebook].
#' * `"literal"` is the Bayesian model as the slides write it, and `"heuristic"` is their older
#'   model, for classification only. See [aweml_control()].
#'
#' The first two depend on no seed, nor on the order of rows, columns, levels or classes. A column's
#' units change only how a cut is rounded, unless they move its zero, on which ratios depend.
#'
#' @section Directions:
#' `increasing` and `decreasing` hold for every possible row, also after [learn()], [unlearn()] and
#' [resize_rulebook()]. Such a feature enters only through sets of rules that divide its range, and
#' whose means are in order. If streaming puts two means out of order, the rule that spans both
#' takes their place. A row that lacks the feature uses no rule of such a set. Directions apply to a
#' number or two classes, in the first two methods.
#'
#' @param x,y A data frame or matrix of predictors and the outcome, or a formula and a data frame.
#'   A numeric outcome is regressed; a factor, text or a logical is classified. See [legible_input].
#' @param method `"bayes"`, `"rulebook"`, `"heuristic"` or `"literal"`.
#' @param control Settings from [aweml_control()].
#' @param weights A non-negative number for each row, or the bare name of a column. See
#'   [legible_weights].
#' @param threads The number of threads, which never changes the result. The default is the option
#'   `legible.threads`, or else at most 2.
#' @param keep_data Whether to keep the training rows, which [rule_table()], [refit()] and
#'   [fitted()] use when they are given none. [without_data()] removes them later.
#' @param formula,data A model formula and a data frame, when given by name.
#' @param cluster The name of a column, such as the subject, whose rows are not independent, or a
#'   label for each row. Whole clusters are held out, so errors are those for a new cluster.
#' @param increasing,decreasing Names of predictors in which the outcome, or the probability of the
#'   second class, must never fall, or never rise. Each is a number, a flag, a factor of two levels
#'   or an ordered factor.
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
#'
#' # More wind never predicts more ozone
#' aweml(Ozone ~ ., airquality, increasing = "Temp", decreasing = "Wind")
#' @export
aweml <- function(x = NULL, y = NULL, method = c("bayes", "heuristic", "literal", "rulebook"),
                  control = aweml_control(), weights = NULL, threads = NULL, keep_data = TRUE,
                  formula = NULL, data = NULL, cluster = NULL, increasing = NULL,
                  decreasing = NULL) {
  method <- check_choice(method, aweml_methods)
  control <- check_aweml_control(control)
  keep_data <- check_flag(keep_data)
  run <- aweml_run(threads, "Growing rules")
  training <- read_training(
    x, y, formula, data, rlang::enquo(weights),
    classes = TRUE, drop_incomplete = FALSE, keep_data = keep_data, cluster = cluster
  )
  training <- with_cluster_labels(training, cluster, list(x, y, formula, data))
  training$directions <- read_directions(increasing, decreasing, training)
  warn_of_ignored_settings(changed_settings(control), method, is.factor(training$y))
  warn_of_outlier(training)
  train_aweml(training, method, control, run, keep_data)
}

aweml_methods <- c("bayes", "heuristic", "literal", "rulebook")

# `training` comes from read_training(). An engine finds its rules on the rows as `search` has them,
# and counts them on `rows`.
train_aweml <- function(training, method, control, run, keep_data, call = caller_env()) {
  engine <- choose_engine(method, control)
  settings <- resolve_aweml_settings(control, method, is.factor(training$y), call)
  if (!is.null(training$directions)) {
    check_directions_apply(engine, settings, nlevels(training$y), call)
    training <- with_declared_levels(training)
  }
  evidence <- training[["evidence"]] %||% training_evidence(training)
  fit <- untrained_aweml(training, evidence, keep_data)
  fit[c("engine", "control", "settings")] <- list(engine, control, settings)
  rows <- counted_rows(fit, training$x[fit$features], training$y, training$weights, call)
  search <- rows
  used <- seq_along(fit$features)
  if (engine != "graph") {
    search <- with_search_weights(rows, evidence, fit$counting)
    search <- with_canonical_levels(search, has_order(fit))
    used <- canonical_columns(search)
  }
  if (length(used) > settings$max_features) {
    used <- screen_features(search, used, settings, run, call)
  }
  fit$features <- fit$features[used]
  search[c("columns", "level_orders")] <- list(search$columns[used], search$level_orders[used])
  fit$ratios <- find_aweml_ratios(fit, search, run, call)
  rows$columns <- with_ratios(rows$columns[used], fit$ratios)
  search$columns <- c(search$columns, utils::tail(rows$columns, ncol(fit$ratios)))
  train <- list(pool = train_pool, rulebook = train_rulebook, graph = train_graph)[[engine]]
  train(fit, rows, search, run, call)
}

untrained_aweml <- function(training, evidence, keep_data) {
  counting <- aweml_counting(evidence, training)
  kept <- list(data = training$data, weights = training$weights, cluster = training$cluster_labels)
  new_aweml(c(if (keep_data) kept, list(
    blueprint = training$blueprint, features = unname(which(vapply(training$x, is_varying, NA))),
    first_classes = nlevels(training$y), level_weights = weigh_levels(training$x, training$weights),
    freshness = c(fitted = 1, left = 1) * sum(evidence$weights) / counting[["unit"]],
    n_rows = length(training$y), keep_data = keep_data, counting = counting,
    frequency = is.null(training$weights) || isTRUE(training$frequency),
    cluster_name = training$cluster_name, directions = training$directions
  )))
}

# Which features are factors that are searched as numbers.
has_order <- function(fit) {
  terms <- aweml_terms(fit)
  is_directed <- term_directions(terms, fit$directions) != 0
  vapply(terms, function(term) isTRUE(term$ordered), NA) |
    is_directed & vapply(terms, function(term) !is.null(term$levels), NA)
}

train_graph <- function(fit, rows, search, run, call) {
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

# A constant column would only add longer routes to the same rules.
is_varying <- function(values) {
  values <- unclass(values)
  if (anyNA(values)) !all(is.na(values)) else any(values != values[1])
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
