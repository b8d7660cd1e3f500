# The coefficients that the paper's experiments used; its equation 1 rounds them.
published_phi <- c(
  `(Intercept)` = 79.074077, size = -0.195041, n_ops = -0.502375,
  n_nonarith = -3.351907, n_nested = -4.472121
)

#' Score how easily formulas read
#'
#' Phi estimates, in percent, how well people understand a formula. It is linear in the four counts
#' of [formula_features()]. The published model is
#' `79.074077 - 0.195041 size - 0.502375 n_ops - 3.351907 n_nonarith - 4.472121 n_nested`.
#'
#' @inheritParams formula_features
#' @param model `NULL` for the published model, a model from [fit_phi()], or a numeric vector named
#'   with some of `"(Intercept)"`, `"size"`, `"n_ops"`, `"n_nonarith"` and `"n_nested"`. A feature
#'   that is left out has no weight, and the intercept defaults to the published one.
#' @return A number for each formula. Higher reads more easily.
#' @references Virgolin, M., De Lorenzo, A., Medvet, E. and Randone, F. (2020). Learning a formula
#'   of interpretability to learn interpretable formulas. \doi{10.1007/978-3-030-58115-2_6}
#' @examples
#' phi_score(c("x + y", "sin(x + cos(y))"))
#' phi_score("sqrt(x) + y", model = c("(Intercept)" = 100, size = -1, n_nonarith = -10))
#' @export
phi_score <- function(x, model = NULL) {
  coefficients <- phi_coefficients(model)
  phi_of_features(count_features(as_expressions(x)), coefficients)
}

phi_of_features <- function(features, coefficients) {
  coefficients[[1]] + weigh_features(features, coefficients[-1])
}

weigh_features <- function(features, weights) {
  Reduce(`+`, Map(`*`, unclass(features)[names(weights)], unname(weights)))
}

phi_coefficients <- function(model, arg = caller_arg(model), call = caller_env()) {
  if (is.null(model) || identical(model, "phi")) {
    return(published_phi)
  }
  given <- if (inherits(model, "legible_phi")) coef(model) else model
  if (is.list(given) && !is.object(given)) given <- unlist(given)
  labels <- sub("^[Ii]ntercept$", "(Intercept)", names(given))
  named <- all(length(labels) > 0, labels %in% names(published_phi), !duplicated(labels))
  if (!named || !is.numeric(given) || !isTRUE(all(abs(given) < 1e50))) {
    wanted <- paste("a fit_phi() model or finite numbers named", toString(names(published_phi)))
    fail_argument(model, wanted, arg, call)
  }
  coefficients <- published_phi * c(1, 0, 0, 0, 0)
  coefficients[labels] <- given
  coefficients
}

# An objective is its name, the `penalty` per feature that the search minimises, and the model of
# `phi` that the front reports.
check_objective <- function(objective, arg = caller_arg(objective), call = caller_env()) {
  if (is.character(objective) || is.null(objective)) {
    name <- check_choice(objective, c("phi", "size"), arg, call)
    size_only <- c(size = 1, n_ops = 0, n_nonarith = 0, n_nested = 0)
    penalty <- if (name == "size") size_only else -published_phi[-1]
    return(list(name = name, penalty = penalty, phi = published_phi))
  }
  phi <- phi_coefficients(objective, arg, call)
  rewarded <- names(which(phi[-1] > 0))
  if (length(rewarded) > 0 || all(phi[-1] == 0)) {
    fail(c(
      "{.arg {arg}} would reward growth: no coefficient may be positive, and one must be negative.",
      x = if (length(rewarded) > 0) "Positive: {.field {rewarded}}."
    ), "argument", call)
  }
  list(name = "custom phi", penalty = -phi[-1], phi = phi)
}
