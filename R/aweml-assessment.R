# What a model's errors on held-out rows say: each feature's importance, and prediction intervals.

# The arguments describe held-out rows, but `y`, which holds all outcomes. The result has:
#   error       the mean squared error
#   importance  for each feature, the rise in that error when its contribution is taken away
#   scores      in regression, quantiles of an error over the sum of its row's spread and `floor`
#   places      their probabilities
#   least       0 if no outcome is negative
new_assessment <- function(fit, weights, squares, errors, spreads, importance, y) {
  if (length(weights) == 0) {
    return(NULL)
  }
  pieces <- split_ratios(seq_along(importance), fit)
  importance <- rowsum(pmax(importance[pieces$entry], 0) * pieces$share, pieces$feature)
  floor <- if (is.factor(y)) 0 else 0.2 * stats::weighted.mean(spreads, weights)
  found <- list(
    error = stats::weighted.mean(squares, weights), importance = as.vector(importance),
    floor = floor, least = if (is.factor(y) || min(y) >= 0) 0 else -.Machine$double.xmax
  )
  scores <- if (floor > 0) errors / (spreads + floor) else errors
  c(found, if (!is.factor(y)) score_quantiles(scores, weights))
}

# The i-th of n scores has probability i / (n + 1) of exceeding a new one.
score_quantiles <- function(scores, weights) {
  ranks <- order(scores)
  weights <- weights[ranks] / mean(weights)
  places <- (cumsum(weights) + (1 - weights) / 2) / (length(scores) + 1)
  kept <- unique(round(seq(1, length(scores), length.out = 400)))
  list(scores = scores[ranks][kept], places = places[kept])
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

prediction_interval <- function(fit, predicted, level, run, call = caller_env()) {
  assessment <- aweml_assessment(fit, run, call)
  if (length(assessment$scores) == 0) {
    fail(c(
      "This fit has no errors on held-out rows, which an interval needs.",
      i = "Fit it to more rows, with {.code keep_data = TRUE}."
    ), "argument", call)
  }
  width <- predicted$sd + assessment$floor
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
  weights <- rlang::quo(!!fit$weights)
  training <- read_training_again(fit$blueprint, fit$data, weights, TRUE, FALSE, call)
  if (fit$engine == "rulebook") {
    rows <- aweml_rows(select_aweml_features(fit, training$x), training$y, training$weights, call)
    return(assess_rulebook(fit, rows, run, call))
  }
  assess_by_folds(fit, training, run, call)
}

assess_by_folds <- function(fit, training, run, call, folds = 4) {
  fold <- integer(length(training$y))
  fold[order(training$y)] <- rep_len(seq_len(folds), length(fold))
  parts <- lapply(seq_len(folds), function(k) {
    learnt <- aweml_training_part(training, which(fold != k))
    part <- suppressWarnings(
      train_aweml(learnt, fit$settings$method, fit$control, run, FALSE, call), "legible_warning"
    )
    test <- aweml_training_part(training, evenly(which(fold == k), 500))
    found <- held_errors(part, select_aweml_features(part, test$x), test$y, test$weights, run, call)
    places <- match(fit$features, part$features, length(part$features) + 1)
    found$importance <- c(found$importance, 0)[places]
    found
  })
  joined <- function(name) unlist(lapply(parts, `[[`, name))
  new_assessment(
    fit, joined("weights"), joined("squares"), joined("errors"), joined("spreads"),
    rowMeans(matrix(joined("importance"), ncol = folds)), training$y
  )
}

evenly <- function(items, most) {
  if (length(items) > most) items[round(seq(1, length(items), length.out = most))] else items
}

aweml_training_part <- function(training, rows) {
  list(
    x = take_rows(training$x, rows), y = training$y[rows], blueprint = training$blueprint,
    weights = training$weights[rows] %||% rep(1, length(rows))
  )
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
  rises <- vapply(seq_len(ncol(misses)), function(k) {
    moved <- contribution_matrix(fit, x, k, run, call)
    colSums(weights * moved * (2 * misses[, k] + moved)) / sum(weights)
  }, numeric(length(fit$features)))
  list(
    weights = weights, squares = rowSums(misses^2), errors = misses[, 1], spreads = predicted$sd,
    importance = rowSums(matrix(rises, ncol = ncol(misses)))
  )
}
