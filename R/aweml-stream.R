#' Learn and unlearn rows without retraining
#'
#' A model is a set of counts on rules. `learn()` adds rows to the counts and `unlearn()` takes them
#' out again. The result equals a recount on the same rules, in any order or batching. The fit that
#' you pass is left as it is.
#'
#' New classes can arrive, and so can new levels, each of which gets a rule of its own except in a
#' rulebook. When a level's rows have all been unlearnt, only a digest of its name stays in the fit,
#' and if the level returns it has its rules again. The rules, the learnt weighting, the importances
#' and the intervals stay as they were fitted, and still reflect rows that were unlearnt. [refit()]
#' renews them. A message says that it is due when the rows have doubled or halved, when most have
#' been forgotten, or when the model does clearly worse on a new batch.
#'
#' For data that drifts, `forget` fades everything learnt so far before the new rows are added.
#' With `forget = 0.01` at each call, a row's weight halves in 69 calls. The result equals a recount
#' with those faded weights.
#'
#' `aweml_count()` counts a shard of rows against a fit's rules without changing the fit. Shards
#' can be counted on separate machines and then learnt together, so no machine needs all the rows.
#' Counts hold no rows, so a fit that learns them no longer keeps its training data.
#'
#' Unlearning rows that cannot have been learnt is an error. A fit that kept its rows checks against
#' those. Otherwise the check is that the counts remain possible.
#'
#' @param x,fit A fit from [aweml()].
#' @param newdata,olddata,shard A data frame or matrix with the training columns and the outcome.
#'   `newdata` and `olddata` may also be the result of `aweml_count()`, or a list of those.
#' @param y The outcome, if it is not a column of the data.
#' @param weights A number for each row, or the bare name of a column, on the scale of the weights
#'   that the model was fitted with. Without them each row has a weight of 1.
#' @param forget The share of their weight that the rows learnt so far lose, from 0 to below 1.
#' @inheritParams predict.aweml
#'
#' @return `learn()` and `unlearn()` return a new fit. `aweml_count()` returns plain data of class
#'   `aweml_counts`, which is valid for `fit` and for any fit streamed from it.
#' @examples
#' odd <- iris[c(TRUE, FALSE), ]
#' even <- iris[c(FALSE, TRUE), ]
#' fit <- aweml(Species ~ ., odd)
#' grown <- learn(fit, even)
#' nobs(grown)
#' nobs(unlearn(grown, even))
#'
#' # Each shard could be counted by another worker
#' counts <- lapply(split(even, 1:3), function(shard) aweml_count(fit, shard))
#' all.equal(predict(learn(fit, counts), iris, "prob"), predict(grown, iris, "prob"))
#' @export
learn.aweml <- function(x, newdata, y = NULL, weights = NULL, threads = NULL, forget = 0, ...) {
  rlang::check_dots_empty()
  x <- open_aweml(x)
  run <- aweml_run(threads, "Learning")
  if (!is_number(forget) || forget < 0 || forget >= 1) {
    fail_argument(forget, "a number from 0 to below 1", "forget", rlang::current_env())
  }
  stream_aweml(x, newdata, y, rlang::enquo(weights), run, remove = FALSE, "newdata", forget)
}

#' @rdname learn.aweml
#' @export
unlearn <- function(fit, olddata, y = NULL, weights = NULL, threads = NULL) {
  if (is_wrapped(fit)) {
    return(stream_wrapped(fit, unlearn, olddata, y, rlang::enquo(weights), threads = threads))
  }
  fit <- open_aweml(fit)
  run <- aweml_run(threads, "Unlearning")
  stream_aweml(fit, olddata, y, rlang::enquo(weights), run, remove = TRUE, arg = "olddata")
}

#' @rdname learn.aweml
#' @export
aweml_count <- function(fit, shard, y = NULL, weights = NULL, threads = NULL) {
  fit <- open_aweml(fit)
  run <- aweml_run(threads, "Counting")
  batch <- read_aweml_batch(fit, shard, y, rlang::enquo(weights), "shard")
  count_batch(fit, batch, run)
}

stream_aweml <- function(fit, data, y, weights, run, remove, arg, forget = 0, call = caller_env()) {
  shards <- as_count_list(data)
  if (!is.null(shards) && (!is.null(y) || !rlang::quo_is_null(weights))) {
    fail("Counts already hold their outcomes and weights.", "argument", call)
  }
  before <- fit
  if (forget > 0) fit <- with_faded_rows(fit, forget, call)
  kept <- no_kept_rows
  if (is.null(shards)) {
    batch <- read_aweml_batch(fit, data, y, weights, arg, call)
    kept <- if (remove) remove_kept_rows(fit, batch, call) else append_kept_rows(fit, batch)
    shards <- list(count_batch(fit, batch, run, call))
    if (!remove) fit$frequency <- fit$frequency && batch$frequency
    if (!remove) notify_if_drifted(fit, batch, run, call)
  } else {
    fit <- open_aweml_fully(fit, "fit", call)
  }
  fit <- if (remove) {
    remove_shards(fit, shards, kept, run, call)
  } else {
    for (counts in shards) fit <- apply_counts(fit, counts, FALSE, call)
    with_kept_rows(fit, kept)
  }
  notify_if_newly_due(fit, before)
  fit
}

notify_if_newly_due <- function(fit, before) {
  reason <- refit_reason(fit)
  if (!is.null(reason) && is.null(refit_reason(before))) notify_refit_due(reason)
}

# Subtracting a huge weight or outcome, such as a mistyped one, leaves mostly rounding behind. The
# kept rows are then counted afresh.
remove_shards <- function(fit, shards, kept, run, call) {
  before <- fit
  left <- if (!is.null(kept$data)) sum(kept$weights %||% nrow(kept$data)) / fit$counting[["unit"]]
  dwarfed <- isTRUE(left > 0 && left < 1e-4 * aweml_total(fit))
  if (!dwarfed) {
    for (counts in shards) fit <- apply_counts(fit, counts, TRUE, call)
    share <- share_left(fit, before)
  }
  fit <- with_kept_rows(fit, kept)
  if (!is.null(fit$data) && (dwarfed || share < 1e-4)) {
    batch <- read_aweml_batch(fit, fit$data, NULL, rlang::quo(!!fit$weights), "data", call)
    counts <- count_batch(fit, batch, run, call)
    fit <- apply_counts(without_any_counts(fit), counts, remove = FALSE, call)
    fit <- with_kept_rows(without_unlearnt_classes(fit, call), kept)
  } else if (aweml_total(fit) < 1e-8 * aweml_total(before)) {
    fail(c(
      "The weight to unlearn dwarfs the rest, so rounding would spoil the counts that remain.",
      i = "Use {.fn refit} with the remaining rows. Nothing was changed."
    ), "lost_precision", call)
  } else if (share < 1e-10) {
    caution(c(
      "The unlearnt outcomes dwarf the others, so the model has lost precision.",
      i = "Use {.fn refit} with the remaining rows."
    ), "lost_precision")
  }
  without_unlearnt_levels(fit)
}

# Of a regression's summed squares.
share_left <- function(fit, before) {
  squares <- function(one) aweml_root(one)[["squares"]]
  if (is.null(aweml_classes(fit)) && squares(before) > 0) squares(fit) / squares(before) else 1
}

as_count_list <- function(data) {
  if (inherits(data, "aweml_counts")) {
    list(data)
  } else if (is.list(data) && length(data) > 0 && all(vapply(data, inherits, NA, "aweml_counts"))) {
    data
  }
}

# The rows that count, as `predictors`, features `x`, outcome `y` and `weights`, and as the raw
# `data` to keep.
read_aweml_batch <- function(fit, data, y, weights, arg, call = caller_env()) {
  data <- as_table(data, arg, call)
  weights <- evaluate_weights(weights, data)
  frequency <- is.null(weights) || are_frequencies(weights)
  weights <- check_weights(weights, nrow(data), call)
  cluster <- if (!is.null(fit$cluster_name)) data[[fit$cluster_name]]
  data <- with_outcome_column(fit, data, y, arg, call)
  terms <- c(list(fit$blueprint$outcome), fit$blueprint$predictors)
  rows <- if (is.null(weights)) seq_len(nrow(data)) else which(weights > 0)
  data <- take_rows(read_columns(terms, data, arg, call), rows)
  y <- read_outcome(terms[[1]], data, NULL, arg, call)
  known <- which(!is.na(y))
  dropped <- nrow(data) - length(known)
  if (dropped > 0) notify("Dropped {dropped} row{?s} with a missing outcome.", "dropped")
  data <- take_rows(data, known)
  predictors <- read_predictors(terms[-1], data, "add", arg, call)
  list(
    x = select_aweml_features(fit, predictors), y = y[known], weights = weights[rows[known]],
    predictors = predictors, data = data, frequency = frequency, cluster = cluster[rows[known]]
  )
}

with_outcome_column <- function(fit, data, y, arg, call) {
  outcome <- fit$blueprint$outcome
  if (is.null(y)) {
    return(data)
  }
  if (is_computed(outcome)) {
    fail("Put {.val {outcome$columns}} in {.arg {arg}}, and leave out {.arg y}.", "argument", call)
  }
  read_outcome(outcome, data, y, arg, call)
  data[[outcome$columns]] <- if (is.data.frame(y)) y[[1]] else drop(y)
  data
}

#' Fit an AWE-ML model afresh
#'
#' Streaming changes only a model's counts. `refit()` also rebuilds its rules and their weighting,
#' with the same terms, method and directions.
#'
#' @inheritParams predict.aweml
#' @inheritParams learn.aweml
#' @param data The rows to fit. The default is all that the fit has learnt, with their weights.
#' @param control Settings from [aweml_control()]. The default is those of the fit.
#' @param cluster As in [aweml()]. The default is the fit's column, or its kept rows' clusters.
#'
#' @return A new fit, which keeps its rows unless the old one was made with `keep_data = FALSE`.
#' @examples
#' fit <- aweml(Species ~ ., iris[seq(1, 150, 5), ])
#' fit <- learn(fit, iris[-seq(1, 150, 5), ])
#' refit(fit)
#' @export
refit.aweml <- function(object, data = NULL, y = NULL, weights = NULL, control = NULL,
                        threads = NULL, cluster = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_aweml(object)
  call <- rlang::current_env()
  changed <- if (!is.null(control)) changed_settings(check_aweml_control(control))
  control <- check_aweml_control(control %||% object$control)
  run <- aweml_run(threads, "Growing rules")
  weights <- rlang::enquo(weights)
  is_kept <- is.null(data)
  same_weights <- is_kept && rlang::quo_is_null(weights)
  if (same_weights) weights <- rlang::quo(!!object[["weights"]])
  cluster <- cluster %||% object[[if (is_kept) "cluster" else "cluster_name"]]
  if (is.null(cluster) && !is.null(object[["cluster"]])) {
    fail("This fit has clusters, so {.arg cluster} must label the rows of {.arg data}.", "argument")
  }
  data <- as_table(data_or_kept(data, object[["data"]]), "data", call)
  data <- with_outcome_column(object, data, y, "data", call)
  training <- read_training_again(
    object$blueprint, data, weights,
    classes = TRUE, drop_incomplete = FALSE, keep_data = object$keep_data, cluster = cluster
  )
  if (same_weights) training$frequency <- has_frequencies(object)
  training$cluster_name <- object$cluster_name
  training <- with_cluster_labels(training, cluster, list(data))
  training$directions <- object$directions
  warn_of_ignored_settings(changed, object$settings$method, is.factor(training$y))
  warn_of_outlier(training)
  train_aweml(training, object$settings$method, control, run, object$keep_data)
}
