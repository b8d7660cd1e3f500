# The simple model that a formula's error is shown beside: the best of a linear model, a log-linear
# one and the lasso, by the fit's own loss.

# Beyond these the models would take longer to fit than they are worth.
most_baseline_variables <- 300
most_baseline_work <- 2e8
# The lasso is tried if there are fewer rows than this for each variable.
rows_without_lasso <- 100

# Its `name`, and its `loss` on the validation rows or else on each row left out in turn. NULL if
# none can be fitted.
linear_baseline <- function(setup, rows) {
  if (has_own_likelihood(setup$family)) {
    return(likelihood_baseline(setup, rows))
  }
  losses <- baseline_losses(setup, rows)
  # A plainer model wins a tie.
  best <- which(losses <= 1.005 * min(losses, Inf, na.rm = TRUE))[1]
  if (!is.na(best)) list(name = names(losses)[best], loss = losses[[best]])
}

baseline_losses <- function(setup, rows) {
  if (!is.null(setup$group)) {
    setup$variables <- search_variables(setup$blueprint$predictors, rows$training$x)
  }
  count <- nrow(setup$variables) + 1
  if (count > most_baseline_variables || length(rows$training$rows) < 3) {
    return(NULL)
  }
  most_rows <- min(2e4, most_baseline_work / count^2)
  training <- design_of(rows$training, setup, most_rows)
  unseen <- if (length(rows$validation$rows) > 0) design_of(rows$validation, setup, most_rows)
  links <- baseline_links(setup$family, training)
  score <- function(model, link, unseen = NULL) {
    if (is.null(model)) NA_real_ else baseline_loss(model, link, training, unseen, setup$family)
  }
  models <- lapply(links, fit_linear, design = training)
  losses <- unlist(Map(score, models, links))
  if (count > 2 && (anyNA(losses[1]) || nrow(training$x) < rows_without_lasso * count)) {
    links["the lasso"] <- links[c(which.min(losses), length(links))[1]]
    link <- links[["the lasso"]]
    models["the lasso"] <- list(best_lasso(training, link, function(model) score(model, link)))
    losses["the lasso"] <- score(models[["the lasso"]], link)
  }
  if (is.null(unseen)) losses else unlist(Map(score, models, links, list(unseen)))
}

# The families of glm() that minimise the fit's loss, named for the print. One with a `loss` stands
# for a family that glm() lacks.
baseline_links <- function(family, design) {
  spec <- family_spec(family)
  is_positive <- all(design$y > 0)
  if (spec$keeps_sign && is_positive) {
    return(list("glm()" = stats::Gamma("identity"), "a log-linear glm()" = stats::Gamma("log")))
  }
  if (!is_additive(family) && !is.null(spec$glm)) {
    return(list("glm()" = spec$glm))
  }
  if (!has_deviance(family)) {
    return(list("a linear model with that loss" = c(stats::gaussian(), list(loss = family))))
  }
  has_log <- is_positive && all(design$offset == 0) && design$has_intercept
  links <- list("lm()" = stats::gaussian(), "a log-linear glm()" = stats::gaussian("log"))
  links[c(TRUE, has_log)]
}

design_of <- function(part, setup, most_rows) {
  is_kept <- seq_along(part$rows) %in% evenly_spaced(seq_along(part$rows), most_rows)
  part <- reweigh_part(part, part$evidence$weights * is_kept)
  rows <- part$rows
  columns <- Map(function(values, level) {
    values <- unclass(values[rows])
    if (level == 0) as.double(values) else as.double(values == level)
  }, variable_columns(part, setup), setup$variables$level)
  if (setup$blueprint$intercept) columns <- c(list(rep(1, length(rows))), columns)
  list(
    x = matrix(as.double(unlist(columns)), length(rows)), y = part$y[rows],
    weights = part$weights, evidence = part$evidence, has_intercept = setup$blueprint$intercept,
    offset = part$offset[rows] %||% double(length(rows)), part = part
  )
}

# The least-squares problem that stands in for a family's loss at the linear predictor `eta`.
working_problem <- function(design, link, eta) {
  predicted <- link$linkinv(eta)
  slopes <- link$mu.eta(eta)
  residuals <- if (is.null(link$loss)) {
    design$y - predicted
  } else {
    rows <- c(design[c("y", "weights")], list(predicted = predicted))
    family_spec(link$loss)$newton(rows, ncol(design$x))$residuals
  }
  list(
    eta = eta, residuals = residuals / slopes,
    roots = sqrt(design$weights / link$variance(predicted)) * abs(slopes)
  )
}

# A model is its working problem, its `coefficients`, and the `qr` of its weighted columns.
# This one is NULL where glm() fails, or separates the outcomes and so has no honest error.
fit_linear <- function(design, link) {
  model <- tryCatch(suppressWarnings(fit_by_stats(design, link)), error = function(cause) NULL)
  n <- length(design$y)
  if (NROW(model$qr$qr) != n || model$rank >= n) {
    return(NULL)
  }
  eta <- model$linear.predictors %||% model$fitted.values
  if (link$family == "binomial" && mean(abs(eta) > 12) >= 0.5) {
    return(NULL)
  }
  if (!is.null(link$loss)) eta <- minimise_loss(design, link, model$qr, eta)
  problem <- working_problem(design, link, eta)
  coefficients <- if (is.null(link$loss)) {
    model$coefficients
  } else {
    qr.coef(model$qr, problem$roots * (eta - design$offset))
  }
  c(problem, list(coefficients = replace(coefficients, is.na(coefficients), 0), qr = model$qr))
}

# Newton's steps from the least-squares fit `eta`, whose `qr` serves for all of them.
minimise_loss <- function(design, link, qr, eta) {
  loss_at <- function(eta) mean_loss(link$loss, design$y, eta, design$weights)
  loss <- loss_at(eta)
  for (iteration in 1:30) {
    problem <- working_problem(design, link, eta)
    if (!all(is.finite(problem$residuals))) break
    step <- qr.fitted(qr, problem$roots * problem$residuals) / problem$roots
    for (share in 2^-(0:8)) {
      trial <- loss_at(eta + share * step)
      if (trial < loss) break
    }
    if (trial < loss) eta <- eta + share * step
    if (trial >= (1 - 1e-4) * loss) break
    loss <- trial
  }
  eta
}

is_lm <- function(link) link$family == "gaussian" && link$link == "identity"

fit_by_stats <- function(design, link) {
  if (is_lm(link)) {
    return(stats::lm.wfit(design$x, design$y, design$weights, offset = design$offset))
  }
  # Under the identity link, the usual first step often leaves the family's range.
  start <- if (design$has_intercept && link$link == "identity") {
    c(stats::weighted.mean(design$y, design$weights), double(ncol(design$x) - 1))
  }
  stats::glm.fit(design$x, design$y, design$weights, start,
    offset = design$offset, family = link, control = list(epsilon = 1e-6, maxit = 15)
  )
}

# The model with the least `score` along the path of the lasso on standardised columns. The path
# ends when that has risen twice in a row.
best_lasso <- function(design, link, score) {
  shares <- design$weights / sum(design$weights)
  is_penalised <- seq_len(ncol(design$x)) > design$has_intercept
  centres <- drop(shares %*% design$x) * is_penalised * design$has_intercept
  x <- sweep(design$x, 2, centres)
  scales <- sqrt(drop(shares %*% x^2))
  scales[scales == 0] <- 1
  design$x <- sweep(x, 2, scales, "/")
  start <- link$linkfun(sum(shares * design$y)) - sum(shares * design$offset)
  if (!is.null(link$loss)) {
    start <- stats::quantile(design$y - design$offset, link$loss$quantile, names = FALSE)
  }
  model <- lasso_at(ifelse(is_penalised, 0, start), design, link)
  gram <- crossprod(design$x * model$roots)
  best <- NULL
  losses <- double()
  for (penalty in max(abs(model$slopes)) * 0.55^(1:12)) {
    model <- improved_lasso(model, gram, penalty * is_penalised, design, link)
    if (!all(is.finite(model$slopes), sum(model$beta != 0) <= 0.8 * nrow(x))) break
    if (!is_lm(link)) gram <- crossprod(design$x * model$roots)
    unscaled <- model$beta / scales
    model$coefficients <- unscaled - sum(unscaled * centres) * !is_penalised
    model$qr <- qr(design$x[, model$beta != 0 | !is_penalised, drop = FALSE] * model$roots)
    losses <- c(losses, score(model))
    if (identical(which.min(losses), length(losses))) best <- model
    if (length(losses) - c(which.min(losses), 0)[1] >= 2) break
  }
  best
}

lasso_at <- function(beta, design, link) {
  model <- suppressWarnings(working_problem(design, link, design$offset + drop(design$x %*% beta)))
  c(model, list(beta = beta, slopes = crossprod(design$x, model$roots^2 * model$residuals)))
}

# Along a path, one curvature serves for a few steps.
improved_lasso <- function(model, gram, penalties, design, link) {
  for (step in 1:3) {
    if (!all(is.finite(model$slopes))) break
    beta <- cpp_lasso(gram, model$slopes + gram %*% model$beta, penalties, model$beta)
    model <- lasso_at(beta, design, link)
  }
  model
}

# Leaving a row out is one Newton step from the fit, which is exact for lm().
baseline_loss <- function(model, link, training, unseen, family) {
  if (is.null(unseen)) {
    unseen <- training
    basis <- qr.qy(model$qr, diag(1, nrow(training$x), model$qr$rank))
    left_out <- left_out_residuals(training$evidence, basis, model$roots * model$residuals)
    eta <- model$eta + model$residuals - left_out / model$roots
  } else {
    eta <- unseen$offset + drop(unseen$x %*% model$coefficients)
  }
  loss <- mean_loss(family, unseen$y, link$linkinv(eta), unseen$weights)
  if (is.finite(loss)) loss else NA_real_
}
