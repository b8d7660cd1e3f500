#' The uncertainty of a formula's constants
#'
#' Standard errors, intervals and likelihood for one formula of the front, as [glm()] and [nls()]
#' give them. They take the formula's shape as given, and so leave out the doubt about the shape
#' itself, which [stability()] shows and the bands of [predict.nsgp()] include.
#'
#' All are computed on the training rows, from the formula's slopes by its constants. Intervals are
#' the estimate plus or minus a multiple of its standard error, within a template's limits. That is
#' normal where [binomial()] or [poisson()] fixes the dispersion, and otherwise Student's. Errors
#' allow for excess dispersion ([legible_families]), and for copies, clusters, survey weights and
#' series ([legible_weights]).
#'
#' | family | standard errors | `deviance()` | `sigma()` |
#' | --- | --- | --- | --- |
#' | those of `glm()` | as `glm()` | as `glm()` | the square root of the dispersion |
#' | `"relative"` | as `Gamma("identity")` on the outcome's size | the same | the same |
#' | `"robust"` | Huber's, for Student's likelihood | the total loss | Student's scale |
#' | [quantile_loss()] | a sandwich with a kernel density | the total loss | the mean loss |
#'
#' A quantile's likelihood is the asymmetric Laplace. A constant that the rows cannot tell apart
#' from earlier ones, or a threshold, is held at its value and has the error `NA`. The inner
#' constants of [nsgp_paper()] are not tuned, so refit them with [nls_formula()] first.
#'
#' A constant that differs by group has an estimate for each, named like `b1[A]`. The groups share
#' one `sigma()` and, for a quantile, one density. Only `vcov()` takes more than linear time in the
#' groups.
#'
#' @param object A fit from [nsgp()].
#' @param which One row number of `front(object)`. By default, the chosen formula.
#' @param data The data of the fit, if it was made with `keep_data = FALSE`. The chosen formula
#'   does not need it.
#' @param parm The names or positions of some constants. By default, all.
#' @param level The confidence level, between 0 and 1.
#' @param method `"wald"` for the estimate plus or minus a multiple of its error, or `"profile"` to
#'   follow the deviance with the other constants refitted, as for `nls()` and `glm()`. An end that
#'   the rows cannot place is infinite, or is the template's limit.
#' @param complete `FALSE` leaves out the constants that are held.
#' @param ... Must be empty.
#' @return `vcov()` and `confint()` give a matrix with a row for each constant of
#'   `coef(object, inner = TRUE)`. `logLik()` gives a `logLik` object, for [AIC()] and [BIC()]. The
#'   others give a number.
#' @seealso [summary.nsgp()], [predict.nsgp()], `vignette("uncertainty")`
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' confint(fit)
#' sigma(fit)
#' AIC(fit, lm(dist ~ speed, cars))
#' @importFrom stats confint deviance df.residual logLik sigma vcov
#' @export
confint.nsgp <- function(object, parm = NULL, level = 0.95, which = NULL, data = NULL,
                         method = c("wald", "profile"), ...) {
  rlang::check_dots_empty()
  level <- check_share(level)
  method <- check_choice(method, c("wald", "profile"))
  found <- open_uncertainty(object, which, data)
  estimates <- constant_estimates(found$fit, found$member, found, level)
  ends <- cbind(estimates$conf.low, estimates$conf.high)
  dimnames(ends) <- list(estimates$term, sprintf("%.6g %%", 50 * (1 + c(-level, level))))
  picked <- pick_constants(parm, estimates)
  if (method == "profile") ends[picked, ] <- profile_ends(found, picked, level, data)
  ends[picked, , drop = FALSE]
}

#' @rdname confint.nsgp
#' @export
vcov.nsgp <- function(object, which = NULL, data = NULL, complete = TRUE, ...) {
  rlang::check_dots_empty()
  found <- open_uncertainty(object, which, data)
  covariance <- root_covariance(member_model(found$fit, found$member), found$root)
  covariance[found$held, ] <- covariance[, found$held] <- NA
  labels <- constant_labels(fitted_constants(found$fit, found$member))
  kept <- check_flag(complete) | !found$held
  structure(covariance, dimnames = list(labels, labels))[kept, kept, drop = FALSE]
}

#' @rdname confint.nsgp
#' @export
sigma.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  open_uncertainty(object, which, data)$sigma
}

#' @rdname confint.nsgp
#' @export
logLik.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  as_log_lik(open_uncertainty(object, which, data, rlang::current_env()))
}

#' @rdname confint.nsgp
#' @export
deviance.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  open_uncertainty(object, which, data)$deviance
}

#' @rdname confint.nsgp
#' @export
df.residual.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  open_uncertainty(object, which, data)$df
}

# A member's uncertainty, with the opened `fit` and the `member`.
open_uncertainty <- function(object, which, data, call = caller_env()) {
  fit <- open_nsgp(object, "object", call)
  member <- select_member(fit, which, call)
  c(list(fit = fit, member = member), member_uncertainty(fit, member, data, call = call))
}

as_log_lik <- function(uncertainty) {
  count <- uncertainty$n - uncertainty$df + uncertainty$n_scales
  structure(uncertainty$log_lik, df = count, nobs = uncertainty$n, class = "logLik")
}

# A constant answers to its term, and to its name in the summary's formula.
pick_constants <- function(parm, estimates, call = caller_env()) {
  all <- seq_len(nrow(estimates))
  picked <- if (is.character(parm)) {
    unlist(lapply(parm, function(one) {
      rows <- which(estimates$term == one | estimates$name == one)
      if (length(rows) > 0) rows else NA
    }))
  } else {
    parm %||% all
  }
  if (!is.numeric(picked) || !all(picked %in% all)) {
    fail(c(
      "{.arg parm} must be names or positions of the formula's constants.",
      i = "They are {.val {estimates$term}}."
    ), "argument", call)
  }
  picked
}
