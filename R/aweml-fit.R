#' Classify or regress with a weighted average of rules
#'
#' Averaged Weights for Explainable Machine Learning (AWE-ML) predicts with a weighted average of
#' training-set means. Each mean is taken over the rows that meet a rule, such as
#' `2.45 < Petal.Length <= 4.75 & Sepal.Width > 3`. The weights are worked out for each new row,
#' and they are its explanation.
#'
#' Numeric features are binned, and rules are grown from the bins one condition at a time. A
#' missing value meets no condition, so nothing is imputed. Since a prediction is an average of
#' training outcomes, it never leaves their range.
#'
#' Where the ratio of two measurements tells clearly more than either, rules can use it, as in
#' `weight / height > 0.45`. `aweml_control(max_ratios = 0)` keeps rules to single columns.
#'
#' @section Methods:
#' * `"bayes"` treats each rule's mean as the prior for the longer rules below it. They share the
#'   rest of its weight by their precision and by how far they differ from it.
#' * `"literal"` is the Bayesian model as the slides write it: weights are precisions alone, and
#'   each rule passes up its posterior precision.
#' * `"heuristic"` is the authors' older model, for classification only.
#'
#' @param x,y A data frame or matrix of predictors and the outcome, or a formula and a data frame.
#'   A numeric outcome is regressed; a factor, text or a logical is classified. See [legible_input].
#' @param method `"bayes"`, `"heuristic"` or `"literal"`.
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
#' predict(ozone, airquality[5:6, ], type = "sd")
#' @export
aweml <- function(x = NULL, y = NULL, method = c("bayes", "heuristic", "literal"),
                  control = aweml_control(), weights = NULL, threads = NULL, keep_data = TRUE,
                  formula = NULL, data = NULL) {
  method <- check_choice(method, aweml_methods)
  control <- check_aweml_control(control)
  keep_data <- check_flag(keep_data)
  run <- aweml_run(threads, "Growing rules")
  training <- read_training(
    x, y, formula, data, rlang::enquo(weights),
    classes = TRUE, drop_incomplete = FALSE
  )
  train_aweml(training, method, control, run, keep_data)
}

aweml_methods <- c("bayes", "heuristic", "literal")

aweml_format_version <- 1L

# `training` comes from read_training().
train_aweml <- function(training, method, control, run, keep_data, call = caller_env()) {
  features <- unname(which(vapply(training$x, is_varying, NA)))
  rows <- aweml_rows(training$x[features], training$y, training$weights, call)
  settings <- resolve_aweml_settings(control, method, rows, call)
  warn_if_weights_are_shares(rows, settings)
  if (length(features) > settings$max_features) {
    best_cuts <- find_aweml_cuts(rows, replace(settings, "graphs", 1L), run, call)[[1]]
    best <- in_aweml_core(awe_screen(rows, best_cuts, settings), call) + 1L
    features <- features[best]
    rows$columns <- rows$columns[best]
  }
  ratios <- find_aweml_ratios(rows, settings, run, call)
  rows$columns <- with_ratios(rows$columns, ratios)
  cuts <- find_aweml_cuts(rows, settings, run, call)
  graphs <- in_aweml_core(awe_grow(rows, cuts, settings, run), call, settings)
  fit <- list(
    format_version = aweml_format_version, control = control, settings = settings,
    blueprint = training$blueprint, features = features, ratios = ratios, graphs = graphs,
    # Streaming leaves these two alone. Counts are valid for the fits that share an origin.
    first_classes = rows$classes, origin = vapply(graphs, `[[`, 0, "checksum"),
    n_rows = rows$n, keep_data = keep_data,
    data = if (keep_data) training$data, weights = if (keep_data) training$weights
  )
  structure(fit, class = "aweml")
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

# For each graph, the cuts of each feature.
find_aweml_cuts <- function(rows, settings, run, call) {
  gaps <- in_aweml_core(awe_find_gaps(rows, settings, run), call)
  lapply(seq_len(settings$graphs), function(graph) {
    lapply(gaps, function(feature) cuts_in_gaps(feature[[graph]]))
  })
}

# `pairs` alternates the training values below and above each cut. A cut is their midpoint,
# shortened to what its label shows, so that a rule as printed is the rule as applied.
cuts_in_gaps <- function(pairs) {
  if (length(pairs) == 0) {
    return(numeric())
  }
  below <- pairs[c(TRUE, FALSE)]
  above <- pairs[c(FALSE, TRUE)]
  middle <- below / 2 + above / 2
  cuts <- below
  open <- seq_along(cuts)
  for (digits in 5:17) {
    short <- as.numeric(sprintf("%.*g", digits, middle[open]))
    fits <- abs(short - middle[open]) <= above[open] / 4 - below[open] / 4 &
      short >= below[open] & short < above[open]
    cuts[open[fits]] <- short[fits]
    open <- open[!fits]
    if (length(open) == 0) break
  }
  cuts
}
