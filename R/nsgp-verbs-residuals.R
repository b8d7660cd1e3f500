# Residuals, and how much each row sways a formula.

#' @rdname nsgp_verbs
#' @export
residuals.nsgp <- function(object, which = NULL, data = NULL,
                           type = c("response", "pearson", "deviance", "working"), ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  type <- check_choice(type, c("response", "pearson", "deviance", "working"))
  if (has_own_likelihood(object$family)) {
    return(likelihood_residuals(object, select_member(object, which), data, type))
  }
  members <- select_members(object, which)
  formulas <- stats::setNames(members$formula, members$row)
  if (type == "response") {
    data <- fitted_rows(object, data)
    observed <- observed_outcome(object$blueprint, data)
    return(observed - predict_formulas(object, formulas, data, "data"))
  }
  if (type == "deviance") check_has_deviance(object$family)
  rows <- observed_rows(object, formulas, data)
  residuals <- rows$y - rows$predicted
  residuals[] <- switch(type,
    pearson = pearson_residuals(rows, object$family),
    deviance = deviance_residuals(rows, object$family),
    working = {
      inputs <- formula_inputs(object, formulas, rows$data, "data")
      residuals / link_slope(as.vector(evaluate_formulas(members$predictor, inputs)), object$family)
    }
  )
  residuals
}

# The rows that fitted() covers, with `y`, the `predicted` values, the `trials` and the `weights`,
# which include those. `precision` is what of a weight makes a single outcome less noisy.
observed_rows <- function(fit, formulas, data, call = caller_env()) {
  given <- rows_with_sets(fit, data, call)
  input <- read_rows(fit$blueprint, given$data, "data", call)
  trials <- input$trials %||% rep(1, length(input$y))
  rows <- list(
    data = given$data, y = input$y, trials = trials, weights = given$weight * trials,
    predicted = predict_formulas(fit, formulas, given$data, "data", call), precision = trials
  )
  if (given$set[1] != "Data") {
    part <- whole_part(replace(fit$split, "weights", list(own_weights(fit, data, call))), input)
    rows$is_count <- part$is_count
    rows$trials <- rows$precision <- part$trials %||% trials
    if (part$evidence$kind == "relative") rows$precision <- rows$weights
  }
  rows
}

pearson_residuals <- function(rows, family) {
  sqrt(rows$weights) * (rows$y - rows$predicted) / abs(training_spread(rows, family))
}

deviance_residuals <- function(rows, family) {
  y <- rep_len(rows$y, length(rows$predicted))
  predicted <- as.vector(rows$predicted)
  sign(y - predicted) * sqrt(rows$weights * pmax(row_losses(family, y, predicted), 0))
}

# A formula on its training rows, as model_rows() gives it, with its uncertainty as `found`.
open_training <- function(object, which, data, call = caller_env()) {
  found <- open_uncertainty(object, which, data, call)
  fit <- found$fit
  check_has_mean(
    fit$family, "A measure of single rows", "For robust errors, use {.arg cluster}.", call
  )
  rows <- model_rows(fit, member_model(fit, found$member), training_part(fit, data, call))
  c(rows, list(found = found, family = fit$family))
}

leverages <- function(rows) {
  errors <- predictor_errors(rows$model, rows$columns, length(rows$y), unit_root(rows, rows$family))
  pmin((errors * information_scales(rows, rows$family))^2, 1)
}

# Residuals over the standard deviation of the `scatter`, with the rows' `leverages`.
standardised <- function(rows, residuals, scatter = residuals) {
  leverages <- leverages(rows)
  df <- count_rows(rows$found$fit$split, rows$part) - sum(!rows$found$held)
  is_fixed <- has_unit_dispersion(rows$family) && rows$found$sigma == 1
  sigma <- if (is_fixed) 1 else root_mean_square(scatter, df)
  # The formula passes through a row of full leverage, whatever its outcome.
  left <- replace(1 - leverages, leverages > 1 - 1e-10, NaN)
  list(residuals = residuals / (sigma * sqrt(left)), leverages = leverages)
}

#' @rdname nsgp_verbs
#' @export
hatvalues.nsgp <- function(model, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  leverages(open_training(model, which, data, rlang::current_env()))
}

#' @rdname nsgp_verbs
#' @export
rstandard.nsgp <- function(model, which = NULL, data = NULL, type = c("deviance", "pearson"), ...) {
  rlang::check_dots_empty()
  rows <- open_training(model, which, data)
  type <- check_choice(type, c("deviance", "pearson"))
  if (type == "deviance") check_has_deviance(rows$family)
  residuals <- if (type == "deviance") deviance_residuals else pearson_residuals
  standardised(rows, residuals(rows, rows$family), pearson_residuals(rows, rows$family))$residuals
}

#' @rdname nsgp_verbs
#' @export
cooks.distance.nsgp <- function(model, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  rows <- open_training(model, which, data)
  spec <- family_spec(rows$family)
  if (!is.null(spec$densities)) {
    problem <- "Cook's distance needs a smooth loss, but a quantile moves by jumps."
    fail(c(problem, i = "{.fn hatvalues} shows which rows could move it most."), "argument")
  }
  rank <- sum(!rows$found$held)
  own <- standardised(rows, sqrt(rows$weights) * spec$newton(rows, rank)$residuals)
  own$residuals^2 * own$leverages / (1 - own$leverages) / rank
}

#' @rdname nsgp_verbs
#' @export
model.matrix.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  free_slopes(open_training(object, which, data, rlang::current_env()))
}

# The slopes by the constants that the rows can tell apart.
free_slopes <- function(rows) {
  parameter_slopes(rows$model, rows$columns, length(rows$y))[, !rows$found$held, drop = FALSE]
}
