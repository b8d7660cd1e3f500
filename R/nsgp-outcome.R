# The outcome as its family needs it: numbers, with classes counted from 0.

has_classes <- function(blueprint) blueprint$outcome$type != "numeric"

# The family that the arguments and the outcome's type decide, or NULL if the data must.
settle_family <- function(family, input, control, call = caller_env()) {
  outcome <- input$blueprint$outcome
  family <- if (!is.null(outcome$censoring)) {
    censored_family(family, input, call)
  } else if (has_classes(input$blueprint) || !is.null(input$trials)) {
    class_family(family, input, call)
  } else {
    check_takes_numbers(family, outcome, call)
  }
  if (search_method(control)$only_least_squares) {
    family <- family %||% new_family("gaussian")
    if (!is_least_squares(family) || !input$blueprint$intercept) {
      fail(c(
        "{.fn nsgp_paper} fits a numeric outcome by least squares, with an intercept.",
        i = "Use {.fn nsgp_control} for another {.arg family}, or for no intercept."
      ), "argument", call)
    }
  }
  if (is.null(family)) note_coded_classes(input)
  family
}

note_coded_classes <- function(input) {
  if (all(input$y == 0 | input$y == 1) && length(unique(input$y)) == 2) {
    notify(c(
      "The outcome {.val {input$blueprint$outcome$name}} is 0 or 1, and is fitted as a number.",
      i = "For a probability, use {.code family = binomial()}."
    ), "coded_classes")
  }
}

check_takes_numbers <- function(family, outcome, call) {
  if (has_own_likelihood(family)) {
    wanted <- if (family_spec(family)$outcome == "classes") "a factor" else "a Surv()"
    fail_outcome(outcome, wanted, call)
  }
  family
}

fail_outcome <- function(outcome, wanted, call, remedy = NULL) {
  problem <- "The outcome {.val {outcome$name}} must be {wanted} for this {.arg family}."
  fail(c(problem, i = remedy), call = call)
}

censored_families <- list(times = "\"cox\"", limits = c("gaussian()", "\"relative\""))

# Times by default, unless some are censored on the left.
censored_family <- function(family, input, call) {
  outcome <- input$blueprint$outcome
  is_time <- outcome$censoring %in% c("right", "counting")
  family <- family %||% new_family(if (is_time) "cox" else "gaussian", automatic = TRUE)
  if (family$link == "identity") family$name <- family_spec(family)$censored %||% family$name
  kinds <- c(if (is_time) "times", if (outcome$censoring != "counting") "limits")
  if (!family_spec(family)$outcome %in% kinds) {
    fail(c(
      "This {.arg family} cannot fit the censored outcome {.code {outcome$name}}.",
      i = "Use {.or {.code {unlist(censored_families[kinds])}}}."
    ), "censored", call)
  }
  spread <- weighted_spread(input$y, input$weights %||% rep(1, length(input$y)))
  replace(family, "theta", if (spread > 0 && family_spec(family)$outcome == "limits") spread else 1)
}

weighted_spread <- function(values, weights) {
  root_mean_square(sqrt(weights) * (values - stats::weighted.mean(values, weights)), sum(weights))
}

most_classes <- 20

# Two classes are binomial, whichever of the families for classes is asked for.
class_family <- function(family, input, call) {
  outcome <- input$blueprint$outcome
  has_many <- length(observed_levels(input$y)) > 2 && has_classes(input$blueprint)
  is_for_many <- !is.null(family) && family_spec(family)$outcome == "classes"
  if (!is.null(family) && !is_for_many) check_takes_classes(family, outcome, has_many, call)
  if (has_many) {
    name <- if (isTRUE(outcome$ordered)) "ordinal" else "multinomial"
    family %||% new_family(name, family_links(name)[1], automatic = TRUE)
  } else if (is.null(family) || is_for_many) {
    new_family("binomial", "logit", automatic = TRUE)
  } else {
    family
  }
}

check_takes_classes <- function(family, outcome, has_many, call) {
  wanted <- if (takes_classes(family)) "two classes" else "numeric"
  if (has_many) {
    fail_outcome(outcome, wanted, call, "Leave {.arg family} out, for one that takes many classes.")
  } else if (!takes_classes(family)) {
    remedy <- "Use {.code family = binomial()}, or convert it with {.fn as.numeric}."
    fail_outcome(outcome, wanted, call, remedy)
  }
}

with_family_outcome <- function(input, family, call = caller_env()) {
  if (has_classes(input$blueprint)) input <- with_observed_classes(input, call)
  if (!has_own_likelihood(family)) {
    return(input)
  }
  spec <- family_spec(family)
  if (spec$has_own_level) input$blueprint$intercept <- TRUE
  if (spec$outcome == "times") {
    input$blueprint$outcome$is_time <- TRUE
    input$y <- censored_values(input$response, input$blueprint$outcome)
  } else if (!is.null(input$blueprint$strata)) {
    fail_strata(call)
  }
  if (!is.null(input$response)) check_censored(input$response, input$blueprint$outcome, call)
  input
}

check_censored <- function(response, outcome, call) {
  refuse <- function(wrong, problem, remedy) {
    if (wrong) {
      fail(c("The outcome {.code {outcome$name}} {problem}.", i = remedy), "censored", call)
    }
  }
  if (isTRUE(outcome$is_time)) {
    negative <- sum(response$lower < 0 | (response$entry < 0 & response$entry > -Inf))
    refuse(negative > 0, paste("has", counted(negative, "negative time")), "Count time from 0.")
    refuse(all(response$upper == Inf), "has no events", "Check which status means the event.")
  }
  is_one_sided <- all(response$upper == Inf) || all(response$lower == -Inf)
  refuse(is_one_sided, "is censored on every row", "Check which status means a measured value.")
}

# Drops the levels that no row has, unless there are only two.
with_observed_classes <- function(input, call) {
  outcome <- input$blueprint$outcome
  classes <- if (length(outcome$levels) == 2) outcome$levels else observed_levels(input$y)
  if (!length(classes) %in% 2:most_classes) {
    fail(c(
      paste(
        "The outcome {.val {outcome$name}} has {length(classes)} class{?es},",
        "and a formula takes from 2 to {most_classes}."
      ),
      i = if (length(classes) > 2) "Merge some of them, or use {.fn aweml}."
    ), "limit", call)
  }
  input$blueprint$outcome$levels <- classes
  input$y <- as_outcome_numbers(input$y, input$blueprint)
  weights <- input$weights %||% rep(1, length(input$y))
  counts <- sum_by(if (is_whole(weights)) weights else rep(1, length(weights)), input$y)
  if (length(classes) > 2 && any(counts < 2)) {
    fail(c(
      "The outcome {.val {outcome$name}} has only one row of {.val {classes[counts < 2]}}.",
      i = "Merge or remove such classes."
    ), call = call)
  }
  input
}

as_outcome_numbers <- function(values, blueprint) {
  if (!has_classes(blueprint)) {
    return(values)
  }
  match(levels(values), blueprint$outcome$levels)[values] - 1
}

# NA for a class that the fit has not seen.
observed_outcome <- function(blueprint, data, arg = "data", call = caller_env()) {
  as_outcome_numbers(read_outcome(blueprint$outcome, data, arg = arg, call = call), blueprint)
}

check_outcome_range <- function(y, family, name, call = caller_env()) {
  refusal <- family_spec(family)$refusal(y)
  if (any(refusal$wrong)) {
    fail(c(
      paste(
        "The outcome {.val {name}} has {sum(refusal$wrong)} {refusal$what},",
        "which {.val {family$name}} cannot fit."
      ),
      i = refusal$remedy
    ), call = call)
  }
}

# What a formula's value is, for people.
predicted_name <- function(fit) {
  outcome <- fit$blueprint$outcome
  if (has_own_likelihood(fit$family)) {
    family_spec(fit$family)$name(outcome)
  } else if (isTRUE(outcome$trials)) {
    "P(success)"
  } else if (!has_classes(fit$blueprint)) {
    outcome$name
  } else if (outcome$type == "logical") {
    sprintf("P(%s)", outcome$name)
  } else {
    sprintf("P(%s = %s)", outcome$name, outcome$levels[2])
  }
}
