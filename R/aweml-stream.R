#' Learn and unlearn rows without retraining
#'
#' A model is a set of counts on rule graphs. `learn()` adds rows to the counts and `unlearn()`
#' takes them out again. The result equals a recount on the same graphs, in any order or batching.
#' The fit that you pass is left as it is.
#'
#' New levels and new classes can arrive. The bins and the features that each rule chose stay as
#' they were fitted, and a column that was constant stays unused, so [refit()] when the data has
#' grown manyfold or has drifted. The graphs' shape and bins still reflect rows that were unlearnt.
#'
#' `aweml_count()` counts a shard of rows against a fit's graphs without changing the fit. Shards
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
#' @param weights Case weights: a number for each row, or the bare name of a column. Without them
#'   each row counts once.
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
learn.aweml <- function(x, newdata, y = NULL, weights = NULL, threads = NULL, ...) {
  rlang::check_dots_empty()
  check_aweml(x)
  run <- aweml_run(threads, "Learning")
  stream_aweml(x, newdata, y, rlang::enquo(weights), run, remove = FALSE, arg = "newdata")
}

#' @rdname learn.aweml
#' @export
unlearn <- function(fit, olddata, y = NULL, weights = NULL, threads = NULL) {
  check_aweml(fit)
  run <- aweml_run(threads, "Unlearning")
  stream_aweml(fit, olddata, y, rlang::enquo(weights), run, remove = TRUE, arg = "olddata")
}

#' @rdname learn.aweml
#' @export
aweml_count <- function(fit, shard, y = NULL, weights = NULL, threads = NULL) {
  check_aweml(fit)
  run <- aweml_run(threads, "Counting")
  batch <- read_aweml_batch(fit, shard, y, rlang::enquo(weights), "shard")
  count_batch(fit, batch, run)
}

stream_aweml <- function(fit, data, y, weights, run, remove, arg, call = caller_env()) {
  shards <- as_count_list(data)
  if (is.null(shards)) {
    batch <- read_aweml_batch(fit, data, y, weights, arg, call)
    kept <- if (remove) remove_kept_rows(fit, batch, call) else append_kept_rows(fit, batch)
    shards <- list(count_batch(fit, batch, run, call))
  } else if (!is.null(y) || !rlang::quo_is_null(weights)) {
    fail("Counts already hold their outcomes and weights.", "argument", call)
  } else {
    kept <- list(data = NULL, weights = NULL)
  }
  unchanged <- fit
  for (counts in shards) fit <- apply_counts(fit, counts, remove, call)
  fit <- with_kept_rows(fit, kept)
  if (remove && is.null(aweml_classes(fit))) fit <- restore_precision(fit, unchanged, run, call)
  fit
}

# Subtracting a huge outcome, such as a mistyped one, leaves mostly rounding behind.
restore_precision <- function(fit, unchanged, run, call) {
  before <- aweml_root(unchanged)[["squares"]]
  left <- aweml_root(fit)[["squares"]]
  if (!is.null(fit[["data"]]) && left < 1e-4 * before) {
    weights <- rlang::quo(!!fit[["weights"]])
    batch <- read_aweml_batch(fit, fit[["data"]], NULL, weights, "data", call)
    counts <- count_batch(fit, batch, run, call)
    return(apply_counts(without_any_counts(fit), counts, remove = FALSE, call))
  }
  if (left < 1e-10 * before) {
    caution(c(
      "The unlearnt outcomes dwarf the others, so the model has lost precision.",
      i = "Use {.fn refit} with the remaining rows."
    ), "lost_precision")
  }
  fit
}

as_count_list <- function(data) {
  if (inherits(data, "aweml_counts")) {
    list(data)
  } else if (is.list(data) && length(data) > 0 && all(vapply(data, inherits, NA, "aweml_counts"))) {
    data
  }
}

# The rows that count, as features `x`, outcome `y` and `weights`, and as the raw `data` to keep.
read_aweml_batch <- function(fit, data, y, weights, arg, call = caller_env()) {
  data <- as_table(data, arg, call)
  weights <- check_weights(evaluate_weights(weights, data), nrow(data), call)
  data <- with_outcome_column(fit, data, y, arg, call)
  terms <- c(list(fit$blueprint$outcome), fit$blueprint$predictors)
  require_columns(data, term_columns(terms), arg, call)
  rows <- if (is.null(weights)) seq_len(nrow(data)) else which(weights > 0)
  data <- take_rows(data[term_columns(terms)], rows)
  known <- which(!is.na(read_outcome(terms[[1]], data, NULL, arg, call)))
  dropped <- nrow(data) - length(known)
  if (dropped > 0) notify("Dropped {dropped} row{?s} with a missing outcome.", "dropped")
  data <- take_rows(data, known)
  list(
    x = read_aweml_features(fit, data, "add", arg, call),
    y = read_outcome(terms[[1]], data, NULL, arg, call), weights = weights[rows[known]], data = data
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
#' Streaming changes only a model's counts. `refit()` also rebuilds its bins and rule graphs, with
#' the same terms and method.
#'
#' @inheritParams predict.aweml
#' @inheritParams learn.aweml
#' @param data The rows to fit. The default is all that the fit has learnt, with their weights.
#' @param control Settings from [aweml_control()]. The default is those of the fit.
#'
#' @return A new fit, which keeps its rows unless the old one was made with `keep_data = FALSE`.
#' @examples
#' fit <- aweml(Species ~ ., iris[seq(1, 150, 5), ])
#' fit <- learn(fit, iris[-seq(1, 150, 5), ])
#' refit(fit)
#' @export
refit.aweml <- function(object, data = NULL, y = NULL, weights = NULL, control = NULL,
                        threads = NULL, ...) {
  rlang::check_dots_empty()
  check_aweml(object)
  call <- rlang::current_env()
  control <- check_aweml_control(control %||% object$control)
  run <- aweml_run(threads, "Growing rules")
  weights <- rlang::enquo(weights)
  if (is.null(data) && rlang::quo_is_null(weights)) weights <- rlang::quo(!!object[["weights"]])
  data <- as_table(data_or_kept(data, object[["data"]]), "data", call)
  data <- with_outcome_column(object, data, y, "data", call)
  training <- read_training(
    blueprint_formula(object$blueprint), data, NULL, NULL, weights,
    classes = TRUE, drop_incomplete = FALSE
  )
  train_aweml(training, object$settings$method, control, run, object$keep_data)
}

blueprint_formula <- function(blueprint) {
  # A balanced sum stays shallow however many terms there are.
  add_up <- function(terms) {
    if (length(terms) < 2) {
      return(c(terms, 1)[[1]])
    }
    half <- seq_len(length(terms) %/% 2)
    call("+", add_up(terms[half]), add_up(terms[-half]))
  }
  terms <- lapply(blueprint$predictors, function(term) str2lang(term$code))
  rlang::new_formula(str2lang(blueprint$outcome$code), add_up(terms), baseenv())
}
