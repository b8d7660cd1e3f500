# What a model's errors on held-out rows say: each feature's importance, and prediction intervals.

# `held` describes held-out rows: their `weights` and `copies`, their squared errors in `squares`,
# their `errors` and `spreads`, and each feature's `importance`. `y` holds all outcomes. The result
# has:
#   error       the mean squared error
#   importance  for each feature, its part of the fall in that error from the baseline's
#   scores      in regression, quantiles of an error over the sum of its row's spread and `floor`
#   places      their probabilities
#   least       0 if no outcome is negative
# With unequal weights, scores go with a row's weight to the `weight_power`, and `weighted_scores`
# are the quantiles for a weight of 1.
new_assessment <- function(fit, held, y) {
  if (length(held$weights) == 0) {
    return(NULL)
  }
  pieces <- split_ratios(seq_along(held$importance), fit)
  importance <- rowsum(pmax(held$importance[pieces$entry], 0) * pieces$share, pieces$feature)
  floor <- if (is.factor(y)) 0 else 0.2 * stats::weighted.mean(held$spreads, held$weights)
  found <- list(
    error = stats::weighted.mean(held$squares, held$weights), importance = as.vector(importance),
    floor = floor, least = if (is.factor(y) || min(y) >= 0) 0 else -.Machine$double.xmax
  )
  if (is.factor(y)) {
    return(found)
  }
  scores <- if (floor > 0) held$errors / (held$spreads + floor) else held$errors
  found <- c(found, score_quantiles(scores, held$copies))
  if (!fit$frequency) {
    weights <- held$weights / held$copies
    found$weight_power <- weight_power(scores, weights)
    weighted <- score_quantiles(scores / weights^found$weight_power, held$copies)
    found$weighted_scores <- weighted$scores
  }
  found
}

# Precision weights make it -1/2, as in lm(). It is nearer 0 if the weights are a survey's, or if
# the spreads already follow them. This is a regression with a normal prior around -1/2.
weight_power <- function(scores, weights, prior_precision = 30) {
  sizes <- log(abs(scores) + 0.001 * mean(abs(scores)) + 1e-300)
  centred <- log(weights) - mean(log(weights))
  power <- (sum(centred * sizes) - prior_precision / 2) / (sum(centred^2) + prior_precision)
  min(max(power, -0.5), 0)
}

# The i-th of n scores has probability i / (n + 1) of exceeding a new one.
score_quantiles <- function(scores, copies) {
  ranks <- order(scores)
  reached <- (cumsum(copies[ranks]) + (1 - copies[ranks]) / 2) / (sum(copies) + 1)
  ends <- c(1, sum(copies)) / (sum(copies) + 1)
  places <- unique(seq(ends[1], ends[2], length.out = min(sum(copies), 400)))
  if (length(scores) > 1) {
    scores <- stats::approx(reached, scores[ranks], places, rule = 2, ties = "ordered")$y
  }
  list(scores = rep_len(scores, length(places)), places = places)
}

# Beyond the scores that were seen, the tails grow as normal ones do.
score_at <- function(assessment, probability) {
  places <- assessment$places
  within <- min(max(probability, places[1]), places[length(places)])
  score <- if (length(places) == 1) {
    assessment$scores
  } else {
    stats::approx(places, assessment$scores, within, ties = "ordered")$y
  }
  if (within == probability || within == 0.5) {
    return(score)
  }
  score * stats::qnorm(probability) / stats::qnorm(within)
}

prediction_interval <- function(fit, predicted, level, weights, run, call = caller_env()) {
  assessment <- aweml_assessment(fit, run, call)
  if (length(assessment$scores) == 0) {
    fail(c(
      "This fit has no errors on held-out rows, which an interval needs.",
      i = "Fit it to more rows, with {.code keep_data = TRUE}."
    ), "argument", call)
  }
  width <- predicted$sd + assessment$floor
  if (!is.null(weights)) {
    width <- width * (weights / fit$counting[["unit"]])^(assessment$weight_power %||% -0.5)
    assessment$scores <- assessment$weighted_scores %||% assessment$scores
  }
  lower <- predicted$numeric + width * min(score_at(assessment, (1 - level) / 2), 0)
  upper <- predicted$numeric + width * max(score_at(assessment, (1 + level) / 2), 0)
  least <- pmin(assessment$least, predicted$numeric)
  cbind(fit = predicted$numeric, lwr = pmax(lower, least), upr = upper)
}

# A fit that holds no assessment gets one from its kept rows, or NULL if it has too few.
aweml_assessment <- function(fit, run, call = caller_env()) {
  if (!is.null(fit$assessment) || NROW(fit$data) < 4) {
    return(fit$assessment)
  }
  fit <- with_thinned_rows(fit, 20000)
  training <- kept_training(fit, call)
  evidence <- training_evidence(training)
  if (fit$engine != "rulebook") {
    return(assess_by_folds(fit, training, evidence, run, call))
  }
  x <- read_aweml_features(fit, fit$data, arg = "data", call = call)
  rows <- counted_rows(fit, x, training$y, training$weights, call)
  assess_rulebook(fit, rows, row_observations(evidence), run, call)
}

assess_by_folds <- function(fit, training, evidence, run, call) {
  folds <- fold_weights(evidence, 4, list(training$y))
  observations <- row_observations(evidence)
  parts <- lapply(seq_len(ncol(folds)), function(k) {
    learnt <- aweml_training_part(training, evidence, evidence$weights - folds[, k])
    part <- suppressWarnings(
      train_aweml(learnt, fit$settings$method, fit$control, run, FALSE, call), "legible_warning"
    )
    rows <- evenly(which(folds[, k] > 0), 500)
    x <- select_aweml_features(part, take_rows(training$x, rows))
    weights <- folds[rows, k] / fit$counting[["unit"]]
    found <- held_errors(part, x, training$y[rows], weights, run, call)
    found$copies <- (observations * folds[, k] / evidence$weights)[rows]
    places <- match(fit$features, part$features, length(part$features) + 1)
    found$importance <- c(found$importance, 0)[places]
    found
  })
  held <- do.call(Map, c(c, parts))
  held$importance <- rowMeans(matrix(held$importance, ncol = ncol(folds)))
  new_assessment(fit, held, training$y)
}

evenly <- function(items, most) {
  if (length(items) > most) items[round(seq(1, length(items), length.out = most))] else items
}

# Each outcome minus its prediction, with a column for each class that the fit knows.
aweml_misses <- function(predicted, y) {
  if (is.null(predicted$prob)) {
    return(cbind(y - predicted$numeric))
  }
  (col(predicted$prob) == match(as.character(y), colnames(predicted$prob), 0L)) - predicted$prob
}

held_errors <- function(fit, x, y, weights, run, call) {
  predicted <- aweml_predictions(fit, x, run, call)
  misses <- aweml_misses(predicted, y)
  gains <- vapply(seq_len(ncol(misses)), function(k) {
    moved <- contribution_matrix(fit, x, k, run, call)
    colSums(weights * moved * (2 * misses[, k] + rowSums(moved))) / sum(weights)
  }, numeric(length(fit$features)))
  list(
    weights = weights, squares = rowSums(misses^2), errors = misses[, 1], spreads = predicted$sd,
    importance = rowSums(matrix(gains, ncol = ncol(misses)))
  )
}
