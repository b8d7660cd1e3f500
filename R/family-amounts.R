# Families for measured amounts, whose spread is estimated. family_spec() describes the fields.

gaussian_spec <- function(family) {
  list(
    links = c("identity", "log", "inverse"), words = "constant error",
    loss_names = c("Mean squared error", "MSE"), is_additive = family$link == "identity",
    is_squared = family$link == "identity", censored = "censored",
    scatter = function(found) sprintf("Residual standard error %.4g", found$sigma),
    glm = glm_family(stats::gaussian, family),
    deviances = function(y, predicted, found) ((y - predicted) / found$scale)^2,
    refusal = function(y) {
      list(
        wrong = family$link == "log" & mean(y) <= 0 & y <= 0,
        what = "value(s) of zero or less",
        remedy = "The log link needs a positive mean."
      )
    },
    log_lik = function(rows, deviance) {
      n <- sum(rows$counts)
      residuals <- sqrt(rows$weights) * (rows$y - rows$predicted)
      sum(rows$counts * (log(rows$weights / rows$counts) - log(2 * pi) - 1)) / 2 -
        n * log(root_mean_square(residuals, n))
    }
  )
}

gamma_spec <- function(family) {
  list(
    links = c("inverse", "identity", "log"), preposition = "as", is_proportional = TRUE,
    scatter = function(found) sprintf("Relative error %.3g%%", 100 * found$pearson),
    range = c(0, Inf), glm = glm_family(stats::Gamma, family), spread = identity,
    refusal = function(y) {
      remedy <- "With zeros, try {.fn poisson}."
      list(wrong = y <= 0, what = "value(s) of zero or less", remedy = remedy)
    },
    log_lik = function(rows, deviance) {
      if (deviance == 0) {
        return(Inf)
      }
      total <- sum(rows$weights)
      shape <- total / deviance
      total * (stats::dgamma(1, shape, shape, log = TRUE) - 1 / 2) -
        sum(rows$weights * log(abs(rows$y)))
    }
  )
}

# The gamma deviance of the outcome's size.
relative_spec <- function(family) {
  shared <- c("is_proportional", "scatter", "range", "spread", "log_lik")
  c(gamma_spec(family)[shared], list(
    words = "relative error", keeps_sign = TRUE, censored = "censored_relative",
    why_chosen = ", which is likelier than constant error",
    refusal = function(y) {
      remedy <- "With zeros, try {.fn poisson} or {.fn gaussian}."
      list(wrong = y == 0, what = "zero(s)", remedy = remedy)
    },
    fitted_spread = function(rows) 1 / engine_values(family, rows$y, rows$predicted, "root_weight")
  ))
}

glm_family <- function(make, family) make(stats::make.link(family$link))

# The `deviance`, `log_lik`, `sigma`, the number of further parameters `n_scales`, and the `scale`
# that turns the inverse information into standard errors. `spec` has a function `log_lik`.
glm_likelihood <- function(rows, spec, df) {
  deviance <- sum(rows$weights * pmax(spec$losses(rows$y, rows$predicted), 0))
  pearson <- root_mean_square(sqrt(rows$weights) * spec$scores(rows), df)
  list(
    deviance = deviance, log_lik = spec$log_lik(rows, deviance), n_scales = spec$n_scales %||% 1L,
    sigma = pearson, scale = pearson, pearson = pearson
  )
}
