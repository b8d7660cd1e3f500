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
#' | [Gamma()] | positive amounts | deviance |
#'
#' `"relative"` takes outcomes of either sign, but no zeros. On a positive outcome it equals
#' `Gamma("identity")`. `"robust"` reports as its loss the variance of the normal distribution that
#' has the same likelihood.
#'
#' The links are `identity`, `log` and `inverse` for `gaussian()` and `Gamma()`; `logit`, `probit`,
#' `cloglog` and `log` for `binomial()`; and `log`, `identity` and `sqrt` for `poisson()`. A
#' formula's text includes the inverse of its link, so it evaluates to the prediction. For two
#' classes that is the probability of the second.
#'
#' `"auto"` is `binomial()` for two classes or for successes and failures. For a numeric outcome it
#' runs a short search under constant and under relative error, and goes on with the one whose best
#' formula is the likelier. Relative error must lead by 3 nats. It is tried only if the outcome has
#' no zeros, its largest size is over three times its smallest, and any weights are whole numbers.
#' An outcome of the numbers 0 and 1 counts as numeric, with a message that suggests `binomial()`.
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

new_family <- function(name, link = "identity", quantile = 0.5, automatic = FALSE) {
  structure(
    list(name = name, link = link, quantile = quantile, automatic = automatic),
    class = "legible_family"
  )
}

#' @export
print.legible_family <- function(x, ...) {
  local_default_numbers()
  cat("A family for nsgp(): ", describe_family(x), "\n", sep = "")
  invisible(x)
}

# Each family's links, the usual one first.
family_links <- list(
  gaussian = c("identity", "log", "inverse"), binomial = c("logit", "probit", "cloglog", "log"),
  poisson = c("log", "identity", "sqrt"), Gamma = c("inverse", "identity", "log"),
  relative = "identity", robust = "identity", quantile = "identity"
)

inverse_link_texts <- c(
  identity = "%s", log = "exp(%s)", logit = "plogis(%s)", probit = "pnorm(%s)",
  cloglog = "1 - exp(-exp(%s))", inverse = "1 / (%s)", sqrt = "(%s)^2"
)

# The family as plain data, or NULL for "auto".
check_family <- function(family, call = caller_env()) {
  if (is.function(family)) family <- tryCatch(family(), error = function(cause) family)
  names <- setdiff(names(family_links), "quantile")
  if (is_string(family)) {
    name <- check_choice(family, c("auto", names), "family", call)
    return(if (name != "auto") new_family(name, family_links[[name]][1]))
  }
  if (inherits(family, "family")) family <- new_family(family$family, family$link)
  wanted <- "a family, such as binomial() or \"robust\""
  check_class(family, "legible_family", wanted, "family", call)
  if (!isTRUE(family$name %in% names(family_links))) {
    fail(c(
      "{.arg family} cannot be {.val {family$name}}.",
      i = "Choose from {.val {names}} and {.fn quantile_loss}."
    ), "argument", call)
  }
  links <- family_links[[family$name]]
  if (!isTRUE(family$link %in% links)) {
    fail(c(
      "{.arg family} cannot have the link {.val {family$link}}.",
      i = "The links of {.val {family$name}} are {.val {links}}."
    ), "argument", call)
  }
  check_number(family$quantile, 0, 1, above = TRUE, arg = "family", call = call)
  family
}

describe_family <- function(family) {
  text <- switch(family$name,
    gaussian = "constant error",
    relative = "relative error",
    robust = "robust error",
    quantile = sprintf("the %s quantile", format(family$quantile)),
    family$name
  )
  has_link <- family$link != "identity" || family$name %in% c("poisson", "Gamma")
  if (has_link) sprintf("%s with the %s link", text, family$link) else text
}

# Only for the families that glm() has.
stats_family <- function(family) getExportedValue("stats", family$name)(family$link)

is_least_squares <- function(family) family$name == "gaussian" && family$link == "identity"

# Whether the loss depends only on the outcome minus the prediction.
is_additive <- function(family) is_least_squares(family) || family$name %in% c("robust", "quantile")

with_inverse_link <- function(texts, family) sprintf(inverse_link_texts[[family$link]], texts)
