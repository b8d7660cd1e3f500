#' Print a fit
#'
#' Shows the chosen formula, its error on unseen rows beside that of a simple model, why it was
#' chosen, and its nearest rivals. [front()] has every formula, and [summary.nsgp()] the errors of
#' the constants. Numbers are rounded to the fewest digits that keep the formula's accuracy.
#'
#' A sum of five terms or more is a table, largest first. A term's `share` is its variance over the
#' rows, as a share of all the terms' variances. Terms that differ only in their levels are shown as
#' one, such as `b[Diet] * Time`, with a coefficient for each set of levels that the data tells
#' apart. The value that stands in for a gap is given in words; [front()] has it in the formula.
#'
#' `error` is the root of the mean loss for a numeric outcome, and the mean deviance for counts and
#' classes. [nsgp()] says how it is estimated. The simple model is the best of `lm()` or `glm()` on
#' all the predictors, a log-linear `glm()` for a positive outcome, and the lasso. Each is fitted by
#' the fit's loss, and scored by it on each row left out in turn. They are fitted to at most 20,000
#' rows, and not at all to 300 variables or more.
#'
#' `behind` is how much longer a formula's description is than the chosen one's, in nats. Each nat
#' makes a formula about 2.7 times less probable, so one that is under 2 behind is a real
#' alternative, and one that is over 5 behind is not. A rival without a number is not on the front.
#'
#' @param x A fit from [nsgp()].
#' @param n The most formulas to show, or `NULL` for the chosen one and a few rivals.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' fit
#' print(fit, n = 8)
#' @export
print.nsgp <- function(x, n = NULL, ...) {
  local_default_numbers()
  given <- x
  x <- open_nsgp(x)
  members <- front_table(x)
  if (!is.null(n)) n <- check_number(n, min = 1, finite = FALSE)
  star <- members[members$chosen, ]
  pointer <- describe_front(x, members)
  listed <- listed_formulas(x, members, n)
  fills <- describe_fills(x, star$label)
  other_fills <- describe_fills(x, listed$label, star$label)
  star$label <- without_fills(star$label, x)
  listed$label <- without_fills(listed$label, x)
  lines <- c(
    about_fit(x, "format") %||% format_star(x, star), describe_template_values(x, star),
    wrap_sentences(fills, indent = 2), about_fit(x, "about_formula"), "",
    wrap_sentences(c(describe_fit(x, members), describe_shapes(x), describe_units(star))),
    describe_rivals(x),
    if (nrow(listed) > 1) c("", format_rivals(x, listed), wrap_sentences(other_fills, indent = 2)),
    if (!is.null(pointer)) c("", wrap_sentences(pointer))
  )
  cat(lines, sep = "\n")
  invisible(given)
}

format_equation <- function(fit, text) {
  lines <- wrap_formula(paste(predicted_name(fit), "=", text), max(30, cli::console_width() - 4))
  paste(lines, collapse = "\n    ")
}

describe_fit <- function(fit, members) {
  star <- members[members$chosen, ]
  c(
    describe_groups(fit, star),
    paste(describe_rows(fit), describe_error(fit, star), describe_rule(fit)),
    if (isTRUE(star[["shrunk"]])) {
      "Few rows decide some of its coefficients, so all are shrunk towards zero."
    },
    describe_evidence(fit)
  )
}

describe_front <- function(fit, members) {
  if (nrow(members) == 1 && !is.null(fit[["template"]])) {
    return(NULL)
  }
  sprintf(
    "See front() for the front of %d formula%s, trading error against %s.", nrow(members),
    if (nrow(members) == 1) "" else "s", fit$objective$name
  )
}

describe_rows <- function(fit) {
  family <- fit$family
  reason <- if (family$automatic) family_spec(family)$why_chosen
  sprintf(
    "Fitted to %s%s %s %s%s%s.", counted(fit$n_rows[["training"]], "row"),
    about_fit(fit, "about_rows") %||% "", family_spec(family)$preposition,
    describe_scatter(fit), reason %||% "",
    if (fit$ending %in% c("time limit", "interrupt")) paste("; stopped by", fit$ending) else ""
  )
}

# Uneven plain weights say that the error is not the same on every row.
describe_scatter <- function(fit) {
  is_uneven <- isTRUE(fit$evidence$precisions == 1) && is_least_squares(fit$family)
  if (is_uneven) "errors as the weights say" else describe_family(fit$family)
}

format_error_share <- function(members) sprintf("%.3g%%", 100 * sqrt(members$error))

describe_error <- function(fit, star) {
  measure <- family_spec(fit$family)$measure
  if (is_too_small_to_square(fit)) {
    return(sprintf(
      "Its %s on them is %s of a constant's. The outcome is too small to square, so %s",
      measure, format_error_share(star), "rescale it to see errors in its own units."
    ))
  }
  where <- if (!has_validation(fit)) {
    "them is"
  } else if (has_validation_rows(fit)) {
    sprintf("%s validation rows is", format_count(fit$n_rows[["validation"]]))
  } else {
    paste(unseen_name(fit), "is about")
  }
  simple <- if (has_validation(fit)) fit[["baseline"]]
  about_fit(fit, "about_error", where, simple) %||% sprintf(
    "Its %s on %s %s%s.", measure, where,
    format_error(if (has_validation(fit)) star$validation_loss else star$train_loss, fit$family),
    if (is.null(simple)) "" else describe_baseline(simple, fit$family, star)
  )
}

# What the fit's family has to say under this field of its specification, or NULL.
about_fit <- function(fit, field, ...) {
  say <- family_spec(fit$family)[[field]]
  if (!is.null(say)) say(fit, ...)
}

# A line that crosses zero has a relative error without bound, whose size means little.
describe_baseline <- function(baseline, family, star) {
  is_boundless <- family_spec(family)$keeps_sign && baseline$loss > 1 && star$validation_loss < 1
  error <- if (is_boundless) "over 100%" else format_error(baseline$loss, family)
  sprintf(", against %s for %s", error, baseline$name)
}

describe_rule <- function(fit) {
  if (is_whole_template(fit[["template"]])) {
    "Its constants are the best that a global search found."
  } else if (fit$choice$rule == "validation") {
    "It is the simplest formula within one standard error of the best on those rows."
  } else if (has_shorter_description(fit)) {
    "No other sum of plain terms describes the data as briefly, and no other formula is a law."
  } else {
    paste(
      "It gives the shortest description of the data:",
      "nothing longer gains enough to pay for its length."
    )
  }
}

# Whether a formula was passed over for being hard to read.
has_shorter_description <- function(fit) {
  lengths <- front_table(fit)$description
  isTRUE(any(lengths < lengths[fit$choice$row] - tied_nats, na.rm = TRUE))
}
