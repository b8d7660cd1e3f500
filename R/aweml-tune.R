#' Tune an AWE-ML model by cross-validation
#'
#' Compares settings by their squared error on held-out rows (the Brier score, for a classifier),
#' and fits the best to all rows. Settings that differ only in their weights, such as `kappa` and
#' `gamma`, share their graph and counts. Folds are random and balanced on the outcome, so use
#' [set.seed()] to repeat a result. Copies of a row, and the rows of a cluster, share a fold.
#'
#' The default search varies `depth`, `min_rows` and `feature_share`. For the slides' graph (see
#' [aweml_control()]) it covers their five hyperparameters and the prior's scale: it starts from
#' `control` and changes one of `nbins`, `depth`, `full_depth` and `features_per_node` at a time.
#' Each such graph is tried with three values of `kappa` and three of `gamma`. The literal method
#' has no `gamma`, and the heuristic one varies `trust_rows` and `noise_rows` instead.
#'
#' @inheritParams aweml
#' @param control Settings from [aweml_control()], for all that `grid` does not vary.
#' @param grid The settings to try in place of the default search: a data frame with a row for
#'   each, or a named list whose combinations are all tried. Names are those of [aweml_control()].
#' @param folds The number of folds.
#'
#' @return The best fit, of class `aweml`. Its `$control` holds the winning settings. Its `$tuning`
#'   is a data frame of all that were tried, best first, with their mean squared `error` and
#'   `accuracy` or `r_squared`. These are `NA` where a graph would pass the memory limit.
#' @examples
#' set.seed(1)
#' fit <- tune_aweml(Species ~ ., iris, grid = list(depth = c(1, 3), min_rows = c(5, 20)))
#' fit$tuning
#' predict(fit, iris[c(1, 51, 101), ])
#' @export
tune_aweml <- function(x = NULL, y = NULL,
                       method = c("bayes", "heuristic", "literal", "rulebook"),
                       control = aweml_control(), grid = NULL, folds = 4, weights = NULL,
                       threads = NULL, keep_data = TRUE, formula = NULL, data = NULL,
                       cluster = NULL, increasing = NULL, decreasing = NULL) {
  method <- check_choice(method, aweml_methods)
  control <- check_aweml_control(control)
  keep_data <- check_flag(keep_data)
  run <- aweml_run(threads, "Tuning")
  training <- read_training(
    x, y, formula, data, rlang::enquo(weights),
    classes = TRUE, drop_incomplete = FALSE, keep_data = keep_data, cluster = cluster
  )
  training <- with_cluster_labels(training, cluster, list(x, y, formula, data))
  training$directions <- read_directions(increasing, decreasing, training)
  training$evidence <- training_evidence(training)
  if (nrow(training$x) < 2) fail("Tuning needs at least 2 rows.")
  folds <- check_count(folds, min = 2, max = nrow(training$x))
  grid <- as_tuning_grid(grid %||% default_tuning_grid(training, method, control))
  controls <- grid_controls(grid, control)
  changed <- unique(unlist(lapply(controls, changed_settings)))
  warn_of_ignored_settings(changed, method, is.factor(training$y))
  warn_of_outlier(training)
  folds <- fold_weights(training$evidence, folds, list(training$y, stats::runif(nrow(training$x))))
  if (ncol(folds) < 2) fail("Tuning needs at least 2 rows that are not copies.")
  scores <- cross_validate_aweml(training, method, controls, folds, run)
  ranks <- order(scores$error)
  run["progress"] <- list(NULL)
  fit <- train_aweml(training, method, controls[[ranks[1]]], run, keep_data)
  fit$tuning <- new_table(lapply(c(grid, scores), `[`, ranks), length(ranks))
  fit
}

# Changing these needs no new graph.
weighting_settings <- c(
  "kappa", "gamma", "surprise", "multiclass", "imbalance", "max_rules", "trust_rows",
  "count_exponent", "noise_rows", "usefulness", "gentle"
)

default_tuning_grid <- function(training, method, control, call = caller_env()) {
  start <- resolve_aweml_settings(control, method, is.factor(training$y), call)
  if (choose_engine(method, control) != "graph") {
    return(pool_tuning_grid(start))
  }
  has_numbers <- any(vapply(training$x, is.double, NA))
  changes <- list(
    nbins = if (has_numbers) pmin(pmax(2, round(start$nbins * c(0.6, 1.6))), 1000),
    depth = pmin(pmax(1, start$depth + c(-1, 1)), 12),
    full_depth = min(start$full_depth + 1, 12),
    features_per_node = pmax(1, start$features_per_node + c(-1, 1))
  )
  shapes <- as.data.frame(start[names(changes)])
  for (name in names(changes)) {
    for (value in changes[[name]]) shapes <- rbind(shapes, replace(shapes[1, ], name, value))
  }
  weightings <- switch(method,
    bayes = list(kappa = start$kappa * c(1, 0.2, 4), gamma = start$gamma * c(1, 0.25, 5)),
    literal = list(kappa = start$kappa * c(1, 10, 100)),
    heuristic = lapply(start[c("trust_rows", "noise_rows")], `*`, c(1, 0.5, 2))
  )
  merge(unique(shapes), expand.grid(weightings), by = NULL)
}

pool_tuning_grid <- function(start) {
  grid <- list(
    depth = unique(c(start$depth, ceiling(start$depth / 2))), min_rows = start$min_rows * c(1, 4),
    feature_share = unique(pmin(start$feature_share * c(1, 0.5, 2), 1))
  )
  grid[lengths(grid) > 0]
}

as_tuning_grid <- function(grid, call = caller_env()) {
  if (!is.list(grid) || length(grid) == 0 || any(lengths(grid) == 0)) {
    fail_argument(grid, "a data frame or a named list of values", "grid", call)
  }
  unknown <- setdiff(rlang::names2(grid), names(formals(aweml_control)))
  if (length(unknown) > 0) {
    fail("{.arg grid} names {.val {unknown}}, which {.fn aweml_control} lacks.", "argument", call)
  }
  if (!is.data.frame(grid)) grid <- expand.grid(grid, KEEP.OUT.ATTRS = FALSE)
  new_table(lapply(grid, as.vector), nrow(grid))
}

grid_controls <- function(grid, control, call = caller_env()) {
  lapply(seq_len(nrow(grid)), function(i) {
    control[names(grid)] <- lapply(grid, `[[`, i)
    check_aweml_control(control, call)
  })
}

# The mean squared error of each control, and its accuracy or R squared.
cross_validate_aweml <- function(training, method, controls, folds, run, call = caller_env()) {
  shapes <- vapply(controls, function(one) {
    shared <- if (method != "rulebook") weighting_settings
    deparse1(c(one[!names(one) %in% shared], choose_engine(method, one)))
  }, "")
  groups <- split(seq_along(controls), match(shapes, shapes))
  tasks <- expand.grid(fold = seq_len(ncol(folds)), group = seq_along(groups))
  sums <- matrix(0, 2, length(controls))
  for (task in seq_len(nrow(tasks))) {
    group <- groups[[tasks$group[task]]]
    if (anyNA(sums[, group])) next
    if (!is.null(run$progress)) run$progress((task - 1) / nrow(tasks))
    held_out <- folds[, tasks$fold[task]]
    sums[, group] <- sums[, group] + tryCatch(
      score_on_fold(training, method, controls[group], held_out, run$threads, call),
      legible_error_too_large = function(cause) NA
    )
  }
  weights <- training$evidence$weights
  error <- sums[1, ] / sum(weights)
  if (is.factor(training$y)) {
    return(list(error = error, accuracy = sums[2, ] / sum(weights)))
  }
  spread <- stats::cov.wt(cbind(training$y), weights, method = "ML")$cov[[1]]
  list(error = error, r_squared = 1 - error / spread)
}

# For controls that share a graph: the summed squared error and hits on the held-out rows.
score_on_fold <- function(training, method, controls, held_out, threads, call) {
  run <- list(threads = threads, progress = NULL)
  evidence <- training$evidence
  learnt <- aweml_training_part(training, evidence, evidence$weights - held_out)
  test <- aweml_training_part(training, evidence, held_out)
  fit <- train_aweml(learnt, method, controls[[1]], run, keep_data = FALSE, call)
  features <- select_aweml_features(fit, with_declared_levels(test)$x)
  vapply(controls, function(control) {
    resolved <- resolve_aweml_settings(control, method, is.factor(test$y), call)
    changing <- intersect(weighting_settings, names(resolved))
    fit$settings[changing] <- resolved[changing]
    predicted <- aweml_predictions(fit, features, run, call)
    if (is.null(predicted$class)) {
      return(c(sum(test$weights * (predicted$numeric - test$y)^2), 0))
    }
    misses <- aweml_misses(predicted, test$y)
    c(sum(test$weights * misses^2), sum(test$weights[predicted$class == test$y]))
  }, c(0, 0))
}
