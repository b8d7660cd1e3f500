# The outcome as its family needs it: numbers, with the second of two classes as 1.

has_classes <- function(blueprint) blueprint$outcome$type != "numeric"

# The family that the arguments and the outcome's type decide, or NULL if the data must.
settle_family <- function(family, input, control, call = caller_env()) {
  is_binomial <- has_classes(input$blueprint) || !is.null(input$trials)
  if (is_binomial) check_binomial_family(family, input$blueprint$outcome, call)
  if (is_binomial && is.null(family)) family <- new_family("binomial", "logit", automatic = TRUE)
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

check_binomial_family <- function(family, outcome, call) {
  if (!is.null(family) && !takes_classes(family)) {
    fail(c(
      "The outcome {.val {outcome$name}} must be numeric for this {.arg family}.",
      i = "Use {.code family = binomial()}, or convert it with {.fn as.numeric}."
    ), call = call)
  }
}

# Drops the levels that no row has, where that leaves two.
with_two_classes <- function(input, call = caller_env()) {
  if (!has_classes(input$blueprint)) {
    return(input)
  }
  outcome <- input$blueprint$outcome
  classes <- if (length(outcome$levels) == 2) outcome$levels else observed_levels(input$y)
  if (length(classes) != 2) {
    fail(c(
      paste(
        "The outcome {.val {outcome$name}} has {length(classes)} class{?es},",
        "and a formula takes two."
      ),
      i = if (length(classes) > 2) "Use {.fn aweml} for more, or merge them into two."
    ), call = call)
  }
  input$blueprint$outcome$levels <- classes
  input$y <- as_outcome_numbers(input$y, input$blueprint)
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
  if (isTRUE(outcome$trials)) {
    "P(success)"
  } else if (!has_classes(fit$blueprint)) {
    outcome$name
  } else if (outcome$type == "logical") {
    sprintf("P(%s)", outcome$name)
  } else {
    sprintf("P(%s = %s)", outcome$name, outcome$levels[2])
  }
}
