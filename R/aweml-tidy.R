#' Tidy views of an AWE-ML model
#'
#' `fitted()` and `residuals()` describe the rows that the model has learnt. Each of those rows is
#' part of its own rules, so they look much better than predictions for new rows will.
#'
#' @section Importance:
#' A feature's importance is its Shapley share of the fall in squared error from the baseline to the
#' predictions, by its contributions (see [explain.aweml()]). Features that repeat one another share
#' their part. It is measured on training rows that the rules were not shown, so it is about zero
#' for a useless feature, however many values that has. `data` does not change it, and [refit()]
#' renews it. A rulebook measures it on its training rows. A fit on the slides' graph
#' cross-validates its kept rows, and has `NA` without them. The `weight` only tells how often rules
#' mention a feature.
#'
#' @section Interactions:
#' Each pair of the 8 most important features is set to a grid of values, and the predictions are
#' averaged over rows. `strength` is the root mean square of what the two separate effects leave
#' unexplained, in the outcome's units or in probability.
#'
#' @param x,object A fit from [aweml()].
#' @param data,newdata The rows to use. The default is the training rows.
#' @param by `"rule"`, `"feature"` or `"interaction"`.
#' @param top How many rules to list before the remainder, or how many interactions.
#' @inheritParams predict.aweml
#'
#' @return
#' * `tidy()`: by rule, [rule_table()] as a plain data frame. By feature, each `feature` with its
#'   mean `weight` over the rows and its `importance`, most important first. By interaction, each
#'   `feature` and `partner` with their `strength`, strongest first.
#' * `glance()`: one row with the `method`, the `task`, `nobs`, and the numbers of `features`,
#'   `classes`, `graphs` and `rules`. In a graph, a rule that is reached by several routes can
#'   count repeatedly. `refit_due` tells whether streaming has outgrown the rules. The `engine` is
#'   `"pool"`, `"rulebook"` or `"graph"`.
#' * `augment()`: the data with `.fitted`. Regression adds `.sd` and, if the outcome is there,
#'   `.resid`. A classifier adds `.prob_<class>` for each class.
#' * `fitted()`: the predicted class or number for each row.
#' * `residuals()`: the outcome minus the prediction or, for a classifier, 1 minus the probability
#'   of the true class.
#' * `nobs()`: the number of rows learnt.
#' * `sigma()`: a regression's root mean squared error on held-out rows.
#' @examples
#' fit <- aweml(mpg ~ ., mtcars)
#' tidy(fit, by = "feature")
#' tidy(fit, by = "interaction", top = 3)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.aweml <- function(x, data = NULL, by = c("rule", "feature", "interaction"), top = 20,
                       threads = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_aweml_fully(x)
  by <- check_choice(by, c("rule", "feature", "interaction"))
  if (by == "feature") {
    return(feature_importance(x, data, aweml_run(threads, "Explaining")))
  }
  if (by == "interaction") {
    top <- check_limit(top)
    return(utils::head(feature_interactions(x, data, aweml_run(threads, "Predicting")), top))
  }
  rules <- rule_table(x, data, top, threads = threads)
  new_table(as.list(rules), nrow(rules))
}

feature_importance <- function(fit, data, run, call = caller_env()) {
  conditions <- aweml_conditions(fit)
  totals <- total_aweml_rules(fit, data, NULL, conditions, run, call)
  used <- !is.na(totals$conditions)
  depth <- colSums(used)
  pieces <- split_ratios(conditions$feature[totals$conditions[used]], fit)
  shares <- rep(totals$weight / depth, depth)[pieces$entry] * pieces$share
  shares <- vapply(split(shares, factor(pieces$feature, seq_along(fit$features))), sum, 0)
  names <- c(term_names(fit$blueprint$predictors), baseline_label)
  weight <- numeric(length(names))
  weight[c(fit$features, length(names))] <- c(shares, sum(totals$weight[depth == 0]))
  rises <- aweml_assessment(fit, run, call)$importance
  importance <- rep(if (is.null(rises)) NA_real_ else 0, length(names))
  if (sum(rises) > 0) importance[fit$features] <- rises / sum(rises)
  ranks <- order(-importance, -weight)
  data.frame(feature = names[ranks], weight = weight[ranks], importance = importance[ranks])
}

#' @rdname tidy.aweml
#' @export
glance.aweml <- function(x, ...) {
  rlang::check_dots_empty()
  x <- open_aweml_fully(x)
  classes <- length(aweml_classes(x))
  data.frame(
    method = x$settings$method, task = if (classes > 0) "classification" else "regression",
    nobs = x$n_rows, features = length(x$blueprint$predictors),
    classes = if (classes > 0) classes else NA_integer_, graphs = length(x$graphs),
    rules = count_rules(x), refit_due = !is.null(refit_reason(x)), engine = x$engine
  )
}

count_rules <- function(fit) {
  if (fit$engine == "graph") {
    sum(vapply(fit$graphs, function(graph) length(graph$cell_bin) - 1, 0))
  } else {
    sum(fit$pool$weight > 0) - 1
  }
}

#' @rdname tidy.aweml
#' @export
augment.aweml <- function(x, data = NULL, newdata = NULL, threads = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_aweml(x)
  data <- data_or_kept(newdata %||% data, x[["data"]])
  predicted <- predict_with_outcome(x, data, aweml_run(threads, "Predicting"))
  if (!is.data.frame(data)) data <- as_table(data, "data", rlang::current_env())
  added <- if (is.null(predicted$class)) {
    residual <- if (!is.null(predicted$observed)) predicted$observed - predicted$numeric
    list(.fitted = predicted$numeric, .sd = predicted$sd, .resid = residual)
  } else {
    prob <- as.list(as.data.frame(predicted$prob))
    c(list(.fitted = predicted$class), stats::setNames(prob, paste0(".prob_", aweml_classes(x))))
  }
  for (name in names(added)) data[[name]] <- added[[name]]
  data
}

# All predictions for `data`, and the `observed` outcome if it is there.
predict_with_outcome <- function(fit, data, run, call = caller_env()) {
  data <- as_table(data, "data", call)
  x <- read_aweml_features(fit, data, arg = "data", call = call)
  predicted <- aweml_predictions(fit, x, run, call)
  if (all(fit$blueprint$outcome$columns %in% names(data))) {
    predicted$observed <- read_outcome(fit$blueprint$outcome, data, NULL, "data", call)
  }
  predicted
}

# The same for the training rows by default, where the outcome must be there.
assess_aweml <- function(fit, data, threads, call = caller_env()) {
  data <- as_table(data_or_kept(data, fit[["data"]], call = call), "data", call)
  require_columns(data, fit$blueprint$outcome$columns, "data", call)
  predict_with_outcome(fit, data, aweml_run(threads, "Predicting", call), call)
}

#' @rdname tidy.aweml
#' @export
fitted.aweml <- function(object, data = NULL, threads = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_aweml(object)
  data <- data_or_kept(data, object[["data"]])
  predict(object, data, threads = threads)
}

#' @rdname tidy.aweml
#' @export
residuals.aweml <- function(object, data = NULL, threads = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_aweml(object)
  assessed <- assess_aweml(object, data, threads)
  if (is.null(assessed$class)) {
    return(assessed$observed - assessed$numeric)
  }
  # A class that the model has never met had no probability.
  class <- pmin(as.integer(assessed$observed), ncol(assessed$prob) + 1L)
  1 - cbind(assessed$prob, numeric(length(class)))[cbind(seq_along(class), class)]
}

#' @rdname tidy.aweml
#' @export
nobs.aweml <- function(object, ...) open_aweml(object)$n_rows

#' @rdname tidy.aweml
#' @export
sigma.aweml <- function(object, ...) {
  object <- open_aweml(object)
  if (!is.null(aweml_classes(object))) fail("A classifier has no {.fn sigma}.", "argument")
  error <- aweml_assessment(object, aweml_run(NULL, "Assessing"))$error
  if (is.null(error)) fail("This fit has no errors on held-out rows, nor the rows to find them.")
  sqrt(error)
}
