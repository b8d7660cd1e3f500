# Predicting rows that a fit has not seen. Rows are a list of:
#   data, offset, trials   as read_training() gives them
#   x                      the predictors that the data has
#   y                      numbers, or a factor; for successes and failures, the share of successes
#   response, horizon      for a censored outcome: see input-censored.R and risk_horizon()
#   frequency, evidence    see row_evidence()
#   are_shares             whether `y` is a share of `trials`
#   weighed_trials         the trials again, if they were given as weights

# NULL if the fit did not keep them.
kept_rows <- function(fit, call) {
  if (is.null(fit[["data"]])) {
    return(NULL)
  }
  without_input_notes(assessed_rows(fit, kept_source(fit), "data", call))
}

kept_source <- function(fit) {
  stored <- if (inherits(fit, "nsgp")) fit$split else fit
  weights <- if (!is.null(stored[["weights"]])) as_weights(stored$weights, stored[["frequency"]])
  list(data = fit$data, weights = weights, clusters = stored[["cluster"]])
}

# The column that named the fit's clusters, if new rows have more than one.
cluster_column <- function(fit, newdata) {
  name <- (if (inherits(fit, "nsgp")) fit$split else fit)[["cluster_name"]]
  if (!is.null(name) && length(unique(newdata[[name]])) > 1) name
}

# `source` has the `data`, and any `weights` and `clusters`.
assessed_rows <- function(fit, source, arg, call) {
  blueprint <- fit$blueprint
  weights <- check_weights(source$weights, nrow(source$data), call)
  y <- read_outcome(blueprint$outcome, source$data, arg = arg, call = call)
  used <- which(!is.na(y) & (weights %||% 1) > 0)
  if (length(used) == 0) fail_without_usable_rows(call, arg)
  data <- take_rows(source$data, used)
  terms <- Filter(function(term) all(term$columns %in% names(data)), blueprint$predictors)
  rows <- list(
    data = data, x = read_predictors(terms, data, "add", arg, call), y = y[used],
    offset = read_offset(blueprint, data, arg, call), frequency = are_frequencies(source$weights),
    trials = read_trials(blueprint$outcome, data, arg = arg, call = call),
    response = read_response(blueprint, data, arg, call), n_without_outcome = sum(is.na(y))
  )
  if (isTRUE(blueprint$outcome$is_time)) rows$horizon <- risk_horizon(rows$response)
  cluster <- read_clusters(source, used, call)
  if (inherits(fit, "nsgp")) {
    return(with_formula_evidence(rows, fit$family, weights[used], cluster))
  }
  c(rows, list(evidence = row_evidence(rows$x, rows$y, weights[used], rows$frequency, cluster)))
}

# Under a formula's family, weights can be the trials of shares, and 0 and 1 can be classes.
with_formula_evidence <- function(rows, family, weights, cluster) {
  split <- list(
    weights = weights, frequency = rows$frequency, counted = has_unit_dispersion(family),
    cluster = cluster
  )
  numbers <- if (is.factor(rows$y)) as.double(rows$y) - 1 else rows$y
  part <- whole_part(split, replace(rows, "y", list(numbers)))
  if (is.null(rows$trials)) rows$weighed_trials <- part$trials
  rows[c("trials", "evidence")] <- part[c("trials", "evidence")]
  rows$are_shares <- takes_classes(family) && !is.null(part$trials)
  is_coded <- takes_classes(family) && !rows$are_shares && is.numeric(rows$y) && is_whole(numbers)
  if (is_coded) rows$y <- factor(rows$y, 0:1)
  rows
}

# The rows that have some of these `weights`, with their `positions` among all.
rows_with_weights <- function(rows, weights) {
  kept <- which(weights > 0)
  part <- lapply(rows[c("y", "offset", "trials", "weighed_trials")], `[`, kept)
  c(part, list(
    data = take_rows(rows$data, kept), x = take_rows(rows$x, kept), frequency = rows$frequency,
    evidence = evidence_part(rows$evidence, weights), positions = kept,
    are_shares = rows$are_shares, response = pick_response(rows$response, kept),
    horizon = rows$horizon
  ))
}

cross_validate <- function(fit, rows, folds, threads, call = caller_env()) {
  rows$evidence <- with_stretches(rows, fit, folds)
  held <- fold_weights(rows$evidence, folds, list(rows$y, stats::runif(length(rows$y))))
  if (ncol(held) < 2) fail("This fit has too few rows to hold any out.", "argument", call)
  seeds <- sample.int(.Machine$integer.max, ncol(held))
  report <- progress_reporter(paste(ncol(held), "folds"))
  pool <- open_pool(list(fit = fit, rows = rows, threads = threads))
  on.exit(close_pool(pool))
  task <- function(k) list(held = held[, k], seed = seeds[k])
  parts <- run_tasks(pool, "assess_fold", task, ncol(held), report)
  for (failure in lapply(parts, `[[`, "failure")) {
    if (!is.null(failure)) {
      fail("The fit cannot be repeated without one of its folds.", call = call, parent = failure)
    }
  }
  if (!is.null(pool$stopped)) fail("Interrupted before the last fold.", "interrupted", call)
  list(rows = rows, parts = parts, folds = ncol(held))
}

# A row of a series is easy to predict from its neighbours, so whole stretches are held out.
with_stretches <- function(rows, fit, folds) {
  if (inherits(fit, "nsgp") && !is.null(fit[["evidence"]]$correlation)) {
    order <- part_series(fit, c(rows, list(rows = seq_along(rows$y))))$order
    if (!is.null(order)) rows$evidence$unit <- ceiling(2 * folds * order(order) / length(order))
  }
  rows$evidence
}

# What a worker does.
assess_fold <- function(job, task, progress) {
  rlang::local_options(legible.progress = FALSE)
  training <- rows_with_weights(job$rows, job$rows$evidence$weights - task$held)
  tryCatch(
    without_input_notes(with_private_seed(task$seed, {
      fit <- fit_again(job$fit, training, job$threads)
      held <- predict_held_out(fit, training, rows_with_weights(job$rows, task$held), job$threads)
      c(held, ending = fit[["ending"]] %||% "finished")
    })),
    legible_error = function(cause) list(ending = "error", failure = cause)
  )
}

fit_again <- function(fit, rows, threads) {
  weights <- rows$weighed_trials %||% rows$evidence$weights
  weights <- if (rows$frequency || any(weights != 1)) as_weights(weights, rows$frequency)
  more <- list(threads = threads)
  more$cluster <- rows$evidence$cluster
  more$start <- fit[["rivals"]]$written
  again <- if (inherits(fit, "aweml")) refit else update
  rlang::inject(again(fit, data = rows$data, weights = !!weights, !!!more))
}

# What the fit and the simple models predict for `new` rows, each as a matrix with a column for each
# class or one for a number. `inside` tells whether each prediction interval holds the outcome.
predict_held_out <- function(fit, training, new, threads) {
  classes <- colnames(outcome_matrix(new))
  predicted <- if (inherits(fit, "aweml")) {
    predict(fit, new$data, if (!is.null(classes)) "prob", threads = threads)
  } else if (!is.null(new$horizon)) {
    predict_risks(fit, new)
  } else {
    predict(fit, new$data, type = if (is.null(classes)) "response" else "prob")
  }
  if (isTRUE(new$are_shares)) colnames(predicted) <- classes
  simple <- if (!is.null(training)) simple_predictions(training, new, fit[["family"]])
  list(
    predicted = lapply(c(list(fit = predicted), simple$predicted), with_classes, classes),
    linear = simple$name, positions = new$positions %||% seq_along(new$y),
    weights = new$evidence$weights,
    inside = if (is.null(classes %||% new$response)) inside_intervals(fit, new)
  )
}

# A column for each class with the row's share of it, or one unnamed column of numbers.
outcome_matrix <- function(rows) {
  if (is.factor(rows$y)) {
    shares <- outer(as.integer(rows$y), seq_len(nlevels(rows$y)), `==`) + 0
    structure(shares, dimnames = list(NULL, levels(rows$y)))
  } else if (isTRUE(rows$are_shares)) {
    cbind(failure = 1 - rows$y, success = rows$y)
  } else {
    matrix(rows$y)
  }
}

# A class that a model has not met has no probability.
with_classes <- function(predicted, classes) {
  if (is.null(classes)) {
    return(unname(as.matrix(predicted)))
  }
  columns <- match(classes, colnames(predicted), ncol(predicted) + 1)
  unname(cbind(predicted, 0)[, columns, drop = FALSE])
}

coverage_levels <- c(coverage_50 = 0.5, coverage_80 = 0.8, coverage_95 = 0.95)

# NULL for a fit that gives no intervals.
inside_intervals <- function(fit, rows) {
  more <- list(interval = "prediction")
  # Weights narrow a row's interval only if the fit read its own as precisions.
  is_weighted <- inherits(fit, "nsgp") && !is.null(fit$split[["weights_code"]])
  if (is_weighted && is.null(fit[["evidence"]]$effective)) {
    is_relative <- rows$evidence$kind == "relative"
    more$weights <- rows$weighed_trials %||% if (is_relative) rows$evidence$weights
  }
  inside <- function(level) {
    ends <- without_input_notes(rlang::inject(predict(fit, rows$data, level = level, !!!more)))
    rows$y >= ends[, "lwr"] & rows$y <= ends[, "upr"]
  }
  tryCatch(
    do.call(cbind, lapply(coverage_levels, inside)),
    legible_error_argument = function(cause) NULL
  )
}

# All parts' rows that have a prediction: the matrices `y`, `inside` and those `predicted`, each
# row's `fold`, and their `evidence`, whose weights include the trials.
held_cases <- function(rows, parts, call) {
  field <- function(name) lapply(parts, `[[`, name)
  models <- Reduce(intersect, lapply(field("predicted"), names))
  predicted <- lapply(stats::setNames(nm = models), function(model) {
    do.call(rbind, lapply(field("predicted"), `[[`, model))
  })
  known <- which(!is.na(predicted$fit[, 1]))
  if (length(known) == 0) fail_without_usable_rows(call, "newdata")
  positions <- unlist(field("positions"))[known]
  evidence <- rows$evidence
  evidence[c("unit", "cluster")] <- lapply(evidence[c("unit", "cluster")], `[`, positions)
  evidence$weights <- unlist(field("weights"))[known] * (rows$trials[positions] %||% 1)
  # The trials of one row need not be independent.
  if (!is.null(rows$trials)) evidence$kind <- "sample"
  # A row of a table of counts is that many rows.
  counts <- if (is_divisible(rows$evidence)) rows$evidence$weights else rep(1, length(rows$y))
  n_rows <- sum(counts[unique(positions)])
  list(
    y = outcome_matrix(rows)[positions, , drop = FALSE], evidence = evidence,
    response = pick_response(rows$response, positions), horizon = rows$horizon,
    frequency = rows$frequency,
    predicted = lapply(predicted, function(values) values[known, , drop = FALSE]),
    inside = if (all(lengths(field("inside")) > 0)) {
      do.call(rbind, field("inside"))[known, , drop = FALSE]
    },
    fold = rep(seq_along(parts), lengths(field("positions")))[known], n_rows = n_rows,
    n_left_out = sum(counts) + rows$n_without_outcome - n_rows
  )
}
