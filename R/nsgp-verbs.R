#' R's verbs for a model, on a formula
#'
#' These treat one formula of the front as [glm()] and [nls()] treat a model, and take its shape as
#' given. Where it is not linear in its constants, its slopes by them stand in for the model matrix.
#'
#' `residuals()`, `weights()`, `model.frame()` and `simulate()` cover the rows that [fitted()] does.
#' The others cover the training rows, and so leave out any validation share.
#'
#' `simulate()` draws from the family's distribution. Counts and shares with an estimated dispersion
#' come from a gamma or beta distribution of that variance. `"robust"` and quantile fits resample
#' their residuals. Those two have no deviance residuals, and a quantile has no Cook's distance.
#'
#' @param object,model,x,formula A fit from [nsgp()].
#' @inheritParams confint.nsgp
#' @param data The data of the fit, if it was made with `keep_data = FALSE`. For `residuals()`,
#'   also other rows with their outcomes.
#' @param type The kind of residual, as in [residuals.glm()].
#' @param nsim The number of outcomes to draw for each row.
#' @param seed `NULL`, or a number for [set.seed()] that holds for this call alone.
#' @param ... Must be empty.
#' @return As for `glm()`. `residuals()` gives a matrix if `which` picks several formulas.
#'   `family()` gives a family that [nsgp()] accepts, which is that of `glm()` where there is one.
#' @seealso [anova.nsgp()], [legible_interop]
#' @examples
#' fit <- nsgp(rate ~ conc, Puromycin, template = ~ top * conc / (k + conc))
#' head(cbind(residuals(fit), hatvalues(fit), cooks.distance(fit)))
#' head(simulate(fit, 2, seed = 1))
#' @name nsgp_verbs
#' @importFrom stats cooks.distance family hatvalues model.frame model.matrix rstandard simulate
#' @importFrom stats terms weights
NULL

#' @rdname nsgp_verbs
#' @export
family.nsgp <- function(object, ...) {
  rlang::check_dots_empty()
  own <- open_nsgp(object)$family
  if (own$quasi) {
    getExportedValue("stats", paste0("quasi", own$name))(own$link)
  } else {
    stats_family(own) %||% replace(own, "automatic", FALSE)
  }
}

#' @rdname nsgp_verbs
#' @export
weights.nsgp <- function(object, data = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  # A fit that dropped its rows has no weights to give, until it is given those.
  if (is.null(data %||% object$data)) {
    return(object$split[["weights"]])
  }
  weights <- own_weights(object, data)
  trials <- read_trials(object$blueprint$outcome, own_rows(object, data), arg = "data")
  if (is.null(trials)) weights else trials * (weights %||% 1)
}

#' @rdname nsgp_verbs
#' @export
terms.nsgp <- function(x, ...) {
  model <- formula(x)
  environment(model) <- asNamespace("stats")
  stats::terms(model, ...)
}

#' @rdname nsgp_verbs
#' @export
model.frame.nsgp <- function(formula, data = NULL, ...) {
  rlang::check_dots_empty()
  fit <- open_nsgp(formula, "formula")
  rows <- read_columns(model_terms(fit$blueprint), own_rows(fit, data), "data")
  frame <- stats::model.frame(stats::terms(fit), rows, na.action = stats::na.pass)
  frame[["(weights)"]] <- own_weights(fit, data)
  frame
}

#' @rdname nsgp_verbs
#' @export
simulate.nsgp <- function(object, nsim = 1, seed = NULL, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  nsim <- check_count(nsim)
  found <- open_uncertainty(object, which, data)
  check_has_mean(found$fit$family, "simulate()")
  rows <- observed_rows(found$fit, found$member$formula, data)
  draw <- function() {
    lapply(seq_len(nsim), function(k) as_outcome(draw_outcomes(rows, found), rows, found$fit))
  }
  draws <- if (is.null(seed)) draw() else with_private_seed(check_number(seed), draw())
  names(draws) <- paste0("sim_", seq_len(nsim))
  structure(new_table(draws, length(rows$y)), seed = seed)
}

draw_outcomes <- function(rows, found) {
  spec <- family_spec(found$fit$family)
  n <- length(rows$y)
  mean <- as.vector(rows$predicted)
  if (!has_deviance(found$fit$family)) {
    return(mean + (rows$y - mean)[sample.int(n, n, TRUE, rows$weights)])
  }
  if (spec$is_counted && found$sigma == 1) {
    mean <- pmin(pmax(mean, 0), spec$range[2])
    return(spec$quantiles(stats::runif(n), mean, rows$trials) / rows$trials)
  }
  spread <- found$sigma * abs(spec$spread(mean)) / sqrt(rows$precision)
  draws <- if (is.finite(spec$range[2])) {
    size <- pmax(mean * (1 - mean) / spread^2 - 1, 1e-3)
    stats::rbeta(n, size * mean, size * (1 - mean))
  } else if (is.finite(spec$range[1])) {
    mean * stats::rgamma(n, (mean / spread)^2, (mean / spread)^2)
  } else {
    stats::rnorm(n, mean, spread)
  }
  # Rounding at random keeps the mean.
  if (rows$is_count) floor(draws * rows$trials + stats::runif(n)) / rows$trials else draws
}

as_outcome <- function(values, rows, fit) {
  outcome <- fit$blueprint$outcome
  if (isTRUE(outcome$trials)) {
    round(rows$trials * cbind(success = values, failure = 1 - values))
  } else if (has_classes(fit$blueprint)) {
    as_classes(values, outcome)
  } else {
    values
  }
}

# Whether the family's loss is the deviance of a generalised linear model.
has_deviance <- function(family) {
  spec <- family_spec(family)
  !is.null(spec$glm) || spec$is_proportional
}

check_has_deviance <- function(family, call = caller_env()) {
  if (!has_deviance(family)) {
    fail(c(
      "Deviance residuals need a family with a deviance, not {describe_family(family)}.",
      i = "Use {.code type = \"pearson\"}."
    ), "argument", call)
  }
}
