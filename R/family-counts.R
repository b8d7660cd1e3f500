# Families for classes and counts, whose mean says how large their spread is. family_spec()
# describes the fields.

counts_spec <- list(
  preposition = "as", measure = "mean deviance", error = identity, is_counted = TRUE, n_scales = 0L
)

binomial_spec <- function(family) {
  c(counts_spec, list(
    links = c("logit", "probit", "cloglog", "log"), takes_classes = TRUE, range = c(0, 1),
    glm = glm_family(stats::binomial, family),
    refusal = function(y) {
      remedy <- "For counts, use {.code cbind(successes, failures)}."
      list(wrong = y < 0 | y > 1, what = "value(s) outside 0 to 1", remedy = remedy)
    },
    spread = function(predicted) sqrt(pmax(predicted * (1 - predicted), .Machine$double.eps)),
    quantiles = function(p, predicted, trials) stats::qbinom(p, round(trials), predicted),
    log_lik = function(rows, deviance) {
      ways <- lgamma(rows$trials + 1) - lgamma(rows$trials * rows$y + 1) -
        lgamma(rows$trials * (1 - rows$y) + 1)
      perfect <- ways / rows$trials + x_log_x(rows$y) + x_log_x(1 - rows$y)
      sum(rows$weights * perfect) - deviance / 2
    }
  ))
}

poisson_spec <- function(family) {
  c(counts_spec, list(
    links = c("log", "identity", "sqrt"), range = c(0, Inf),
    glm = glm_family(stats::poisson, family),
    why_chosen = ", since the outcome is skewed and starts at 0",
    refusal = function(y) {
      remedy <- "Correct them, or choose another {.arg family}."
      list(wrong = y < 0, what = "negative count(s)", remedy = remedy)
    },
    spread = function(predicted) sqrt(pmax(predicted, .Machine$double.eps)),
    quantiles = function(p, predicted, trials) stats::qpois(p, predicted * trials),
    log_lik = function(rows, deviance) {
      counts <- rows$y * rows$trials
      perfect <- x_log_x(counts) - counts - lgamma(counts + 1)
      sum(rows$weights / rows$trials * perfect) - deviance / 2
    }
  ))
}

negbin_spec <- function(family) {
  theta <- family$theta
  variance <- function(mu) mu + mu^2 / theta
  log_lik <- function(rows, theta) {
    sum(rows$weights * (-lbeta(rows$y + 1, theta) - log(rows$y + theta) -
      theta * log1p(rows$predicted / theta) - rows$y * log1p(theta / rows$predicted)))
  }
  spec <- poisson_spec(family)
  spec$glm[c("family", "variance", "aic")] <- list(
    sprintf("Negative Binomial(%.4g)", theta), variance, function(...) NA_real_
  )
  spec$glm$dev.resids <- function(y, mu, wt) wt * engine_values(family, y, mu)
  utils::modifyList(spec, list(
    words = sprintf("negative binomial (theta = %.3g)", theta), n_scales = 1L - family$is_given,
    spread = function(predicted) sqrt(pmax(variance(predicted), .Machine$double.eps)),
    quantiles = function(p, predicted, trials) {
      stats::qnbinom(p, theta * trials, mu = predicted * trials)
    },
    log_lik = function(rows, deviance) log_lik(rows, theta),
    estimate = if (!family$is_given) {
      function(rows) {
        likelihood <- function(log_theta) log_lik(rows, exp(log_theta))
        best <- stats::optimize(likelihood, log(c(1e-3, 1e5)), maximum = TRUE, tol = 1e-7)
        replace(family, "theta", exp(best$maximum))
      }
    }
  ))
}

x_log_x <- function(x) x * log(x + (x == 0))
