#' Families of noise
#'
#' The `family` of [nsgp()] says how the outcome scatters about the formula, and so what the search
#' minimises. `quantile_loss()` makes the family whose formula is a quantile of the outcome.
#'
#' | family | for | loss |
#' | --- | --- | --- |
#' | [gaussian()] | errors of constant size | squared error |
#' | `"relative"` | errors in proportion to the value | the gamma deviance of the outcome's size |
#' | `"robust"` | data with some wild values | Student's t with 3 degrees of freedom |
#' | `quantile_loss(p)` | a quantile | the check loss |
#' | [binomial()] | two classes, shares, or `cbind(successes, failures)` | deviance |
#' | [poisson()] | counts | deviance |
#' | `"negbin"` | counts whose scatter grows faster than their mean | deviance |
#' | [Gamma()] | positive amounts | deviance |
#' | `"cox"` | censored times | the partial likelihood |
#' | `"multinomial"`, `"ordinal"` | three or more classes | deviance |
#'
#' [legible_outcomes] describes the last three, and measurements that have detection limits.
#'
#' `"relative"` takes outcomes of either sign, but no zeros. On a positive outcome it equals
#' `Gamma("identity")`. `"robust"` reports as its loss the variance of the normal distribution that
#' has the same likelihood.
#'
#' The links are `identity`, `log` and `inverse` for `gaussian()` and `Gamma()`; `logit`, `probit`,
#' `cloglog` and `log` for `binomial()`; and `log`, `identity` and `sqrt` for counts. A
#' formula's text includes the inverse of its link, so it evaluates to the prediction. For two
#' classes that is the probability of the second.
#'
#' `"auto"` follows the outcome's type: `binomial()` for two classes, and so on. For numbers it
#' runs a short search under constant and under relative error, and goes on with the one whose best
#' formula is the likelier. Relative error must lead by 3 nats. It is tried only if the outcome has
#' no zeros, its largest size is over three times its smallest, and any weights are equal or count
#' rows. An outcome of 0 and 1 counts as numeric, with a message that suggests `binomial()`.
#'
#' Counts and amounts that start at 0 and have a skewness above 1 get `poisson()` instead, or
#' `quasipoisson()` if they are not whole, since least squares would fit the noise of their few
#' large values. They keep constant error if a short search under it leaves at most 15% of the
#' variance, or predicts clearly better. So they do where the log link would change what you asked
#' for: with a `template`, `group`, `constraints`, `start` or offset, or with no intercept or `exp`.
#'
#' @section Dispersion:
#' Counts and successes often scatter more than their family allows. The choice of formula always
#' allows for that. Errors and intervals are those of [glm()] unless the excess is significant at
#' 1%, and then those of [quasipoisson()] or [quasibinomial()]. These two families, shares without
#' trials, and amounts that are not counts always have their dispersion estimated. `"negbin"` has
#' the log link and estimates its `theta`; `MASS::negative.binomial()` fixes it.
#'
#' @param p The quantile, a number between 0 and 1.
#' @return A family for [nsgp()].
#' @examples
#' set.seed(1)
#' quick <- nsgp_control(generations = 30)
#' nsgp(dist ~ speed, cars, family = quantile_loss(0.9), control = quick)
#' nsgp(am ~ wt + hp, mtcars, family = binomial(), control = quick)
#' @aliases legible_families
#' @export
quantile_loss <- function(p) {
  p <- check_share(p)
  new_family("quantile", quantile = p)
}

# A family as it is stored. `quasi` says that the dispersion is always estimated. `theta` is the
# negative binomial's, and is estimated unless it `is_given`.
new_family <- function(name, link = "identity", quantile = 0.5, automatic = FALSE, quasi = FALSE,
                       theta = 1, is_given = FALSE) {
  structure(mget(names(formals())), class = "legible_family")
}

# For each family, the function that gives its specification.
family_specs <- function() {
  list(
    gaussian = gaussian_spec, binomial = binomial_spec, poisson = poisson_spec,
    negbin = negbin_spec, Gamma = gamma_spec, relative = relative_spec, robust = robust_spec,
    quantile = quantile_spec, cox = cox_spec, ordinal = ordinal_spec,
    multinomial = multinomial_spec, censored = censored_spec,
    censored_relative = censored_relative_spec
  )
}

# All that differs between families. `rows` has the outcome `y`, the linear predictor `eta`, the
# `predicted` value, the `trials`, the `weights`, which include those, and the `counts` of
# independent rows that each stands for.
family_spec <- function(family) {
  spec <- list(
    links = "identity", # The usual one first.
    words = family$name, preposition = "with", measure = "typical error",
    loss_names = c("Mean deviance", "loss"),
    error = sqrt, # From the loss to the number that people quote.
    scatter = function(found) sprintf("Residual deviance %.5g", found$deviance),
    is_additive = FALSE, # The loss depends only on the outcome minus the prediction.
    is_proportional = FALSE, # The spread is in proportion to the prediction.
    is_counted = FALSE, # The family says how large the spread is.
    is_squared = FALSE, # It is least squares.
    is_robust = FALSE, # A wild row hardly counts. Each formula's `losses` are on its own scale.
    outcome = "numbers", # Or three or more "classes", censored "times", or values within "limits".
    takes_classes = FALSE, # Two of them, as numbers.
    censored = NULL, # The name of the family that it becomes for values within limits.
    counts_for = function(y) 1, # How much of an observation each row is.
    columns = function(part) NULL, # The engine's `outcome` and `response`, if that is not `y`.
    engine = list(), # What the engine is told instead of the usual (see engine_family()).
    range = c(-Inf, Inf), # Of the outcome, or of its size if `keeps_sign`.
    keeps_sign = FALSE,
    why_chosen = NULL, # What the print adds if "auto" preferred it to least squares.
    refusal = function(y) NULL, # The outcomes that are `wrong`, `what` they are, and a `remedy`.
    glm = NULL, # The same family for glm().
    spread = function(predicted) rep(1, length(predicted)), # Of one trial, without the dispersion.
    fitted_spread = function(rows) spec$spread(rows$predicted),
    losses = function(y, predicted, weights) {
      if (is.null(spec$glm)) {
        return(engine_values(family, y, predicted))
      }
      spec$glm$dev.resids(y, predicted, rep(1, length(y)))
    },
    mean_loss = function(loss, residuals, weights) loss, # From the mean of the `losses`.
    loss_slope = function(loss) 1 / loss, # Of the log of `mean_loss`.
    reported = identity, # From the engine's loss, which is on the scale of a variance.
    # Twice the negative log-likelihood of each row, apart from a constant.
    deviances = function(y, predicted, found) pmax(spec$losses(y, predicted), 0) / found$scale^2,
    likelihood = function(rows, df) glm_likelihood(rows, spec, df),
    # The slope of each row's loss, in any unit.
    scores = function(rows) (rows$y - rows$predicted) / spec$fitted_spread(rows),
    # The weights of a least-squares step.
    step_weights = function(rows) 1 / spec$fitted_spread(rows)^2,
    # The `residuals` on which least squares takes a Newton step, and each row's `curvatures` of the
    # deviance as multiples of those of least squares. `rank` constants were fitted.
    newton = function(rows, rank) list(residuals = spec$scores(rows), curvatures = 1),
    densities = NULL, # Each row's part in the curvature, for a loss that has a kink.
    quantiles = NULL, # Of a count.
    estimate = NULL # Gives the family with its own parameter fitted to `rows`.
  )
  own <- family_specs()[[family$name]](family)
  spec[names(own)] <- own
  spec
}

#' @export
print.legible_family <- function(x, ...) {
  local_default_numbers()
  cat("A family for nsgp(): ", describe_family(x), "\n", sep = "")
  invisible(x)
}

family_links <- function(name) family_spec(new_family(name))$links

# The family as plain data, or NULL for "auto".
check_family <- function(family, call = caller_env()) {
  if (is.function(family)) family <- tryCatch(family(), error = function(cause) family)
  unnamed <- c("quantile", "censored", "censored_relative")
  names <- c(setdiff(names(family_specs()), unnamed), "quasibinomial", "quasipoisson")
  if (is_string(family)) {
    name <- check_choice(family, c("auto", names), "family", call)
    return(if (name != "auto") as_family(list(family = name)))
  }
  if (inherits(family, "family")) family <- as_family(family)
  wanted <- "a family, such as binomial() or \"robust\""
  check_class(family, "legible_family", wanted, "family", call)
  if (!isTRUE(family$name %in% names(family_specs()))) {
    fail(c(
      "{.arg family} cannot be {.val {family$name}}.",
      i = "Choose from {.val {names}} and {.fn quantile_loss}."
    ), "argument", call)
  }
  links <- family_links(family$name)
  if (!isTRUE(family$link %in% links)) {
    fail(c(
      "{.arg family} cannot have the link {.val {family$link}}.",
      i = "The links of {.val {family$name}} are {.val {links}}."
    ), "argument", call)
  }
  check_number(family$quantile, 0, 1, above = TRUE, arg = "family", call = call)
  check_number(family$theta, 0, Inf, above = TRUE, arg = "family", call = call)
  for (flag in family[c("automatic", "quasi", "is_given")]) check_flag(flag, "family", call)
  family
}

# From a family of glm().
as_family <- function(given) {
  if (isTRUE(startsWith(given$family, "Negative Binomial("))) {
    return(new_family("negbin", given$link, theta = 1 / (given$variance(1) - 1), is_given = TRUE))
  }
  name <- sub("^quasi(binomial|poisson)$", "\\1", given$family)
  new_family(name, given$link %||% family_links(name)[1], quasi = name != given$family)
}

describe_family <- function(family) {
  spec <- family_spec(family)
  words <- paste0(if (family$quasi) "quasi", spec$words)
  has_link <- length(spec$links) > 1 && (family$link != "identity" || spec$links[1] != "identity")
  if (has_link) sprintf("%s with the %s link", words, family$link) else words
}

inverse_link_texts <- c(
  identity = "%s", log = "exp(%s)", logit = "plogis(%s)", probit = "pnorm(%s)",
  cloglog = "1 - exp(-exp(%s))", inverse = "1 / (%s)", sqrt = "(%s)^2",
  softmax = "proportions(exp(%s), 1)"
)

with_inverse_link <- function(texts, family) sprintf(inverse_link_texts[[family$link]], texts)

inverse_link <- function(eta, family) {
  if (family$link == "softmax") {
    return(exp(log_softmax(eta)))
  }
  evaluate_text(with_inverse_link("x", family), list(x = eta))
}

link_slope <- function(eta, family) stats::make.link(family$link)$mu.eta(eta)

# These three also take NULL, for a family that is yet to be chosen.
is_additive <- function(family) !is.null(family) && family_spec(family)$is_additive

has_unit_dispersion <- function(family) !is.null(family) && family_spec(family)$is_counted

takes_classes <- function(family) !is.null(family) && family_spec(family)$takes_classes

has_varying_spread <- function(family) {
  spec <- family_spec(family)
  spec$is_counted || spec$is_proportional
}

is_least_squares <- function(family) family_spec(family)$is_squared

stats_family <- function(family) family_spec(family)$glm

unit_spread <- function(predicted, family) family_spec(family)$spread(predicted)

training_spread <- function(rows, family) family_spec(family)$fitted_spread(rows)

as_reported_loss <- function(loss, family) family_spec(family)$reported(loss)

loss_name <- function(family, short = FALSE) family_spec(family)$loss_names[1 + short]

# A loss on the scale that people quote.
format_error <- function(loss, family) {
  spec <- family_spec(family)
  error <- spec$error(pmax(loss, 0))
  if (!spec$is_proportional) {
    return(vapply(signif(error, 3), format, ""))
  }
  ifelse(error > 9.99, ">999%", paste0(vapply(signif(100 * error, 3), format, ""), "%"))
}

# The engine's loss (see src/fit/loss.h) at the `predicted` value of each row.
engine_loss <- function(family, y, predicted, weights = NULL, response = NULL) {
  table <- list(
    columns = list(), outcome = as.double(y), offset = NULL, response = response,
    rows = seq_along(y), weights = as.double(weights %||% rep(1, length(y)))
  )
  settings <- list(intercept = TRUE, dispersion = "free", trials = 1, counted_rows = 0)
  cpp_loss(c(unclass(family), settings), table, rep_len(as.double(predicted), length(y)))
}

# One `part` of that, for a loss whose rows stand alone. A row may lack its outcome or prediction.
engine_values <- function(family, y, predicted, part = "loss") {
  values <- abs(y - predicted)
  known <- which(is.finite(values))
  if (length(known) > 0) {
    family$link <- "identity"
    pick <- function(own) rep_len(own, length(values))[known]
    values[known] <- engine_loss(family, pick(y), pick(predicted))[[part]]
  }
  values
}

row_losses <- function(family, observed, predicted, weights) {
  family_spec(family)$losses(observed, predicted, weights)
}

# The loss as front() reports it.
mean_loss <- function(family, observed, predicted, weights) {
  spec <- family_spec(family)
  losses <- suppressWarnings(spec$losses(observed, predicted, weights))
  spec$mean_loss(stats::weighted.mean(losses, weights), observed - predicted, weights)
}

# The losses of such an outcome round to zero, though their shares of a constant's loss do not.
is_too_small_to_square <- function(fit) {
  is_additive(fit$family) && fit$outcome_variance < 1e-280 && any(fit$candidates$error > 0)
}

# What each row's slopes are multiplied by in the information.
information_scales <- function(rows, family) {
  rows$predicted <- inverse_link(rows$eta, family)
  sqrt(rows$weights) * abs(link_slope(rows$eta, family) / training_spread(rows, family))
}
