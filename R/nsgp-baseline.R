# The linear model that a formula's error is shown beside.

# Beyond these the model would take longer to fit than it is worth.
most_baseline_variables <- 300
most_baseline_work <- 2e8

# Its `name`, and its `loss` on the validation rows or else on each row left out in turn. NULL if it
# cannot be fitted.
linear_baseline <- function(setup, rows) {
  if (!is.null(setup$group)) {
    setup$variables <- search_variables(setup$blueprint$predictors, rows$training$x)
  }
  count <- nrow(setup$variables) + 1
  if (count > most_baseline_variables || length(rows$training$rows) <= count) {
    return(NULL)
  }
  most_rows <- min(2e4, most_baseline_work / count^2)
  family <- setup$family
  is_glm <- !is_additive(family) && !is.null(stats_family(family))
  link <- if (is_glm) stats_family(family) else stats::gaussian()
  training <- design_of(rows$training, setup, most_rows)
  model <- fit_linear(training, link, is_glm)
  if (is.null(model)) {
    return(NULL)
  }
  if (length(rows$validation$rows) > 0) {
    unseen <- design_of(rows$validation, setup, most_rows)
    coefficients <- replace(model$coefficients, is.na(model$coefficients), 0)
    eta <- unseen$offset + drop(unseen$x %*% coefficients)
  } else {
    unseen <- training
    basis <- qr.Q(model$qr)[, seq_len(model$rank), drop = FALSE]
    roots <- sqrt(model$weights)
    left_out <- left_out_residuals(training$evidence, basis, roots * model$residuals) / roots
    eta <- model$eta + model$residuals - left_out
  }
  if (family$name == "quantile") eta <- eta + stats::quantile(model$residuals, family$quantile)
  loss <- mean_loss(family, unseen$y, link$linkinv(eta), unseen$weights)
  if (is.finite(loss)) list(name = if (is_glm) "glm()" else "lm()", loss = loss)
}

design_of <- function(part, setup, most_rows) {
  is_kept <- seq_along(part$rows) %in% evenly_spaced(seq_along(part$rows), most_rows)
  part <- reweigh_part(part, part$evidence$weights * is_kept)
  rows <- part$rows
  columns <- Map(function(term, level) {
    values <- unclass(part$x[[term]][rows])
    if (level == 0) as.double(values) else as.double(values == level)
  }, setup$variables$term, setup$variables$level)
  if (setup$blueprint$intercept) columns <- c(list(rep(1, length(rows))), columns)
  list(
    x = matrix(as.double(unlist(columns)), length(rows)), y = part$y[rows],
    weights = part$weights, evidence = part$evidence,
    offset = part$offset[rows] %||% double(length(rows))
  )
}

# The fit, with its linear predictor `eta`. glm() fails if its first step leaves the family's range.
fit_linear <- function(design, link, is_glm) {
  model <- tryCatch(
    suppressWarnings(if (is_glm) {
      stats::glm.fit(design$x, design$y, design$weights, offset = design$offset, family = link)
    } else {
      stats::lm.wfit(design$x, design$y, design$weights, offset = design$offset)
    }),
    error = function(cause) NULL
  )
  if (!is.null(model$qr) && nrow(model$qr$qr) == length(design$y)) {
    c(model, list(eta = model$linear.predictors %||% model$fitted.values))
  }
}
