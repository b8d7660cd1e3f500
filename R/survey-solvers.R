# The elastic net on z-scores, and the grid search that tunes it. A `problem` is a list of the
# feature matrix `x`, the labels `y` and their `weights`.

phi_penalties <- c(1, 0.75, 0.5, 0.25, 0.01)
phi_l1_ratios <- c(0.01, 0.25, 0.5, 0.75, 1)
phi_tuning_folds <- 5

glmnet_path <- function(problem, l1_ratio) {
  # glmnet refuses a problem in which nothing varies, as a fold of a small survey can be.
  first_row <- rep(problem$x[1, ], each = nrow(problem$x))
  if (all(problem$x == first_row) || all(problem$y == 0)) {
    return(matrix(0, ncol(problem$x), length(phi_penalties)))
  }
  # glmnet scales the outcome to a weighted mean square of 1, which would change the balance of the
  # two penalties. So it is given the equivalent problem on that scale.
  spread <- sqrt(stats::weighted.mean(problem$y^2, problem$weights))
  strength <- l1_ratio / spread + 1 - l1_ratio
  fit <- glmnet::glmnet(
    problem$x, problem$y / spread,
    weights = problem$weights, alpha = min(l1_ratio / spread / strength, 1),
    lambda = phi_penalties * strength, upper.limits = 0, intercept = FALSE, standardize = FALSE
  )
  spread * as.matrix(fit$beta)
}

sgd_path <- function(problem, l1_ratio) {
  survey_sgd_path(problem$x, problem$y, problem$weights, phi_penalties, l1_ratio, draw_seed())
}

# Each solver returns one column of coefficients for each of `phi_penalties`.
phi_solvers <- list(glmnet = glmnet_path, sgd = sgd_path)

# Adds the `centre` and `spread` of the label and then of each feature, to undo the scaling.
scaled_phi_problem <- function(samples) {
  values <- cbind(phi = round_label(samples$phi), as.matrix(samples[survey_features]))
  centre <- apply(values, 2, mean)
  spread <- sqrt(colMeans(sweep(values, 2, centre)^2))
  spread[spread == 0] <- 1
  scaled <- scale(values, centre, spread)
  list(
    x = scaled[, -1, drop = FALSE], y = scaled[, 1], weights = samples$weight,
    centre = centre, spread = spread
  )
}

phi_problem_rows <- function(problem, rows) {
  list(x = problem$x[rows, , drop = FALSE], y = problem$y[rows], weights = problem$weights[rows])
}

# From slopes on z-scores to an intercept and slopes in points of phi.
unscale_phi_slopes <- function(slopes, problem) {
  slopes <- slopes * problem$spread[[1]] / problem$spread[-1]
  intercept <- problem$centre[[1]] - sum(slopes * problem$centre[-1])
  stats::setNames(100 * c(intercept, slopes), names(published_phi))
}

tune_elastic_net <- function(problem, solver) {
  solve_path <- phi_solvers[[solver]]
  # Gradient steps grow with the weights, and would diverge if those were, say, counts of answers.
  problem$weights <- problem$weights / max(1, problem$weights)
  fold <- tuning_folds(problem$x)
  errors <- 0
  for (held_out in split(seq_along(fold), fold)) {
    training <- phi_problem_rows(problem, -held_out)
    test <- phi_problem_rows(problem, held_out)
    errors <- errors + vapply(phi_l1_ratios, function(l1_ratio) {
      colMeans((test$y - test$x %*% solve_path(training, l1_ratio))^2)
    }, phi_penalties)
  }
  best <- arrayInd(which.min(errors), dim(errors))
  l1_ratio <- phi_l1_ratios[best[2]]
  list(
    slopes = solve_path(problem, l1_ratio)[, best[1]],
    penalty = phi_penalties[best[1]], l1_ratio = l1_ratio
  )
}

# Runs of neighbouring samples in order of size, as in the published analysis. Sorting here makes
# the folds independent of the order in which the samples arrive.
tuning_folds <- function(x) {
  fold <- integer(nrow(x))
  fold[feature_order(as.data.frame(x))] <- sort(rep_len(seq_len(phi_tuning_folds), nrow(x)))
  fold
}
