# Measures of predictions, with intervals. A measure is a list of its `estimate`, each row's
# `influence` on it, and the `scale` on which its interval is symmetric. `cases` is from
# held_cases().

new_measure <- function(estimate, influence, scale = "identity") {
  list(estimate = estimate, influence = influence, scale = scale)
}

mean_measure <- function(values, weights, scale) {
  estimate <- stats::weighted.mean(values, weights)
  new_measure(estimate, values - estimate, scale)
}

# The first is the one that models are compared by.
measure_predictions <- function(predicted, cases, family) {
  weights <- cases$evidence$weights
  if (!is.null(cases$response)) {
    family_spec(family)$measures(as_likelihood_rows(cases, predicted[, 1]), family)
  } else if (is.null(colnames(cases$y))) {
    number_measures(cases$y[, 1], predicted[, 1], weights, family)
  } else {
    class_measures(cases$y, predicted, weights, cases$fold)
  }
}

number_measures <- function(y, predicted, weights, family) {
  squared <- mean_measure((y - predicted)^2, weights, "log")
  spread <- mean_measure((y - stats::weighted.mean(y, weights))^2, weights, "log")
  share <- squared$estimate / spread$estimate
  rmse <- sqrt(squared$estimate)
  measures <- list(
    rmse = new_measure(rmse, squared$influence / (2 * rmse), "log"),
    mae = mean_measure(abs(y - predicted), weights, "log"),
    rsq = new_measure(
      1 - share, (share * spread$influence - squared$influence) / spread$estimate, "complement"
    )
  )
  if (!is_quantile(family)) {
    measures$calibration_slope <- slope_measure(y, predicted, weights, stats::gaussian())
  }
  if (is.null(family) || is_least_squares(family)) {
    return(measures)
  }
  loss <- mean_measure(suppressWarnings(row_losses(family, y, predicted, weights)), weights, "log")
  # A family may report a function of the mean.
  reported <- function(mean) family_spec(family)$mean_loss(mean, y - predicted, weights)
  slope <- diff(reported(loss$estimate * c(1, 1 + 1e-6))) / (1e-6 * loss$estimate)
  loss <- new_measure(reported(loss$estimate), loss$influence * slope, "log")
  c(list(loss = loss), measures)
}

class_measures <- function(y, predicted, weights, fold) {
  bounded <- pmin(pmax(predicted, 1e-15), 1 - 1e-15)
  classes <- if (ncol(y) == 2) 2 else which(colSums(y) > 0)
  by_class <- function(f) {
    measures <- Filter(function(one) is.finite(one$estimate), lapply(classes, f))
    total <- function(name) Reduce(`+`, lapply(measures, `[[`, name), 0) / length(measures)
    new_measure(total("estimate"), total("influence"), c(measures, list(NULL))[[1]]$scale)
  }
  squares <- rowSums(predicted^2) - 2 * rowSums(y * predicted) + 1
  likeliest <- cbind(seq_len(nrow(y)), max.col(predicted, "first"))
  list(
    log_loss = mean_measure(-rowSums(y * log(bounded)), weights, "log"),
    auc = by_class(function(k) auc_measure(y[, k], predicted[, k], weights, fold)),
    brier = mean_measure(squares / if (ncol(y) == 2) 2 else 1, weights, "log"),
    accuracy = mean_measure(y[likeliest], weights, "share"),
    calibration_slope = slope_measure(
      y[, classes], stats::qlogis(bounded[, classes]), weights, stats::quasibinomial()
    )
  )
}

# DeLong's placements. Each fold has a model of its own, so rows are compared within their fold.
auc_measure <- function(y, score, weights, fold) {
  has_both <- function(rows) any(y[rows] > 0) && any(y[rows] < 1)
  folds <- Filter(has_both, split(seq_along(y), fold))
  if (length(folds) == 0) folds <- list(seq_along(y))
  beats <- beaten <- used <- numeric(length(y))
  for (rows in folds) {
    rank <- match(score[rows], sort(unique(score[rows])))
    share_below <- function(mass) {
      mass <- as.vector(rowsum(mass, rank))
      ((cumsum(mass) - mass / 2) / sum(mass))[rank]
    }
    beats[rows] <- share_below(weights[rows] * (1 - y[rows]))
    beaten[rows] <- 1 - share_below(weights[rows] * y[rows])
    used[rows] <- 1
  }
  auc <- stats::weighted.mean(beats, weights * y * used)
  part <- function(has, placements) has * (placements - auc) / stats::weighted.mean(has, weights)
  influence <- part(y * used, beats) + part((1 - y) * used, beaten)
  new_measure(auc, influence, "share")
}

# The slope of `y` on `x`. If they are matrices, each column has an intercept of its own.
slope_measure <- function(y, x, weights, family) {
  x <- as.matrix(x)
  design <- cbind(as.vector(x), diag(ncol(x))[as.vector(col(x)), , drop = FALSE])
  all <- rep(weights / mean(weights), ncol(x))
  model <- suppressWarnings(stats::glm.fit(design, as.vector(y), all, family = family))
  # Predictions that separate the classes have no finite slope.
  is_separated <- family$family != "gaussian" && model$deviance < 1e-6 * model$null.deviance
  if (model$rank < ncol(design) || is_separated || !model$converged) {
    return(new_measure(NA_real_, NA * weights))
  }
  inverse <- chol2inv(qr.R(model$qr))
  moves <- drop(design %*% inverse[, 1]) * (as.vector(y) - model$fitted.values)
  new_measure(model$coefficients[[1]], nrow(x) * rowSums(matrix(moves, nrow(x))))
}

count_units <- function(evidence) {
  if (is_divisible(evidence)) {
    sum(evidence$weights)
  } else {
    length(unique(evidence$unit %||% seq_along(evidence$weights)))
  }
}

# The estimate, and the ends of its interval.
measure_ends <- function(measure, evidence, level, folds = NULL) {
  estimate <- measure$estimate
  count <- evidence$observations <- count_units(evidence)
  if (count < 2 || !is.finite(estimate)) {
    return(c(estimate = replace(estimate, is.nan(estimate), NA), lower = NA, upper = NA))
  }
  error <- mean_standard_error(evidence, measure$influence)
  critical <- stats::qt((1 + level) / 2, count - 1)
  if (!is.null(folds)) critical <- critical * fold_widening
  reach <- c(-1, 1) * critical * error
  ends <- switch(measure$scale,
    identity = estimate + reach,
    log = if (estimate > 0) estimate * exp(reach / estimate) else c(0, 0),
    complement = if (estimate < 1) 1 - (1 - estimate) * exp(-reach / (1 - estimate)) else c(1, 1),
    share = share_ends(estimate, error, count, critical)
  )
  c(estimate = estimate, lower = ends[1], upper = ends[2])
}

# Folds share their training rows, and the fit itself has luck of its own, so the rows' scatter
# understates how far a cross-validated estimate lies from the truth. See inst/bench/assess.R.
fold_widening <- 1.3

# Wilson's interval, for the number of trials that would give this standard error.
share_ends <- function(share, error, count, critical) {
  trials <- if (error > 1e-9) share * (1 - share) / error^2 else count
  pull <- critical^2 / trials
  reach <- sqrt(pull * max(share * (1 - share), 0) + pull^2 / 4)
  ends <- (share + pull / 2 + c(-reach, reach)) / (1 + pull)
  pmin(pmax(ends, c(0, share)), c(share, 1))
}

metric_table <- function(measures, cases, level, folds) {
  weights <- cases$evidence$weights
  own <- measures$fit
  if (!is.null(cases$inside) && !anyNA(cases$inside)) {
    own <- c(own, lapply(as.data.frame(cases$inside), mean_measure, weights, "share"))
  }
  ends <- vapply(own, measure_ends, numeric(3), cases$evidence, level, folds)
  estimates <- function(model) {
    vapply(names(own), function(name) measures[[model]][[name]]$estimate %||% NA_real_, 0)
  }
  table <- data.frame(
    metric = names(own), t(ends), linear = estimates("linear"), constant = estimates("constant"),
    row.names = NULL
  )
  table$constant[table$metric == "calibration_slope"] <- NA
  table
}

# How much lower the fit's first measure is than that of the better simple model, on the same rows.
gain_over_simple <- function(measures, cases, level, folds) {
  first <- lapply(measures, `[[`, 1)
  best <- names(which.min(vapply(first[-1], `[[`, 0, "estimate")))
  if (length(best) == 1) {
    gain <- new_measure(
      first[[best]]$estimate - first$fit$estimate, first[[best]]$influence - first$fit$influence
    )
    c(list(model = best), measure_ends(gain, cases$evidence, level, folds))
  }
}

prediction_bins <- function(predicted, weights, n_bins) {
  rank <- match(predicted, sort(unique(predicted)))
  mass <- as.vector(rowsum(weights, rank))
  ceiling(n_bins * (cumsum(mass) - mass / 2) / sum(mass))[rank]
}

# Up to 10 bins of rows with like predictions, for the outcome or each class.
calibration_table <- function(cases, family, level) {
  classes <- colnames(cases$y)
  n_bins <- min(10, max(2, cases$n_rows %/% 15))
  if (!is.null(cases$horizon)) {
    return(risk_calibration(cases, n_bins, level))
  }
  # A censored value stands at its expectation.
  if (!is.null(cases$response)) {
    rows <- with_predictor(as_likelihood_rows(cases), cases$predicted$fit[, 1], family)
    cases$y[, 1] <- rows$eta + family_spec(family)$residuals$response(rows)
  }
  scale <- if (is.null(classes) && !is_quantile(family)) "identity" else "share"
  tables <- lapply(if (ncol(cases$y) == 2) 2 else seq_len(ncol(cases$y)), function(k) {
    predicted <- cases$predicted$fit[, k]
    observed <- if (is_quantile(family)) cases$y[, k] <= predicted else cases$y[, k]
    bin <- prediction_bins(predicted, cases$evidence$weights, n_bins)
    bins <- vapply(split(seq_along(bin), bin), function(rows) {
      evidence <- cases$evidence
      evidence[c("weights", "unit")] <- lapply(evidence[c("weights", "unit")], `[`, rows)
      c(
        stats::weighted.mean(predicted[rows], evidence$weights),
        measure_ends(mean_measure(observed[rows], evidence$weights, scale), evidence, level)
      )
    }, c(predicted = 0, observed = 0, lower = 0, upper = 0))
    data.frame(c(if (!is.null(classes)) list(class = classes[k]), as.data.frame(t(bins))))
  })
  do.call(rbind, tables)
}
